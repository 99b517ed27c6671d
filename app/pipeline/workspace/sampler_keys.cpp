#include "pipeline/workspace/setting_keys.h"

namespace texscope::setting_keys {
namespace {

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
                static_cast<u16>(json.is_null() ? choice.chosen & ~field : choice.chosen | field);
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
    settings.pass().own_samplers.clear();
    if (!json.is_null() && !json.is_object())
        throw UsageError(fmt::format("{} is not an object of names and samplers", dump_json(json)));
    for (const auto& item : json.items()) {
        Settings own;
        apply_settings_json(own, dump_json(item.value()));
        settings.pass().own_samplers[item.key()] = own.sampler;
    }
}

Json write_own_samplers(const Settings& settings) {
    Json all = Json::object();
    for (const auto& [name, sampler] : settings.pass().own_samplers) {
        Settings own;
        own.sampler = sampler;
        all[name] = parse_json(settings_json(own));
        all[name].erase("kernel");
    }
    return all;
}

void read_address(SamplerChoice& choice, const Json& json) {
    const std::string text = text_of(json);
    const std::vector<std::string_view> modes = split(text, ',');
    if (modes.size() > 3)
        throw UsageError(fmt::format("'{}' has more than three address modes", text));
    choice.fields.address_x = parse_name<Address>(modes.front());
    choice.fields.address_y = parse_name<Address>(modes[modes.size() / 2]);
    choice.fields.address_z = parse_name<Address>(modes.back());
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

void read_level_range(SamplerChoice& choice, const Json& json) {
    const std::string text = text_of(json);
    const std::vector<std::string_view> ends = split(text, ',');
    const std::optional<double> least = parse_number(ends.front());
    const std::optional<double> most = parse_number(ends.back());
    if (ends.size() != 2 || !least || !most || !std::isfinite(*least + *most))
        throw UsageError(fmt::format("'{}' is not two numbers MIN,MAX", text));
    choice.fields.least_level = static_cast<float>(*least);
    choice.fields.most_level = static_cast<float>(*most);
}

Json write_address(const SamplerChoice& choice) {
    const Sampler& sampler = choice.fields;
    Json modes = Json::array({name_of(sampler.address_x), name_of(sampler.address_y)});
    if (sampler.address_z != sampler.address_y) modes.push_back(name_of(sampler.address_z));
    return modes;
}

}  // namespace

std::vector<Key> sampler_keys() {
    return {
        sampler_key("filter", SamplerChoice::filter, read_filter,
                    [](const SamplerChoice& s) {
                        return Json(s.filter_is_auto ? "auto" : name_of(s.fields.filter));
                    }),
        sampler_key(
            "read_mode", SamplerChoice::read_mode,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.read_mode); },
            [](const SamplerChoice& s) { return written(s.fields.read_mode); }),
        sampler_key("address", SamplerChoice::address, read_address, write_address),
        sampler_key(
            "normalized", SamplerChoice::normalized,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.normalized); },
            [](const SamplerChoice& s) { return Json(s.fields.normalized); }),
        sampler_key("border", SamplerChoice::border, read_border,
                    [](const SamplerChoice& s) {
                        return Json(fmt::format("{}", fmt::join(s.fields.border, ",")));
                    }),

        sampler_key(
            "mip_filter", SamplerChoice::mipmap_filter,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.mipmap_filter); },
            [](const SamplerChoice& s) { return written(s.fields.mipmap_filter); }),
        sampler_key(
            "level_bias", SamplerChoice::level_bias,
            [](SamplerChoice& s, const Json& json) {
                s.fields.level_bias = static_cast<float>(number_between(json, -16, 16, false));
            },
            [](const SamplerChoice& s) { return json_number(s.fields.level_bias); }),
        sampler_key(
            "seamless", SamplerChoice::seamless,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.seamless_cubemap); },
            [](const SamplerChoice& s) { return Json(s.fields.seamless_cubemap); }),
        sampler_key(
            "anisotropy", SamplerChoice::anisotropy,
            [](SamplerChoice& s, const Json& json) {
                // 0, which is CUDA's default, and 1 are the same.
                const auto samples = static_cast<u32>(number_between(json, 0, 16, true));
                s.fields.anisotropy = samples > 1 ? samples : 0;
            },
            [](const SamplerChoice& s) { return Json(std::clamp(s.fields.anisotropy, 1U, 16U)); }),
        sampler_key(
            "exact_trilinear", SamplerChoice::exact_trilinear,
            [](SamplerChoice& s, const Json& json) { read(json, s.fields.exact_trilinear); },
            [](const SamplerChoice& s) { return Json(s.fields.exact_trilinear); }),
        sampler_key("level_range", SamplerChoice::level_range, read_level_range,
                    [](const SamplerChoice& s) {
                        return Json(
                            fmt::format("{},{}", s.fields.least_level, s.fields.most_level));
                    }),
        {"samplers", read_own_samplers, write_own_samplers, Key::Owner::pass}};
}

}  // namespace texscope::setting_keys
