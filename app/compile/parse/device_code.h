// The part of a file that one kernel needs. All else, host code included, is left out.
#pragma once

#include "compile/parse/declarations.h"

namespace texscope {

struct DeviceCode {
    struct Piece {
        const Declaration* declaration;
        /// Its tokens, without the host-only members of a record.
        std::vector<Token> tokens;
    };
    std::vector<Piece> pieces;  // in the file's order

    bool mentions(std::string_view text) const;
    /// The first use of `word`; null if there is none.
    const Token* find(std::string_view word) const;
    /// Whether the user's code has a function or variable of its own by that name.
    bool declares(std::string_view name) const;
};

/// Collects the declarations that `kernel` and its template arguments need, transitively.
DeviceCode select_device_code(const std::vector<Declaration>& declarations,
                              const Declaration& kernel, Tokens template_arguments);

/// Whether it declares a texture or surface reference of the API that CUDA 12 removed.
bool is_texture_reference(const Declaration& declaration);

}  // namespace texscope
