// A workspace or a capture can name any code. Where the CPU device has no sandbox, that code can do
// all that the user can, so it waits for a yes. A yes is kept as the SHA-256 of each file compiled.
#pragma once

#include "compile/compile.h"

namespace texscope {

bool needs_consent(const Program& program);
/// Throws FileError.
void give_consent(const Program& program);

/// Each file with its digest, and the options that are code too: one on a line.
std::string code_listing(const Program& program);

}  // namespace texscope
