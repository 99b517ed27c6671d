// Choosing one kernel of a file.
#pragma once

#include "compile/parse/declarations.h"

namespace texscope {

struct ChosenEntry {
    const Declaration* kernel = nullptr;  // null if there is none; a finding then says why
    Tokens template_arguments;
    std::string expression;  // qualified, with the template arguments
};

/// The kernel's name with its namespaces, as the user would write it.
std::string visible_name(const Declaration& kernel);
std::vector<const Declaration*> kernels_of(const std::vector<Declaration>& declarations);

/// `given_arguments` are the tokens of `wanted`'s template arguments, with their angle brackets.
/// Appends a note for each guess.
ChosenEntry choose_entry(const TokenizedSource& source,
                         const std::vector<Declaration>& declarations, std::string_view wanted,
                         Tokens given_arguments, const std::string& file,
                         std::vector<Finding>& findings);

}  // namespace texscope
