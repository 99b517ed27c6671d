// How one setting is read from JSON and written to it. Only the files that list keys include this.
#pragma once

#include <fmt/format.h>

#include "core/json.h"
#include "core/limits.h"
#include "pipeline/workspace/settings.h"

namespace texscope::setting_keys {

/// Any value as the command line would spell it; an array's items are joined by commas.
inline std::string text_of(const Json& json) {
    if (json.is_string()) return json.get<std::string>();
    if (!json.is_array()) return dump_json(json);
    std::vector<std::string> items;
    for (const Json& item : json) items.push_back(text_of(item));
    return fmt::format("{}", fmt::join(items, ","));
}

inline double number_between(const Json& json, double low, double high, bool whole) {
    const std::optional<double> number = parse_number(text_of(json));
    if (!number || !(*number >= low && *number <= high) ||
        (whole && *number != std::trunc(*number))) {
        throw UsageError(fmt::format("'{}' is not a {}number from {} to {}", text_of(json),
                                     whole ? "whole " : "", low, high));
    }
    return *number;
}

inline void read(const Json& json, std::string& out) {
    if (!json.is_string()) throw UsageError(fmt::format("{} is not text", dump_json(json)));
    out = json.get<std::string>();
}
inline void read(const Json& json, bool& out) {
    constexpr std::array<std::string_view, 2> names{"false", "true"};
    out = index_of_name(names, text_of(json), "truth value") == 1;
}
/// The depth is 0 if the text has none.
inline Dim3 sides_in(const Json& json) {
    std::string text = text_of(json);
    if (json.is_array()) std::replace(text.begin(), text.end(), ',', 'x');
    return parse_sides(text, "a size", 1);
}
inline void read(const Json& json, Dim3& out) {
    out = sides_in(json);
    out.z = std::max(out.z, 1U);
}
inline void read(const Json& json, Geometry& out) { out = parse_geometry(text_of(json)); }
inline void read(const Json& json, const Format*& out) { out = &format_named(text_of(json)); }
inline void read(const Json& json, std::size_t& out) {
    out = static_cast<std::size_t>(number_between(json, 0, limits::image_file_bytes, true));
}
inline void read(const Json& json, std::vector<std::string>& out) {
    out.clear();
    for (const Json& item : json) read(item, out.emplace_back());
}
inline void read(const Json& json, std::set<Rule>& out) {
    out.clear();
    for (const Json& item : json) out.insert(rule_with_id(text_of(item)));
}
inline void read(const Json& json, std::map<std::string, std::string>& out) {
    if (!json.is_object())
        throw UsageError(fmt::format("{} is not an object of names and values", dump_json(json)));
    for (const auto& item : json.items()) {
        out.erase(item.key());
        if (!item.value().is_null()) out[item.key()] = text_of(item.value());
    }
}
template <class Enum>
requires std::is_enum_v<Enum>
void read(const Json& json, Enum& out) { out = parse_name<Enum>(text_of(json)); }
template <class T>
void read(const Json& json, std::optional<T>& out) {
    read(json, out.emplace());
}

inline Json written(Dim3 sides) { return to_string(sides); }
inline Json written(const Format* format) {
    return format != nullptr ? Json(format->name) : Json();
}
inline Json written(const std::set<Rule>& rules) {
    Json ids = Json::array();
    for (const Rule rule : rules) ids.push_back(rule_info(rule).id);
    return ids;
}
template <class T>
Json written(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return name_of(value);
    } else {
        return value;
    }
}
template <class T>
Json written(const std::optional<T>& value) {
    return value ? written(*value) : Json();
}

struct Key {
    std::string_view name;
    std::function<void(Settings&, const Json&)> read;
    std::function<Json(const Settings&)> write;
    /// Whether it is also a key of an entry of "passes", or of "resources".
    enum class Owner { settings, pass, texture } owner = Owner::settings;
};

/// `field` picks the member out of a Settings, const or not.
template <class Field>
Key plain(std::string_view name, Field field) {
    return {name,
            [field](Settings& settings, const Json& json) {
                const Settings defaults;
                if (json.is_null()) {
                    field(settings) = field(defaults);
                } else {
                    read(json, field(settings));
                }
            },
            [field](const Settings& settings) { return written(field(settings)); }};
}

template <class Field>
Key bounded(std::string_view name, Field field, double low, double high) {
    return {name,
            [=](Settings& settings, const Json& json) {
                const Settings defaults;
                using Number = std::decay_t<decltype(field(settings))>;
                field(settings) = json.is_null()
                                      ? field(defaults)
                                      : static_cast<Number>(number_between(
                                            json, low, high, std::is_integral_v<Number>));
            },
            [=](const Settings& settings) { return json_number(field(settings)); }};
}

std::vector<Key> sampler_keys();
std::vector<Key> texture_keys();
/// Every key, in the order in which a workspace has them.
const std::vector<Key>& all_keys();

/// Settings with only those keys of the object applied that have this owner. Throws UsageError.
Settings settings_of_entry(const Json& entry, Key::Owner owner);
/// The keys of this owner that differ from `defaults`.
Json entry_json(const Settings& settings, Key::Owner owner, const Settings& defaults = {});

}  // namespace texscope::setting_keys

#define TEXSCOPE_FIELD(member) \
    [](auto& settings) -> auto& { return settings.member; }
#define TEXSCOPE_KEY(name, member) plain(name, TEXSCOPE_FIELD(member))
