// Files that are built into the program: kernels, their headers, shaders and fonts.
#pragma once

#include <span>
#include <string_view>

namespace texscope {

struct EmbeddedFile {
    std::string_view name;
    std::string_view contents;
};

// Each is defined by texscope_embed() in CMake.
std::span<const EmbeddedFile> embedded_kernels();
std::span<const EmbeddedFile> embedded_headers();
std::span<const EmbeddedFile> embedded_shaders();
std::span<const EmbeddedFile> embedded_fonts();
std::span<const EmbeddedFile> embedded_lessons();
std::span<const EmbeddedFile> embedded_export_templates();
std::span<const EmbeddedFile> embedded_check_runtime();

/// Empty if there is no such file.
inline std::string_view embedded_contents(std::span<const EmbeddedFile> files,
                                          std::string_view name) {
    for (const EmbeddedFile& file : files) {
        if (file.name == name) return file.contents;
    }
    return {};
}

}  // namespace texscope
