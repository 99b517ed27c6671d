#include "core/json.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/limits.h"

namespace texscope {

Json parse_json(std::string_view text) {
    // Limit the numbers of objects and keys: parse time is quadratic in both.
    std::size_t objects = 0;
    std::array<std::size_t, limits::json_depth + 2> keys{};
    const auto keep_limits = [&](int depth, Json::parse_event_t event, Json& /*parsed*/) {
        if (depth > limits::json_depth)
            throw UsageError(
                fmt::format("the JSON nests deeper than {} levels", limits::json_depth));
        if (event == Json::parse_event_t::object_start) keys[depth + 1] = 0;
        if (event == Json::parse_event_t::object_start && ++objects > limits::json_objects)
            throw UsageError(
                fmt::format("the JSON has more than {} objects", limits::json_objects));
        if (event == Json::parse_event_t::key && ++keys[depth] > limits::json_keys_in_object)
            throw UsageError(
                fmt::format("a JSON object has more than {} keys", limits::json_keys_in_object));
        return true;
    };
    try {
        return Json::parse(text, keep_limits, true, true);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw UsageError(std::string(message.substr(message.find("] ") + 2)));
    }
}

std::string dump_json(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_number(double value) {
    if (std::isnan(value)) return "nan";
    if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
    const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p53 &&
                       !(value == 0 && std::signbit(value));
    return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

}  // namespace texscope
