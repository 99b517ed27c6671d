// What a traced Python program is doing. The interpreter's functions are looked up in the process,
// so that one recorder serves every CPython from 3.10 on.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace texscope::recorder {

struct ScriptLine {
    std::string file;
    int line = 0;
    std::string function;
};

/// The calling thread's innermost line that is not in an installed package.
std::optional<ScriptLine> current_script_line();

/// The files of the loaded modules that are not in an installed package.
std::vector<std::string> script_files();

/// Numba hands the driver only machine code. If the calling thread is loading some, this is the PTX
/// that it was made from; otherwise it is empty.
std::string numba_ptx();

}  // namespace texscope::recorder
