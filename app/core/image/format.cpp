#include "core/image/format.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/text.h"

namespace texscope {
namespace {

constexpr Format formats[] = {
    {"r8", {Numeric::unorm, 1, 1}, 0x8229},
    {"rg8", {Numeric::unorm, 2, 1}, 0x822B},
    {"rgba8", {Numeric::unorm, 4, 1}, 0x8058},
    {"r16", {Numeric::unorm, 1, 2}, 0x822A},
    {"rg16", {Numeric::unorm, 2, 2}, 0x822C},
    {"rgba16", {Numeric::unorm, 4, 2}, 0x805B},
    {"r8_snorm", {Numeric::snorm, 1, 1}, 0x8F94},
    {"rg8_snorm", {Numeric::snorm, 2, 1}, 0x8F95},
    {"rgba8_snorm", {Numeric::snorm, 4, 1}, 0x8F97},
    {"r16_snorm", {Numeric::snorm, 1, 2}, 0x8F98},
    {"rg16_snorm", {Numeric::snorm, 2, 2}, 0x8F99},
    {"rgba16_snorm", {Numeric::snorm, 4, 2}, 0x8F9B},
    {"r16f", {Numeric::floating, 1, 2}, 0x822D},
    {"rg16f", {Numeric::floating, 2, 2}, 0x822F},
    {"rgba16f", {Numeric::floating, 4, 2}, 0x881A},
    {"r32f", {Numeric::floating, 1, 4}, 0x822E},
    {"rg32f", {Numeric::floating, 2, 4}, 0x8230},
    {"rgba32f", {Numeric::floating, 4, 4}, 0x8814},
    {"r8ui", {Numeric::uint, 1, 1}, 0x8232},
    {"rg8ui", {Numeric::uint, 2, 1}, 0x8238},
    {"rgba8ui", {Numeric::uint, 4, 1}, 0x8D7C},
    {"r16ui", {Numeric::uint, 1, 2}, 0x8234},
    {"rg16ui", {Numeric::uint, 2, 2}, 0x823A},
    {"rgba16ui", {Numeric::uint, 4, 2}, 0x8D76},
    {"r32ui", {Numeric::uint, 1, 4}, 0x8236},
    {"rg32ui", {Numeric::uint, 2, 4}, 0x823C},
    {"rgba32ui", {Numeric::uint, 4, 4}, 0x8D70},
    {"r8i", {Numeric::sint, 1, 1}, 0x8231},
    {"rg8i", {Numeric::sint, 2, 1}, 0x8237},
    {"rgba8i", {Numeric::sint, 4, 1}, 0x8D8E},
    {"r16i", {Numeric::sint, 1, 2}, 0x8233},
    {"rg16i", {Numeric::sint, 2, 2}, 0x8239},
    {"rgba16i", {Numeric::sint, 4, 2}, 0x8D88},
    {"r32i", {Numeric::sint, 1, 4}, 0x8235},
    {"rg32i", {Numeric::sint, 2, 4}, 0x823B},
    {"rgba32i", {Numeric::sint, 4, 4}, 0x8D82},
    {"srgb8_alpha8", {Numeric::srgb, 4, 1}, 0x8C43},
};

}  // namespace

double Format::white() const {
    if (!is_integer()) return 1;
    return layout.numeric == Numeric::sint && layout.channel_bytes == 1 ? 127 : 255;
}

std::string Format::storage_type() const {
    Numeric stored = layout.is_signed_integer() ? Numeric::sint : Numeric::uint;
    if (is_float() && layout.channel_bytes == 4) stored = Numeric::floating;
    return cuda_type_name(stored, layout.channels, layout.channel_bytes);
}

std::span<const Format> all_formats() { return formats; }

const Format* find_format(std::string_view name) {
    std::string wanted = lower_case(trim(name));
    if (wanted.starts_with("gl_")) wanted.erase(0, 3);
    for (const Format& format : formats) {
        if (format.name == wanted) return &format;
    }
    return nullptr;
}

const Format& format_named(std::string_view name) {
    if (const Format* format = find_format(name)) return *format;
    throw UsageError(fmt::format(
        "unknown format '{}'; a format is r, rg or rgba followed by 8, 16, 8_snorm, 16_snorm, 16f, "
        "32f, 8ui, 16ui, 32ui, 8i, 16i or 32i, or it is srgb8_alpha8{}",
        name,
        lower_case(name).find("rgb") != std::string::npos
            ? " (CUDA arrays never have three channels)"
            : ""));
}

const Format& format_with(Numeric numeric, int channels, int channel_bytes) {
    for (const Format& format : formats) {
        if (format.layout.numeric == numeric && format.layout.channel_bytes == channel_bytes &&
            format.channels() == (channels == 3 ? 4 : channels)) {
            return format;
        }
    }
    throw std::logic_error("no format has this layout");
}

std::string cuda_type_name(Numeric numeric, int channels, int channel_bytes) {
    std::string base = channel_bytes == 8 ? "longlong" : "int";
    if (channel_bytes < 4) base = channel_bytes == 1 ? "char" : "short";
    if (numeric == Numeric::floating) base = channel_bytes == 8 ? "double" : "float";
    const bool is_unsigned = numeric == Numeric::uint;
    if (channels > 1) return fmt::format("{}{}{}", is_unsigned ? "u" : "", base, channels);
    if (base == "longlong") base = "long long";
    if (is_unsigned) return "unsigned " + base;
    return base == "char" ? "signed char" : base;
}

}  // namespace texscope
