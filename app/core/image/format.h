// The table of texture formats.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/image/texel.h"

namespace texscope {

/// A row of the table. Rows are unique, so formats compare by address.
struct Format {
    std::string_view name;
    TexelLayout layout;
    unsigned gl_internal_format;

    int channels() const { return layout.channels; }
    int texel_bytes() const { return layout.bytes(); }
    bool is_float() const { return layout.numeric == Numeric::floating; }
    bool is_integer() const {
        return layout.numeric == Numeric::uint || layout.numeric == Numeric::sint;
    }
    /// The value that stands for full brightness: 1, or for integers 255 (127 in 8 signed bits).
    double white() const;
    /// The CUDA type that holds one texel in a surface, such as `uchar4`; halves are `ushort`.
    std::string storage_type() const;
};

std::span<const Format> all_formats();
/// Takes any case and a `GL_` prefix. Null if there is no such format.
const Format* find_format(std::string_view name);
/// As find_format, but throws UsageError.
const Format& format_named(std::string_view name);
/// Three channels give the format with four. The combination must exist.
const Format& format_with(Numeric numeric, int channels, int channel_bytes);

/// The name of a CUDA scalar or vector type; `numeric` is floating, uint or sint.
std::string cuda_type_name(Numeric numeric, int channels, int channel_bytes);

}  // namespace texscope
