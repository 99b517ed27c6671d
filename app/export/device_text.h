// What export reads from the declarations of a kernel's file.
#pragma once

#include "export/setup.h"

namespace texscope {

/// Of several kernels of one file, built with the same macros.
struct DeviceText {
    /// The declarations that they reach, with macros and local headers expanded.
    std::string extracted;
    /// The system headers that those need, and all that the file includes.
    std::set<std::string> needed_headers, included_headers;
    /// Lines that declare the types that texscope provides to every kernel.
    std::set<std::string> lent_types;
    /// The names of CUDA's functions that the file overloads.
    std::set<std::string> overloaded_builtins;
    /// The qualified names of the `__device__` variables that are not const.
    std::set<std::string> mutable_globals;
    bool has_mutable_statics = false;
    bool uses_helper = false;
    /// It has local headers, or host code, which may call into files that are not exported.
    bool depends_on_project = false;
    /// Some name that the host looks up is static or in an unnamed namespace.
    bool has_internal_names = false;
};

/// Throws FileError if the files no longer hold the kernels.
DeviceText read_device_text(std::span<const ExportedPass* const> passes);

}  // namespace texscope
