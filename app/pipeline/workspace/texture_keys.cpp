#include "pipeline/workspace/setting_keys.h"

namespace texscope::setting_keys {
namespace {

Size size_of(Dim3 sides) { return {static_cast<int>(sides.x), static_cast<int>(sides.y)}; }

Json size_json(Size size, int depth) {
    return to_string(size) + (depth > 0 ? fmt::format("x{}", depth) : "");
}

Key size_key(std::string_view name, std::optional<Size> Settings::*size,
             KindChoice Settings::*kind) {
    return {name,
            [=](Settings& settings, const Json& json) {
                const Dim3 sides = json.is_null() ? Dim3() : sides_in(json);
                settings.*size = sides.x > 0 ? std::optional(size_of(sides)) : std::nullopt;
                (settings.*kind).depth = sides.z > 0 ? std::optional<int>(sides.z) : std::nullopt;
            },
            [=](const Settings& settings) {
                return settings.*size
                           ? size_json(*(settings.*size), (settings.*kind).depth.value_or(0))
                           : Json();
            }};
}

void read_pattern_size(Settings& settings, const Json& json) {
    settings.pattern_size = json.is_null() ? Settings().pattern_size : size_of(sides_in(json));
    settings.pattern_depth =
        json.is_null() ? 1 : std::max<int>(static_cast<int>(sides_in(json).z), 1);
}

Json write_pattern_size(const Settings& settings) {
    return size_json(settings.pattern_size,
                     settings.pattern_depth > 1 ? settings.pattern_depth : 0);
}

void read_levels(Settings& settings, const Json& json) {
    settings.kind.levels.reset();
    if (json.is_null()) return;
    settings.kind.levels = lower_case(text_of(json)) == "all"
                               ? 0
                               : static_cast<int>(number_between(json, 1, 16, true));
}

Json write_levels(const Settings& settings) {
    return settings.kind.levels == 0 ? Json("all") : written(settings.kind.levels);
}

void read_raw_layout(Settings& settings, const Json& json) {
    settings.input.raw.reset();
    if (json.is_null()) return;
    if (!json.contains("size") || !json.contains("format"))
        throw UsageError("a raw dump needs its size and format");
    RawLayout& raw = settings.input.raw.emplace();
    const Dim3 sides = sides_in(json["size"]);
    raw.shape.size = size_of(sides);
    if (sides.z > 0)
        raw.shape.geometry = Geometry::volume, raw.shape.depth = static_cast<int>(sides.z);
    read(json["format"], raw.shape.format);
    if (!json.value("pitch", Json()).is_null()) read(json["pitch"], raw.pitch);
    if (!json.value("offset", Json()).is_null()) read(json["offset"], raw.offset);
}

Json write_raw_layout(const Settings& settings) {
    if (!settings.input.raw) return {};
    const RawLayout& raw = *settings.input.raw;
    return {{"size", size_json(raw.shape.size, raw.shape.is_flat() ? 0 : raw.shape.depth)},
            {"format", written(raw.shape.format)},
            {"pitch", written(raw.pitch)},
            {"offset", written(raw.offset)}};
}

Settings resource_defaults() {
    Settings defaults;
    defaults.input = NamedResource().input;
    return defaults;
}

NamedResource read_resource(const std::string& name, Json entry) {
    NamedResource resource{name};
    if (entry.is_object() && entry.contains("size") && text_of(entry["size"]).starts_with("1/")) {
        resource.divisor = static_cast<int>(
            number_between(text_of(entry["size"]).substr(2), 1, limits::texture_side, true));
        entry.erase("size");
    }
    const Settings own = settings_of_entry(entry, Key::Owner::texture);
    if (own.input != InputSource() || entry.contains("input")) resource.input = own.input;
    resource.size = own.size;
    resource.format = own.format;
    resource.kind = own.kind;
    return resource;
}

void read_resources(Settings& settings, const Json& json) {
    settings.resources.clear();
    if (!json.is_null() && !json.is_object())
        throw UsageError(fmt::format("{} is not an object of names and textures", dump_json(json)));
    if (json.size() > limits::resources)
        throw UsageError(fmt::format("there can be at most {}", limits::resources));
    for (const auto& item : json.items()) {
        require_free_name(settings, item.key());
        try {
            settings.resources.push_back(read_resource(item.key(), item.value()));
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}: {}", item.key(), error.what()));
        }
    }
}

Json write_resources(const Settings& settings) {
    Json all = Json::object();
    for (const NamedResource& resource : settings.resources) {
        Settings own;
        own.input = resource.input;
        own.size = resource.size;
        own.format = resource.format;
        own.kind = resource.kind;
        Json& entry = all[resource.name] =
            entry_json(own, Key::Owner::texture, resource_defaults());
        if (!resource.size && resource.divisor > 1)
            entry["size"] = fmt::format("1/{}", resource.divisor);
    }
    return all;
}

}  // namespace

std::vector<Key> texture_keys() {
    std::vector<Key> keys{
        TEXSCOPE_KEY("input", input.name),    {"raw", read_raw_layout, write_raw_layout},
        TEXSCOPE_KEY("array", input.array),   size_key("size", &Settings::size, &Settings::kind),
        TEXSCOPE_KEY("format", format),       TEXSCOPE_KEY("kind", kind.geometry),
        {"levels", read_levels, write_levels}};
    for (Key& key : keys) key.owner = Key::Owner::texture;
    keys.insert(keys.end(),
                {{"pattern_size", read_pattern_size, write_pattern_size},
                 TEXSCOPE_KEY("pattern_format", pattern_format),
                 size_key("output_size", &Settings::output_size, &Settings::output_kind),
                 TEXSCOPE_KEY("output_format", output_format),
                 TEXSCOPE_KEY("output_kind", output_kind.geometry),
                 TEXSCOPE_KEY("output_start", output_start),
                 TEXSCOPE_KEY("reference", reference),
                 {"resources", read_resources, write_resources}});
    return keys;
}

}  // namespace texscope::setting_keys
