#include "pipeline/workspace/settings.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "core/digest.h"
#include "core/image/patterns.h"
#include "core/json.h"
#include "core/limits.h"

namespace texscope {
namespace {

/// Any value as the command line would spell it; an array's items are joined by commas.
std::string text_of(const Json& json) {
    if (json.is_string()) return json.get<std::string>();
    if (!json.is_array()) return dump_json(json);
    std::vector<std::string> items;
    for (const Json& item : json) items.push_back(text_of(item));
    return fmt::format("{}", fmt::join(items, ","));
}

double number_between(const Json& json, double low, double high, bool whole) {
    const std::optional<double> number = parse_number(text_of(json));
    if (!number || !(*number >= low && *number <= high) ||
        (whole && *number != std::trunc(*number))) {
        throw UsageError(fmt::format("'{}' is not a {}number from {} to {}", text_of(json),
                                     whole ? "whole " : "", low, high));
    }
    return *number;
}

void read(const Json& json, std::string& out) {
    if (!json.is_string()) throw UsageError(fmt::format("{} is not text", dump_json(json)));
    out = json.get<std::string>();
}
void read(const Json& json, bool& out) {
    constexpr std::array<std::string_view, 2> names{"false", "true"};
    out = index_of_name(names, text_of(json), "truth value") == 1;
}
void read(const Json& json, Size& out) {
    std::string text = text_of(json);
    if (json.is_array()) std::replace(text.begin(), text.end(), ',', 'x');
    out = parse_size(text, "a size", 1);
}
void read(const Json& json, const Format*& out) { out = &format_named(text_of(json)); }
void read(const Json& json, std::size_t& out) {
    out = static_cast<std::size_t>(number_between(json, 0, limits::image_file_bytes, true));
}
void read(const Json& json, std::vector<std::string>& out) {
    out.clear();
    for (const Json& item : json) read(item, out.emplace_back());
}
void read(const Json& json, std::set<Rule>& out) {
    out.clear();
    for (const Json& item : json) out.insert(rule_with_id(text_of(item)));
}
void read(const Json& json, std::map<std::string, std::string>& out) {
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

Json written(Size size) { return to_string(size); }
Json written(const Format* format) { return format != nullptr ? Json(format->name) : Json(); }
Json written(const std::set<Rule>& rules) {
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

template <class Number>
Key bounded(std::string_view name, Number Settings::*member, double low, double high) {
    return {name,
            [=](Settings& settings, const Json& json) {
                settings.*member = json.is_null()
                                       ? Settings().*member
                                       : static_cast<Number>(number_between(
                                             json, low, high, std::is_integral_v<Number>));
            },
            [=](const Settings& settings) { return json_number(settings.*member); }};
}

/// JSON null restores the default, and marks the field as not chosen.
Key sampler_key(std::string_view name, SamplerChoice::Field field,
                void (*read_field)(SamplerChoice&, const Json&),
                Json (*write_field)(const SamplerChoice&)) {
    return {
        name,
        [=](Settings& settings, const Json& json) {
            SamplerChoice& choice = settings.sampler;
            read_field(choice, json.is_null() ? write_field({}) : json);
            choice.chosen =
                static_cast<u8>(json.is_null() ? choice.chosen & ~field : choice.chosen | field);
        },
        [=](const Settings& settings) {
            const Json value = write_field(settings.sampler);
            return settings.sampler.has_chosen(field) || value != write_field({}) ? value : Json();
        }};
}

constexpr std::array<std::string_view, 3> filter_choices{"point", "linear", "auto"};

void read_filter(SamplerChoice& choice, const Json& json) {
    const std::size_t index = index_of_name(filter_choices, text_of(json), "filter");
    choice.fields.filter = index == 0 ? Filter::point : Filter::linear;
    choice.filter_is_auto = filter_choices[index] == "auto";
}

void read_own_samplers(Settings& settings, const Json& json) {
    settings.own_samplers.clear();
    if (!json.is_null() && !json.is_object())
        throw UsageError(fmt::format("{} is not an object of names and samplers", dump_json(json)));
    for (const auto& item : json.items()) {
        Settings own;
        apply_settings_json(own, dump_json(item.value()));
        settings.own_samplers[item.key()] = own.sampler.fields;
    }
}

Json write_own_samplers(const Settings& settings) {
    Json all = Json::object();
    for (const auto& [name, sampler] : settings.own_samplers) {
        Settings own;
        own.sampler.fields = sampler;
        all[name] = parse_json(settings_json(own));
        all[name].erase("kernel");
    }
    return all;
}

/// Empty for a file.
SamplerChoice preset_sampler(const std::string& source) {
    Settings preset;
    if (const Builtin* builtin = find_builtin(source))
        apply_settings_json(preset, builtin->preset_json);
    return preset.sampler;
}

/// `base` with the fields that are among `fields` taken from `other`.
SamplerChoice with_fields_of(SamplerChoice base, const SamplerChoice& other, u8 fields) {
    Sampler& to = base.fields;
    const Sampler& from = other.fields;
    if ((fields & SamplerChoice::filter) != 0)
        to.filter = from.filter, base.filter_is_auto = other.filter_is_auto;
    if ((fields & SamplerChoice::address) != 0)
        to.address_x = from.address_x, to.address_y = from.address_y;
    if ((fields & SamplerChoice::normalized) != 0) to.normalized = from.normalized;
    if ((fields & SamplerChoice::read_mode) != 0) to.read_mode = from.read_mode;
    if ((fields & SamplerChoice::border) != 0) std::copy_n(from.border, 4, to.border);
    return base;
}

void read_address(SamplerChoice& choice, const Json& json) {
    const std::string text = text_of(json);
    const std::vector<std::string_view> modes = split(text, ',');
    if (modes.size() > 2)
        throw UsageError(fmt::format("'{}' has more than two address modes", text));
    choice.fields.address_x = parse_name<Address>(modes.front());
    choice.fields.address_y = parse_name<Address>(modes.back());
}

void read_border(SamplerChoice& choice, const Json& json) {
    const std::string text = text_of(json);
    const std::vector<std::string_view> channels = split(text, ',');
    std::fill_n(choice.fields.border, 4, 0.0F);
    for (std::size_t c = 0; c < channels.size(); ++c) {
        const std::optional<double> value = parse_number(channels[c]);
        if (!value || c >= 4)
            throw UsageError(fmt::format("'{}' is not up to four numbers R,G,B,A", text));
        choice.fields.border[c] = static_cast<float>(*value);
    }
}

void read_raw_layout(Settings& settings, const Json& json) {
    settings.input.raw.reset();
    if (json.is_null()) return;
    if (!json.contains("size") || !json.contains("format"))
        throw UsageError("a raw dump needs its size and format");
    RawLayout& raw = settings.input.raw.emplace();
    read(json["size"], raw.shape.size);
    read(json["format"], raw.shape.format);
    if (!json.value("pitch", Json()).is_null()) read(json["pitch"], raw.pitch);
    if (!json.value("offset", Json()).is_null()) read(json["offset"], raw.offset);
}

Json write_raw_layout(const Settings& settings) {
    if (!settings.input.raw) return {};
    const RawLayout& raw = *settings.input.raw;
    return {{"size", written(raw.shape.size)},
            {"format", written(raw.shape.format)},
            {"pitch", written(raw.pitch)},
            {"offset", written(raw.offset)}};
}

#define TEXSCOPE_KEY(name, member) \
    plain(                         \
        name, [](auto& settings) -> auto& { return settings.member; })

const std::vector<Key>& keys() {
    static const std::vector<Key> all{
        TEXSCOPE_KEY("kernel", kernel.source),
        TEXSCOPE_KEY("entry", kernel.entry),
        TEXSCOPE_KEY("include_folders", kernel.include_folders),
        TEXSCOPE_KEY("defines", kernel.defines),
        TEXSCOPE_KEY("undefines", kernel.undefines),
        TEXSCOPE_KEY("foreign_kernel", kernel.is_foreign),
        TEXSCOPE_KEY("edited_text", kernel.edited_text),
        TEXSCOPE_KEY("edited_header", kernel.edited_header),
        TEXSCOPE_KEY("edited_from", edited_from),
        TEXSCOPE_KEY("device", device),
        TEXSCOPE_KEY("transport", transport),
        TEXSCOPE_KEY("input", input.name),
        {"raw", read_raw_layout, write_raw_layout},
        TEXSCOPE_KEY("size", size),
        TEXSCOPE_KEY("format", format),
        TEXSCOPE_KEY("pattern_size", pattern_size),
        TEXSCOPE_KEY("pattern_format", pattern_format),
        TEXSCOPE_KEY("output_size", output_size),
        TEXSCOPE_KEY("output_format", output_format),
        TEXSCOPE_KEY("reference", reference),
        sampler_key("filter", SamplerChoice::filter, read_filter,
                    [](const SamplerChoice& s) {
                        return Json(s.filter_is_auto ? "auto" : name_of(s.fields.filter));
                    }),
        sampler_key(
            "read_mode", SamplerChoice::read_mode,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.read_mode); },
            [](const SamplerChoice& s) { return written(s.fields.read_mode); }),
        sampler_key(
            "address", SamplerChoice::address, read_address,
            [](const SamplerChoice& s) {
                return Json::array({name_of(s.fields.address_x), name_of(s.fields.address_y)});
            }),
        sampler_key(
            "normalized", SamplerChoice::normalized,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.normalized); },
            [](const SamplerChoice& s) { return Json(s.fields.normalized); }),
        sampler_key("border", SamplerChoice::border, read_border,
                    [](const SamplerChoice& s) {
                        return Json(fmt::format("{}", fmt::join(s.fields.border, ",")));
                    }),
        {"samplers", read_own_samplers, write_own_samplers},
        TEXSCOPE_KEY("block", block),
        TEXSCOPE_KEY("grid", grid),
        bounded("shared", &Settings::shared_bytes, 0, limits::dynamic_shared_bytes),
        bounded("thread_bytes", &Settings::thread_bytes, 0, 1024),
        TEXSCOPE_KEY("set", values),
        TEXSCOPE_KEY("bind", bindings),
        TEXSCOPE_KEY("swap_each_step", swap_each_step),
        bounded("steps_per_frame", &Settings::steps_per_frame, 1, limits::steps_per_frame),
        TEXSCOPE_KEY("checks", checks),
        TEXSCOPE_KEY("pause_on_error", pause_on_error),
        TEXSCOPE_KEY("allow", allowed),
        bounded("timeout", &Settings::timeout_seconds, 0.01, 86400),
    };
    return all;
}

}  // namespace

std::vector<std::string> apply_settings_json(Settings& settings, std::string_view json) {
    const Json object = parse_json(json);
    if (!object.is_object()) throw UsageError("settings must be a JSON object");
    Settings changed = settings;
    std::vector<std::string> unknown;
    for (const auto& item : object.items()) {
        std::string name = lower_case(item.key());
        std::replace(name.begin(), name.end(), '-', '_');
        const auto key = std::find_if(keys().begin(), keys().end(),
                                      [&](const Key& candidate) { return candidate.name == name; });
        try {
            if (key == keys().end()) unknown.push_back(item.key());
            if (key != keys().end()) key->read(changed, item.value());
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}: {}", item.key(), error.what()));
        }
    }
    settings = std::move(changed);
    return unknown;
}

std::string settings_json(const Settings& settings) {
    // The kernel is always named: which one is the default is no part of the file format.
    Json object{{"kernel", settings.kernel.source}};
    for (const Key& key : keys()) {
        if (key.write(settings) != key.write(Settings()))
            object[std::string(key.name)] = key.write(settings);
    }
    return dump_json(object);
}

void unchoose_presets(Settings& settings) {
    SamplerChoice& choice = settings.sampler;
    const SamplerChoice preset = preset_sampler(settings.kernel.source);
    for (const u8 field :
         {SamplerChoice::filter, SamplerChoice::address, SamplerChoice::normalized}) {
        if ((preset.chosen & field) != 0 && with_fields_of(choice, preset, field) == choice)
            choice.chosen = static_cast<u8>(choice.chosen & ~field);
    }
}

bool edits_start_from(const Settings& settings, std::string_view text) {
    // Release 0.1 wrote 32 digits, of which the last 16 are the standard library's hash.
    if (settings.edited_from.size() == 32)
        return settings.edited_from.ends_with(
            fmt::format("{:016x}", std::hash<std::string_view>{}(text)));
    return settings.edited_from == sha256(text);
}

Settings with_kernel(const Settings& current, const std::string& source) {
    Settings next;
    next.device = current.device;
    next.transport = current.transport;
    next.checks = current.checks;
    next.pause_on_error = current.pause_on_error;
    next.timeout_seconds = current.timeout_seconds;
    next.kernel.source = source;
    if (const Builtin* builtin = find_builtin(source)) {
        next.kernel.source = builtin->name;
        apply_settings_json(next, builtin->preset_json);
    } else if (find_builtin(current.kernel.source) == nullptr) {
        next.size = current.size;
        next.format = current.format;
    }
    next.sampler = with_fields_of(next.sampler, current.sampler, current.sampler.chosen);
    next.sampler.chosen = current.sampler.chosen;
    Settings preset;
    if (const Builtin* builtin = find_builtin(current.kernel.source))
        apply_settings_json(preset, builtin->preset_json);
    // A built-in that shows the default pattern is a filter, and works on any picture.
    if (current.input != preset.input && next.input == InputSource()) {
        next.input = current.input;
        if (current.missing_files.contains(next.input.name)) next.missing_files = {next.input.name};
    }
    return next;
}

}  // namespace texscope
