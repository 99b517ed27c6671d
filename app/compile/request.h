// What to compile, and for which device.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace texscope {

/// Which kernel, and how its file is to be read.
struct KernelChoice {
    std::string source = "warp";  // a built-in's name or a path
    std::string entry;            // `name` or `name<arguments>`; empty for the file's first kernel
    std::vector<std::string> include_folders;
    std::vector<std::string> defines;
    std::vector<std::string> undefines;
    /// Stands for a file's contents while edits are unsaved: those of `edited_header`, or without
    /// one those of `source`.
    std::optional<std::string> edited_text;
    std::string edited_header;
    /// It was named by a workspace or a capture, which may be a stranger's: see consent.h.
    bool is_foreign = false;
    bool operator==(const KernelChoice&) const = default;

    const std::string& edited_file() const {
        return edited_header.empty() ? source : edited_header;
    }
};

struct Target {
    /// 90 for sm_90; 0 for the CPU device.
    int architecture = 0;
    bool operator==(const Target&) const = default;

    bool is_cpu() const { return architecture == 0; }
};

struct CompileRequest {
    KernelChoice kernel;
    Target target;
    bool checked = true;
    /// The macros of texscope.cuh. They matter only to a kernel that includes it.
    std::vector<std::string> format_defines;
    /// For a recorded launch: see ptx/handle_table.h.
    bool maps_handles = false;
    bool operator==(const CompileRequest&) const = default;
};

}  // namespace texscope
