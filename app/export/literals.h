// Values and names as C++ source.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "core/image/texel.h"

namespace texscope {

std::string string_literal(std::string_view text);
std::string upper_case(std::string_view text);
/// Makes an identifier of letters, digits and underscores that is not in `taken`, and adds it
/// there.
std::string fresh_identifier(std::string_view name, std::set<std::string>& taken);
/// Items with commas between them, in lines of about 100 columns that start at column `indent`.
std::string wrapped_list(std::span<const std::string> items, std::size_t indent);

/// The host type of one channel. Halves are represented by their raw bits.
std::string channel_type(TexelLayout element);
/// `float name = 1.5f;`, or an array if `bytes` holds several channels. No bit is lost.
std::string definition(TexelLayout element, std::string_view name, std::span<const u8> bytes,
                       bool always_array = false);
std::string float_literal(float value);

}  // namespace texscope
