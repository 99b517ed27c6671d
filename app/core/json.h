// Reading and writing JSON the same way everywhere.
#pragma once

#include <nlohmann/json.hpp>

namespace texscope {

using Json = nlohmann::ordered_json;

/// Accepts comments. Throws UsageError for a syntax error, with its position, or an exceeded limit.
Json parse_json(std::string_view text);
/// Bytes that are not UTF-8 are replaced rather than refused.
std::string dump_json(const Json& json, int indent = -1);
/// Writes whole numbers without a fraction, and NaN and the infinities as strings.
Json json_number(double value);

}  // namespace texscope
