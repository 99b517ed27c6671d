// The changes to CUDA C++ that macros cannot make for a host compiler.
#pragma once

#include "compile/parse/tokens.h"

namespace texscope {

/// `texts[i]` is what will be written for `tokens[i]`.
void rewrite_for_cpu(Tokens tokens, std::vector<std::string>& texts);

}  // namespace texscope
