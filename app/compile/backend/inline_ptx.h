// Mistakes in a kernel's `asm` statements, which compilers copy into the PTX unread.
#pragma once

#include "core/finding.h"

namespace texscope {

/// `messages` are those of ptxas or of the PTX reader about `ptx`, as a compiler wrote it for a
/// Unit with `files`. Nothing unless one names a line that follows an `asm` of the user's.
std::optional<Finding> inline_ptx_error(std::string_view messages, std::string_view ptx,
                                        const std::vector<std::string>& files);

}  // namespace texscope
