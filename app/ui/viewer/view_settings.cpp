#include "ui/viewer/view_settings.h"

#include <fmt/format.h>

#include "core/json.h"

namespace texscope::ui {
namespace {

constexpr double farthest_centre = 1e6;

template <class View>
auto switches_of(View& view) {
    return std::array{std::pair{"srgb", &view.shading.srgb},
                      std::pair{"non_finite", &view.shading.non_finite},
                      std::pair{"negative", &view.shading.negative},
                      std::pair{"faults", &view.shading.faults},
                      std::pair{"difference", &view.shading.difference},
                      std::pair{"surround", &view.shading.surround},
                      std::pair{"follow_range", &view.follow_range},
                      std::pair{"flip_y", &view.camera.flip_y},
                      std::pair{"camera_on_left", &view.camera_on_left},
                      std::pair{"running", &view.running}};
}

void read_key(const std::string& key, const Json& value, ViewSettings& view) {
    const auto number = [&](std::size_t index, double limit) {
        return std::clamp(value.at(index).get<double>(), -limit, limit);
    };
    for (const auto& [name, field] : switches_of(view)) {
        if (key != name) continue;
        *field = value.get<bool>();
        return;
    }
    if (key == "channels") {
        for (int c = 0; c < 4; ++c)
            view.shading.channels[c] =
                lower_case(value.get<std::string>()).find("rgba"[c]) != std::string::npos;
    } else if (key == "range") {
        if (number(0, 1e38) != number(1, 1e38))
            view.shading.range = Range{number(0, 1e38), number(1, 1e38)};
    } else if (key == "color_map") {
        view.shading.color_map = parse_name<ColorMap>(value.get<std::string>());
    } else if (key == "tab") {
        view.tab = parse_name<Tab>(value.get<std::string>());
    } else if (key == "textures") {
        view.textures = value.get<std::array<std::string, 2>>();
    } else if (key == "pin") {
        view.pin = Point{static_cast<int>(number(0, farthest_centre)),
                         static_cast<int>(number(1, farthest_centre))};
    } else if (key == "probe") {
        view.probe = {number(0, 1e38), number(1, 1e38)};
        for (std::size_t i = 2; i < std::min(value.size(), view.probe->size()); ++i)
            (*view.probe)[i] = number(i, 1e38);
    } else if (key == "probe_gather") {
        view.probe_form = {FetchForm::Kind::gather, std::clamp(value.get<int>(), 0, 3)};
    } else if (key == "probe_gradients") {
        view.probe_form = {FetchForm::Kind::gradients};
        for (std::size_t i = 0; i < 6; ++i)
            view.probe_form.along[i / 3][i % 3] = static_cast<float>(number(i, 1e38));
    } else if (key == "cursor") {
        const auto whole = [&](std::size_t i) {
            return static_cast<int>(number(i, farthest_centre));
        };
        view.cursor = {whole(0), whole(1), whole(2), value.size() > 3 ? whole(3) : 0};
    } else if (key == "centre") {
        view.camera.x = number(0, farthest_centre);
        view.camera.y = number(1, farthest_centre);
    } else if (key == "zoom") {
        view.camera.zoom = std::clamp(value.get<double>(), least_zoom, most_zoom);
        view.fit = false;
    } else {
        throw UsageError("there is no such setting");
    }
}

}  // namespace

Range Shading::range_for(const Format& format) const {
    return range.value_or(Range{0, format.white()});
}

std::array<bool, 4> Shading::channels_for(const Format& format) const {
    std::array<bool, 4> shown{};
    for (int c = 0; c < format.channels(); ++c) shown[c] = channels[c];
    shown[0] = shown[0] || std::count(shown.begin(), shown.end(), true) == 0;
    return shown;
}

ChannelStatistics colours_of(const SideInspection& shown, const Shading& shading) {
    ChannelStatistics all;
    const std::array<bool, 4> channels = shading.channels_for(*shown.shape.format);
    for (int c = 0; c < 3 && shown.statistics; ++c) {
        if (channels[c]) all.merge(shown.statistics->channel[c]);
    }
    return all;
}

Range range_to_show(const ChannelStatistics& values, const Format& format) {
    const bool is_beyond =
        values.minimum < -0.05 * format.white() || values.maximum > 1.05 * format.white();
    const bool is_faint = values.maximum > 0 && values.maximum < format.white() / 16;
    const Range range{std::min(values.minimum, 0.0), std::max(values.maximum, 0.0)};
    const bool needs_own = values.has_finite() && (is_beyond || is_faint) &&
                           std::isfinite(static_cast<float>(range[1] - range[0]));
    static const Shading plain;
    return needs_own ? range : plain.range_for(format);
}

std::string view_json(const ViewSettings& view) {
    std::string channels;
    for (int c = 0; c < 4; ++c) channels.append(view.shading.channels[c] ? 1 : 0, "rgba"[c]);
    Json json{{"channels", channels},
              {"color_map", name_of(view.shading.color_map)},
              {"tab", name_of(view.tab)}};
    const ViewSettings defaults;
    for (std::size_t i = 0; const auto& [name, field] : switches_of(view)) {
        if (*field != *switches_of(defaults)[i++].second) json[name] = *field;
    }
    if (view.textures != defaults.textures) json["textures"] = view.textures;
    if (view.shading.range) json["range"] = *view.shading.range;
    if (view.pin) json["pin"] = {view.pin->x, view.pin->y};
    if (view.cursor)
        json["cursor"] = {view.cursor->x, view.cursor->y, view.cursor->z, view.cursor->level};
    if (view.probe &&
        std::ranges::all_of(*view.probe, [](double number) { return std::isfinite(number); })) {
        json["probe"] = *view.probe;
        while (json["probe"].size() > 2 && json["probe"].back() == 0)
            json["probe"].erase(json["probe"].size() - 1);
    }
    if (view.probe_form.kind == FetchForm::Kind::gather)
        json["probe_gather"] = view.probe_form.channel;
    if (const auto along = bits_as<std::array<float, 6>>(view.probe_form.along);
        view.probe_form.kind == FetchForm::Kind::gradients &&
        std::ranges::all_of(along, [](float number) { return std::isfinite(number); }))
        json["probe_gradients"] = along;
    if (!view.fit) json["centre"] = {view.camera.x, view.camera.y};
    if (!view.fit) json["zoom"] = view.camera.zoom;
    return dump_json(json);
}

ViewSettings parse_view(std::string_view json, Log& log) {
    ViewSettings view;
    const Json object = parse_json(json);
    for (const auto& item : object.items()) {
        try {
            read_key(lower_case(item.key()), item.value(), view);
        } catch (const UsageError& error) {
            log.warning("view", fmt::format("ignored \"{}\": {}", item.key(), error.what()));
        } catch (const Json::exception&) {
            log.warning("view", fmt::format("ignored \"{}\": {} is not a value that it takes",
                                            item.key(), dump_json(item.value())));
        }
    }
    return view;
}

}  // namespace texscope::ui
