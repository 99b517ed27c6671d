#include "ui/viewer/overlays.h"

#include <fmt/format.h>

#include "core/image/measure.h"
#include "core/image/value_text.h"
#include "ui/viewer/mosaic_overlay.h"
#include "ui/viewer/pane_renderer.h"

namespace texscope::ui {
namespace {

constexpr ImU32 shadow = rgb(0x000000, 190);

void outline(const Rect& rect, ImU32 color, float thickness) {
    // At least a few pixels, so that a texel can be found when zoomed out.
    const ImVec2 half{std::max(rect.size().x / 2, px(4)), std::max(rect.size().y / 2, px(4))};
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRect(rect.centre() - half, rect.centre() + half, shadow, 0, 0, thickness + 2);
    draw.AddRect(rect.centre() - half, rect.centre() + half, color, 0, 0, thickness);
}

void draw_grid(const Projection& projection, Size size) {
    const double zoom = projection.camera.zoom;
    if (zoom < px(10)) return;
    const Region cells = projection.visible().clipped_to(size);
    const Rect box = projection.rect_of(cells);
    const ImU32 shade = rgb(0x000000, static_cast<unsigned>(std::min(90.0, (zoom - px(8)) * 6)));
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    for (int x = 1; x < cells.size.width; ++x) {
        const float at = std::floor(projection.to_screen(cells.origin.x + x, 0).x);
        draw.AddRectFilled({at, box.min.y}, {at + 1, box.max.y}, shade);
    }
    for (int y = 1; y < cells.size.height; ++y) {
        const float at = std::floor(projection.to_screen(0, cells.origin.y + y).y);
        draw.AddRectFilled({box.min.x, at}, {box.max.x, at + 1}, shade);
    }
}

void draw_values(const Model& model, const SideInspection& shown, const Projection& projection) {
    const Format& format = *shown.shape.format;
    const std::array<bool, 4> channels = model.view.shading.channels_for(format);
    const auto lines = static_cast<int>(std::count(channels.begin(), channels.end(), true));
    if (shown.cells.empty() || projection.camera.zoom < zoom_for_values(lines)) return;
    const FontScope font(projection.camera.zoom > px(110) ? fonts().regular : fonts().small);
    const float height = ImGui::GetTextLineHeight();
    const auto room = static_cast<float>(projection.camera.zoom) - px(6);
    const int digits = std::clamp(static_cast<int>(room / px(7)) - 4, 2, 9);
    // Beyond this many, the glyphs would overflow ImGui's 16-bit indices on old back ends.
    if (shown.cells.size().area() * lines > 4000) return;
    for (int y = 0; y < shown.cells.size().height; ++y) {
        for (int x = 0; x < shown.cells.size().width; ++x) {
            const Words stored = shown.cells.stored({x, y});
            const ImVec2 centre = projection.to_screen(shown.cells_region.origin.x + x + 0.5,
                                                       shown.cells_region.origin.y + y + 0.5);
            const ImVec2 half{std::min(room / 2, px(20) + px(3.5F) * static_cast<float>(digits)),
                              height * static_cast<float>(lines) / 2 + 1};
            std::array<std::string, 4> texts;
            float widest = 0;
            for (int c = 0; c < 4; ++c) {
                if (channels[c])
                    texts[c] = value_text(format.layout, stored.word[c], digits == 9 ? 0 : digits);
                widest = std::max(widest, text_width(texts[c]));
            }
            // An integer is shown whole or not at all.
            if (widest > room + px(4)) continue;
            const ImVec2 plate{std::max(widest / 2 + px(3), format.is_integer() ? 0 : half.x),
                               half.y};
            ImGui::GetWindowDrawList()->AddRectFilled(centre - plate, centre + plate,
                                                      rgb(0x0e1014, 225));
            float top = centre.y - half.y + 1;
            for (int c = 0; c < 4; ++c) {
                if (!channels[c]) continue;
                draw_text({centre.x - text_width(texts[c]) / 2, top}, texts[c],
                          format.channels() == 1 ? color::text : color::channels[c]);
                top += height;
            }
        }
    }
}

void draw_point(const Projection& projection, const Sampler& sampler, Size size, Coordinates at,
                ImU32 color) {
    const double x = sampler.normalized ? double{at.x} * size.width : at.x;
    const double y = sampler.normalized ? double{at.y} * size.height : at.y;
    if (!std::isfinite(x + y)) return;
    ImGui::GetWindowDrawList()->AddCircleFilled(projection.to_screen(x, y), px(5), shadow);
    ImGui::GetWindowDrawList()->AddCircleFilled(projection.to_screen(x, y), px(3.5F), color);
}

/// In a mosaic, only those in the slices that it shows.
void draw_taps(const SideInspection& shown, const Projection& projection,
               const std::vector<Tap>& taps, ImU32 color, bool with_weights) {
    if (shown.composed) {
        for (const Tap& tap : taps) {
            for (const Point point : tap.texel&& tap.weight > 0 ? shown.mosaic.points_of(*tap.texel)
                                                                : std::vector<Point>())
                outline(projection.rect_of(Region::texel(point)), color, 1);
        }
        return;
    }
    const FontScope font(fonts().small);
    for (const Tap& tap : taps) {
        const Rect asked = projection.rect_of(Region::texel(tap.unwrapped));
        const ImU32 shade = tap.weight > 0 ? color : with_alpha(color, 90);
        outline(asked, shade, 1);
        if (const Point texel = tap.texel ? Point{tap.texel->x, tap.texel->y} : tap.unwrapped;
            texel != tap.unwrapped) {
            const Rect taken = projection.rect_of(Region::texel(texel));
            ImGui::GetWindowDrawList()->AddLine(asked.min, taken.min, with_alpha(color, 110));
            outline(taken, shade, px(2));
        }
        if (!with_weights || projection.camera.zoom < px(26)) continue;
        // Quarters would not fit into a texel.
        const std::string weight =
            fmt::format("{:.{}g}", tap.weight, tap.weight < 1 ? 1 : (tap.weight < 99.5 ? 2 : 3));
        // In the outer corners, clear of the fetch's own place between the four. More taps than
        // that all have it in one corner.
        const Point first = taps.size() > 4 ? tap.unwrapped : taps[0].unwrapped;
        const ImVec2 size{text_width(weight) + px(5), ImGui::GetTextLineHeight()};
        const bool lower = (tap.unwrapped.y != first.y) != projection.camera.flip_y;
        const ImVec2 corner{tap.unwrapped.x != first.x ? asked.max.x - size.x : asked.min.x,
                            lower ? asked.max.y - size.y : asked.min.y};
        ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, color);
        draw_text(corner + ImVec2(px(2), 0), weight, color::backdrop);
    }
}

void draw_marked_texels(const MarkedTexels& marked, const Projection& projection) {
    // More than this would overflow ImGui's 16-bit indices on old back ends.
    constexpr std::size_t most_boxes = 2500;
    std::vector<Rect> boxes;
    for (const Region& region : marked.regions) {
        const Rect exact = projection.rect_of(region);
        const Rect& area = projection.area;
        if (exact.max.x < area.min.x || exact.min.x > area.max.x || exact.max.y < area.min.y ||
            exact.min.y > area.max.y)
            continue;
        // At least a few pixels, so that a texel can be found when zoomed out.
        const ImVec2 half{std::max(exact.size().x / 2, px(1.5F)),
                          std::max(exact.size().y / 2, px(1.5F))};
        boxes.push_back({exact.centre() - half, exact.centre() + half});
    }
    const ImU32 tint = color_of(marked.severity);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    for (std::size_t i = 0; i < boxes.size(); i += boxes.size() / most_boxes + 1) {
        draw.AddRectFilled(boxes[i].min, boxes[i].max, with_alpha(tint, 90));
        draw.AddRect(boxes[i].min, boxes[i].max, tint);
    }
}

/// Entries along the bottom edge, each a swatch and a few words.
class Legend {
  public:
    explicit Legend(const Rect& area) : area_(area), at_(area.min.x + px(8), area.max.y - px(28)) {}

    void add(std::span<const ImU32> swatch, const std::string& before, const std::string& after) {
        const float swatch_width =
            swatch.size() > 1 ? px(64) : px(10) * static_cast<float>(swatch.size());
        const float lead = before.empty() ? 0 : text_width(before) + px(6);
        const ImVec2 size{lead + swatch_width + text_width(after) + px(20), px(20)};
        if (at_.x + size.x > area_.max.x && at_.x > area_.min.x + px(8))
            at_ = {area_.min.x + px(8), at_.y - px(24)};
        ImDrawList& draw = *ImGui::GetWindowDrawList();
        draw.AddRectFilled(at_, at_ + size, with_alpha(color::panel, 225), px(4));
        draw_text(at_ + ImVec2(px(7), px(3)), before, color::text);
        const ImVec2 corner = at_ + ImVec2(px(7) + lead, px(5));
        const std::size_t spans = std::max<std::size_t>(swatch.size(), 2) - 1;
        const float step = swatch_width / static_cast<float>(spans);
        for (std::size_t i = 0; i < spans && !swatch.empty(); ++i) {
            const ImU32 end = swatch[std::min(i + 1, swatch.size() - 1)];
            const ImVec2 from = corner + ImVec2(step * static_cast<float>(i), 0);
            draw.AddRectFilledMultiColor(from, from + ImVec2(step, px(10)), swatch[i], end, end,
                                         swatch[i]);
        }
        draw_text(corner + ImVec2(swatch_width + px(swatch.empty() ? 3 : 6), -px(2)), after,
                  color::text);
        at_.x += size.x + px(4);
    }

  private:
    Rect area_;
    ImVec2 at_;
};

void draw_legend(const Model& model, Side side, const Rect& area) {
    const Inspection& inspection = *model.inspection;
    const SideInspection& shown = inspection.sides[side];
    const Shading shading = model.view.shading_of(side);
    const FontScope font(fonts().small);
    Legend legend(area);
    const std::array<bool, 4> channels = shading.channels_for(*shown.shape.format);
    if (side == right && shading.difference && inspection.difference) {
        const Comparison& difference = *inspection.difference;
        legend.add({}, {},
                   difference.texels == 0
                       ? "no texel differs in " + describe_channels(difference)
                       : fmt::format("{} differ in {}", count_of(difference.texels, "texel"),
                                     describe_channels(difference)));
        if (difference.texels > 0)
            legend.add(stops_of(ColorMap::heat), "0", describe_largest(difference));
    } else if (side == right && shading.difference) {
        legend.add({}, {},
                   inspection.sides[left].shape.size == shown.shape.size &&
                           inspection.sides[left].absence.empty()
                       ? "comparing…"
                       : "no difference is shown: it needs two pictures of one size");
    } else if (const bool is_single = std::count(channels.begin(), channels.end(), true) == 1;
               model.view.left_range || (is_single && shading.color_map != ColorMap::grey)) {
        const Range range = shading.range_for(*shown.shape.format);
        legend.add(stops_of(is_single ? shading.color_map : ColorMap::grey),
                   fmt::format("{:.3g}", range[0]), fmt::format("{:.3g}", range[1]));
    }
    u8 present = 0;
    for (const u8 mark : shown.marks.bytes()) present |= mark;
    for (int i = 0; const char* name : {"unwritten", "written twice", "read while written"}) {
        if ((present >> i & 1) != 0) legend.add({&color::marks[i], 1}, {}, name);
        ++i;
    }
    for (const MarkedTexels& marked : model.marked_texels()) {
        const ImU32 tint = color_of(marked.severity);
        legend.add({&tint, 1}, {}, marked.label);
    }
    if ((present & mark_changed) != 0 && !shading.difference)
        legend.add({&color::changed, 1}, {}, "changed");
    if (shading.non_finite && holds_non_finite(shown)) {
        legend.add({&color::flags[0], 1}, {}, "NaN");
        legend.add({&color::flags[1], 1}, {}, "infinity");
    }
    if (shading.negative) legend.add({&color::flags[2], 1}, {}, "negative");
}

}  // namespace

Rect Projection::rect_of(const Region& region) const {
    const ImVec2 a = to_screen(region.origin.x, region.origin.y);
    const ImVec2 b = to_screen(1.0 * region.origin.x + region.size.width,
                               1.0 * region.origin.y + region.size.height);
    return {{a.x, std::min(a.y, b.y)}, {b.x, std::max(a.y, b.y)}};
}

Region Projection::visible() const {
    // A power of two, on a lattice of its own, so that panning does not make the picture shimmer.
    const int stride =
        camera.zoom >= 0.5 ? 1 : 1 << static_cast<int>(std::floor(-std::log2(camera.zoom)));
    const auto lattice = [&](double at, int more) {
        return (static_cast<int>(std::floor(at / stride)) + more) * stride;
    };
    const double half_width = area.size().x / 2 / camera.zoom;
    const double half_height = area.size().y / 2 / camera.zoom;
    const Point from{lattice(camera.x - half_width, 0), lattice(camera.y - half_height, 0)};
    return {
        from,
        {lattice(camera.x + half_width, 1) - from.x, lattice(camera.y + half_height, 1) - from.y},
        stride};
}

bool holds_non_finite(const SideInspection& shown) {
    if (shown.shape.format == nullptr || !shown.shape.format->is_float()) return false;
    for (int c = 0; c < 4 && shown.statistics; ++c) {
        if (shown.statistics->channel[c].nans + shown.statistics->channel[c].infinities > 0)
            return true;
    }
    return shown.holds_non_finite;
}

double zoom_for_values(int channels) {
    return std::max(px(44), px(14) * static_cast<float>(channels) + px(10));
}

void draw_overlays(const Model& model, Side side, const Projection& projection) {
    const Inspection& inspection = *model.inspection;
    const SideInspection& shown = inspection.sides[side];
    const Rect bounds = projection.rect_of(Region::whole(shown.shape.size));
    if (!shown.composed)
        ImGui::GetWindowDrawList()->AddRect(
            bounds.min - ImVec2(1, 1), bounds.max + ImVec2(1, 1),
            model.view.shading.surround && side == left ? color::text : color::line);
    draw_grid(projection, shown.shape.size);
    for (const MarkedTexels& marked : model.marked_texels()) draw_marked_texels(marked, projection);
    draw_values(model, shown, projection);
    if (shown.composed) draw_mosaic(shown, projection);

    const Sampler& sampler = model.inspection->sampler;
    if (model.view.tab == Tab::history && inspection.history) {
        for (const HistoryAccess& access : inspection.history->accesses) {
            if (access.texture != shown.texture || access.writes()) continue;
            draw_taps(shown, projection, access.taps, color::good,
                      inspection.history->accesses.size() <= 2);
            if (access.is_fetch() && !shown.composed)
                draw_point(projection, sampler, shown.shape.size, access.at, color::good);
        }
    }
    if (inspection.probe && shown.texture == inspection.sampled) {
        draw_taps(shown, projection, inspection.probe->taps, color::warning,
                  inspection.probe->form.kind != FetchForm::Kind::gather);
        if (!shown.composed)
            draw_point(projection, sampler, shown.shape.size, inspection.probe->at, color::warning);
    }
    const Size hovered_size = model.inspection->sides[model.panes.hovered_side].shape.size;
    if (model.panes.hover && shown.shape.size == hovered_size &&
        hovered_size.contains(*model.panes.hover) && projection.camera.zoom >= px(4)) {
        outline(projection.rect_of(Region::texel(*model.panes.hover)), with_alpha(color::text, 170),
                1);
    }
    if (model.view.pin && shown.shape.size.contains(*model.view.pin))
        outline(projection.rect_of(Region::texel(*model.view.pin)), rgb(0xffffff), px(2));
    draw_legend(model, side, projection.area);
}

}  // namespace texscope::ui
