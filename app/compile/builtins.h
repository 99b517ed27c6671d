// The built-in kernels: the .cu files in kernels/, embedded at build time.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/request.h"

namespace texscope {

struct Builtin {
    std::string name;  // the file's, without .cu
    std::string_view source;
    std::string summary;      // the leading comment
    std::string preset_json;  // its `// preset:` lines, joined
};

const std::vector<Builtin>& all_builtins();
/// Null if there is none of that name.
const Builtin* find_builtin(std::string_view name);

/// What findings call the kernel's file.
std::string kernel_file_name(const KernelChoice& kernel);
/// The edited text, the built-in's or the file's. Throws FileError.
std::string kernel_text(const KernelChoice& kernel);
bool is_edited_header(const KernelChoice& kernel, const std::string& path);
/// Likewise for a file that it includes.
std::string header_text(const KernelChoice& kernel, const std::string& path);

}  // namespace texscope
