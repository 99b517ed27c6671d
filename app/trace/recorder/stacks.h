// Where in the program a call comes from. Only addresses are taken here: `texscope trace` turns
// them into lines, so that debug information is never loaded into the program.
#pragma once

#include <string_view>

#include "core/portable.h"

namespace texscope::recorder {

/// The id of the calling thread's stack, whose event is written the first time. `kernel` is the
/// symbol of what it launches, or empty. Hold no lock: this may take the dynamic loader's.
u32 current_stack(std::string_view kernel);

/// The path of the program's own file.
const char* program_path();

}  // namespace texscope::recorder
