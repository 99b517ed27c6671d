#include "ui/shell/model.h"

#include "io/image_file.h"
#include "io/png_writer.h"
#include "platform/memory.h"

namespace texscope::ui {
namespace {

constexpr double reading_zoom = 24;

}  // namespace

bool Model::attempt(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::bad_alloc&) {
        log.error("texscope", std::string(out_of_memory_text));
    } catch (const std::runtime_error& error) {
        log.error("texscope", error.what());
    }
    return false;
}

InspectionRequest Model::inspection_request(bool wants_statistics) const {
    InspectionRequest request{view.textures, panes.visible, panes.shows_cells,
                              panes.hover,   view.pin,      view.cursor};
    for (const Side side : {left, right}) {
        // With Surround on, any texel of the input can be in view.
        if (view.shading.surround && !panes.shows_cells[side])
            request.visible[side] = {
                {0, 0}, inspection->sides[side].shape.size, panes.visible[side].stride};
    }
    if (view.tab == Tab::sampler && view.probe)
        request.probe_bits = bits_as<std::array<u64, 5>>(*view.probe);
    request.probe_form = view.probe_form;
    request.wants_statistics =
        view.tab == Tab::histogram || view.follow_range || is_fitting_range_ || wants_statistics;
    for (const Side side : {left, right}) {
        const Format* format = inspection->sides[side].shape.format;
        if (view.tab != Tab::histogram || format == nullptr) continue;
        const Range range = view.shading_of(side).range_for(*format);
        request.histogram_ranges[side] = {std::min(range[0], range[1]),
                                          std::max(range[0], range[1])};
    }
    request.wants_difference = view.shading.difference;
    request.wants_history = view.tab == Tab::history;
    request.wants_marks = view.shading.faults;
    return request;
}

void Model::ask_to_open(FileRequest request) {
    request.on_choice = [&window = shell](const std::string& path,
                                          const std::optional<RawLayout>& raw) {
        window.open({path, raw});
    };
    shell.ask_for_file(std::move(request));
}

void Model::ask_to_save_texture(Side side) {
    const SideInspection& shown = inspection->sides[side];
    if (shown.shape.format == nullptr || !shown.absence.empty()) return;
    const Format& format = *shown.shape.format;
    const char* const extension =
        shown.whole.depth > 1
            ? ".npy"
            : (png_holds_exactly(format) ? ".png" : (format.is_float() ? ".exr" : ".npy"));
    shell.ask_for_file(
        {.title = "Save as .png, .exr, .npy, .dds or .raw",
         .saves = true,
         .suggested = shown.name + extension,
         .on_choice = [this, key = shown.texture](
                          const std::string& path,
                          const auto& /*raw*/) { attempt([&] { save_texture(key, path); }); },
         .extensions = savable_extensions});
}

void Model::zoom_to(double zoom) {
    view.camera.zoom = std::clamp(zoom, least_zoom, most_zoom);
    view.fit = false;
}

void Model::go_to(Point texel, Side side) {
    view.camera_on_left = side == left;
    view.pin = texel;
    view.camera.x = std::clamp(texel.x + 0.5, -1e6, 1e6);
    view.camera.y = std::clamp(texel.y + 0.5, -1e6, 1e6);
    zoom_to(std::max(view.camera.zoom, reading_zoom));
}

void Model::go_to(const Shape& shape, const TexelPlace& place, Side side) {
    if (!shape.is_flat()) view.cursor = place;
    const std::vector<Point> points = mosaic_of(shape, place).points_of(place);
    go_to(points.empty() ? Point{place.x, place.y} : points[0], side);
}

void Model::pin_at(Point point, Side side) {
    const SideInspection& shown = inspection->sides[side];
    const Tile* const tile = shown.mosaic.tile_at(point);
    view.pin = tile != nullptr ? std::optional(point) : std::nullopt;
    if (tile != nullptr && shown.whole.geometry == Geometry::volume)
        view.cursor = tile->place_at(point);
}

std::optional<TexelPlace> Model::pinned_place(Side side) const {
    const SideInspection& shown = inspection->sides[side];
    const Tile* const tile =
        view.pin && shown.absence.empty() ? shown.mosaic.tile_at(*view.pin) : nullptr;
    return tile != nullptr && !tile->is_projection ? std::optional(tile->place_at(*view.pin))
                                                   : std::nullopt;
}

std::vector<PinAction> Model::debug_pin_action(Side side) {
    const std::optional<TexelPlace> place = pinned_place(side);
    if (!place) return {};
    return {{"Debug", "Step through the thread that wrote this texel (F11)", [this, place, side] {
                 debug({{}, {*place}}, side);
             }}};
}

std::optional<Range> Model::measured_range() const {
    ChannelStatistics all;
    for (const SideInspection& shown : inspection->sides) {
        if (!shown.absence.empty()) continue;
        if (!shown.statistics) return std::nullopt;
        const std::array<bool, 4> channels = view.shading.channels_for(*shown.shape.format);
        const bool only_alpha = !channels[0] && !channels[1] && !channels[2];
        // Before the first step the output is zeros, which say nothing about the picture.
        if (shown.contents.kind == Contents::Kind::zeros) continue;
        for (int c = 0; c < (only_alpha ? 4 : 3); ++c) {
            if (channels[c]) all.merge(shown.statistics->channel[c]);
        }
    }
    if (!all.has_finite()) return Range{0, 1};
    if (view.shading.color_map == ColorMap::diverging && all.minimum < all.maximum) {
        const double reach = std::max(-all.minimum, all.maximum);
        return Range{-reach, reach};
    }
    return all.minimum < all.maximum ? Range{all.minimum, all.maximum}
                                     : Range{all.minimum - 0.5 - std::abs(all.minimum) / 2,
                                             all.maximum + 0.5 + std::abs(all.maximum) / 2};
}

bool Model::settle_range() {
    const std::optional<Range> range =
        is_fitting_range_ || view.follow_range ? measured_range() : std::nullopt;
    if (!range) return false;
    is_fitting_range_ = false;
    view.shading.range = range;
    view.left_range.reset();
    return true;
}

}  // namespace texscope::ui
