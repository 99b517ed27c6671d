// CUDA source that stands in a Python script's strings. The recorder is built with this too.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace texscope::trace {

/// The script's triple-quoted strings that hold device code, each on its own lines. All else is
/// left out.
std::string device_code_of_script(std::string_view script);

struct Script {
    std::string path;
    std::string text;
};

/// The file that the kernel's line information names; empty if there is none.
std::string file_of_kernel(std::string_view ptx, std::string_view symbol);

/// The PTX with that file's lines turned into those of a script. Nothing unless exactly one string
/// defines the function `name`, and the lines are certain to be that string's.
std::optional<std::string> with_script_lines(std::string_view ptx, std::string_view symbol,
                                             std::string_view name,
                                             const std::vector<Script>& scripts);

}  // namespace texscope::trace
