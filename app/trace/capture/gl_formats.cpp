#include "trace/capture/gl_formats.h"

#include <fmt/format.h>

#include <cctype>

namespace texscope::trace {
namespace {

struct GlFormat {
    u32 value;
    std::string_view name;
    Registers registers;
};

// GL formats that are not in the table in core/image/format.cpp. The sized ones were tested on an
// H200.
constexpr GlFormat others[] = {
    {0x8051, "RGB8", Registers::with_alpha_added},
    {0x8054, "RGB16", Registers::with_alpha_added},
    {0x8815, "RGB32F", Registers::with_alpha_added},
    {0x8D7D, "RGB8UI", Registers::with_alpha_added},
    {0x8D77, "RGB16UI", Registers::with_alpha_added},
    {0x8D71, "RGB32UI", Registers::with_alpha_added},
    {0x8D8F, "RGB8I", Registers::with_alpha_added},
    {0x8D89, "RGB16I", Registers::with_alpha_added},
    {0x8D83, "RGB32I", Registers::with_alpha_added},
    {0x8C41, "SRGB8", Registers::with_alpha_added},
    {0x1907, "RGB", Registers::with_alpha_added},
    {0x1903, "RED", Registers::yes},
    {0x8227, "RG", Registers::yes},
    {0x1908, "RGBA", Registers::yes},
    {0x8F96, "RGB8_SNORM", Registers::no},
    {0x8F9A, "RGB16_SNORM", Registers::no},
    {0x881B, "RGB16F", Registers::no},
    {0x8059, "RGB10_A2", Registers::no},
    {0x8C3A, "R11F_G11F_B10F", Registers::no},
    {0x8C3D, "RGB9_E5", Registers::no},
    {0x8D62, "RGB565", Registers::no},
    {0x1902, "DEPTH_COMPONENT", Registers::no},
    {0x81A5, "DEPTH_COMPONENT16", Registers::no},
    {0x81A6, "DEPTH_COMPONENT24", Registers::no},
    {0x8CAC, "DEPTH_COMPONENT32F", Registers::no},
    {0x88F0, "DEPTH24_STENCIL8", Registers::no},
    {0x8E8C, "COMPRESSED_RGBA_BPTC_UNORM", Registers::no},
};

}  // namespace

const Format* find_gl_format(u32 gl_format) {
    for (const Format& format : all_formats()) {
        if (format.gl_internal_format == gl_format) return &format;
    }
    return nullptr;
}

Registers how_it_registers(u32 gl_format) {
    if (const Format* format = find_gl_format(gl_format))
        return format->layout.numeric == Numeric::snorm ? Registers::no : Registers::yes;
    for (const GlFormat& other : others) {
        if (other.value == gl_format) return other.registers;
    }
    return Registers::unknown;
}

std::string gl_format_name(u32 format) {
    std::string name;
    if (const Format* ours = find_gl_format(format)) name = ours->name;
    for (const GlFormat& other : others) {
        if (other.value == format) name = other.name;
    }
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return name.empty() ? fmt::format("GL format {:#x}", format) : "GL_" + name;
}

std::string_view gl_target_name(u32 target) {
    switch (target) {
        case 0x0DE0: return "GL_TEXTURE_1D";
        case 0x0DE1: return "GL_TEXTURE_2D";
        case 0x806F: return "GL_TEXTURE_3D";
        case 0x84F5: return "GL_TEXTURE_RECTANGLE";
        case 0x8513: return "GL_TEXTURE_CUBE_MAP";
        case 0x8C1A: return "GL_TEXTURE_2D_ARRAY";
        case 0x8D41: return "GL_RENDERBUFFER";
        default: return {};
    }
}

}  // namespace texscope::trace
