// Dumps of texels with no header.
#pragma once

#include <optional>

#include "core/image/convert.h"

namespace texscope {

struct RawLayout {
    Shape shape;
    std::optional<std::size_t> pitch;   // bytes from row to row; packed if unset
    std::optional<std::size_t> offset;  // bytes before the first row
    bool operator==(const RawLayout&) const = default;
};

/// Without an offset the file must have just the size that the layout gives.
Picture read_raw(std::string_view bytes, const RawLayout& layout);

}  // namespace texscope
