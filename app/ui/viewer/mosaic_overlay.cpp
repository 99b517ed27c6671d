#include "ui/viewer/mosaic_overlay.h"

#include <set>

namespace texscope::ui {
namespace {

constexpr float slice_control_width = 74;

/// x is red, y green and z blue.
ImU32 axis_color(int TexelPlace::*axis) {
    return color::channels[axis == &TexelPlace::x ? 0 : (axis == &TexelPlace::y ? 1 : 2)];
}

ImU32 slice_color(const Tile& tile) {
    return axis_color(tile.across == &TexelPlace::z
                          ? &TexelPlace::x
                          : (tile.down == &TexelPlace::z ? &TexelPlace::y : &TexelPlace::z));
}

void clear_gaps(const Mosaic& mosaic, const Projection& projection) {
    std::set<int> columns{0};
    std::set<int> rows{0};
    for (const Tile& tile : mosaic.tiles) {
        columns.insert({tile.area.origin.x, tile.area.origin.x + tile.area.size.width});
        rows.insert({tile.area.origin.y, tile.area.origin.y + tile.area.size.height});
    }
    for (auto y = rows.begin(); std::next(y) != rows.end(); ++y) {
        for (auto x = columns.begin(); std::next(x) != columns.end(); ++x) {
            if (mosaic.tile_at({*x, *y}) != nullptr) continue;
            const Rect gap =
                projection.rect_of({{*x, *y}, {*std::next(x) - *x, *std::next(y) - *y}});
            ImGui::GetWindowDrawList()->AddRectFilled(gap.min, gap.max, color::backdrop);
        }
    }
}

/// Where the other two slices cut this one. The lines leave the texel itself clear.
void draw_cursor(const Tile& tile, const TexelPlace& cursor, const Projection& projection) {
    const Rect area = projection.rect_of(tile.area);
    const Rect texel = projection.rect_of(Region::texel(tile.point_of(cursor)));
    const ImVec2 centre{std::floor(texel.centre().x), std::floor(texel.centre().y)};
    const float clear = texel.size().x / 2 + px(6);
    const auto line = [](ImVec2 from, ImVec2 to, int TexelPlace::*axis) {
        if (to.x > from.x && to.y > from.y)
            ImGui::GetWindowDrawList()->AddRectFilled(from, to, with_alpha(axis_color(axis), 130));
    };
    line({centre.x, area.min.y}, {centre.x + 1, centre.y - clear}, tile.across);
    line({centre.x, centre.y + clear}, {centre.x + 1, area.max.y}, tile.across);
    line({area.min.x, centre.y}, {centre.x - clear, centre.y + 1}, tile.down);
    line({centre.x + clear, centre.y}, {area.max.x, centre.y + 1}, tile.down);
}

void draw_title(const std::string& title, const Rect& area, const Rect& pane, ImU32 shade) {
    const ImVec2 size{text_width(title) + px(8), ImGui::GetTextLineHeight() + px(2)};
    // It stays in view while its tile is.
    const ImVec2 corner{std::max(area.min.x, pane.min.x), std::max(area.min.y, pane.min.y)};
    if (title.empty() || corner.x + size.x > area.max.x || corner.y + size.y > area.max.y) return;
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size,
                                              with_alpha(color::backdrop, 200));
    draw_text(corner + ImVec2(px(4), px(1)), title, shade);
}

int layers_to_choose_from(const Shape& shape) {
    if (shape.geometry == Geometry::lines) return 1;
    return is_cube(shape.geometry) ? shape.depth / 6 : shape.depth;
}

bool shows_one_level_of_several(const Shape& shape) {
    return shape.levels > 1 && coordinates_of(shape.geometry) == 3;
}

}  // namespace

void draw_mosaic(const SideInspection& shown, const Projection& projection) {
    clear_gaps(shown.mosaic, projection);
    const FontScope font(fonts().small);
    for (const Tile& tile : shown.mosaic.tiles) {
        const Rect area = projection.rect_of(tile.area);
        const bool is_slice = shown.whole.geometry == Geometry::volume && !tile.is_projection;
        ImGui::GetWindowDrawList()->AddRect(
            area.min - ImVec2(1, 1), area.max + ImVec2(1, 1),
            is_slice ? with_alpha(slice_color(tile), 170) : color::line);
        if (is_slice) draw_cursor(tile, shown.mosaic.cursor, projection);
        draw_title(tile.title, area, projection.area, is_slice ? slice_color(tile) : color::text);
    }
}

float slice_controls_width(const SideInspection& shown) {
    if (!shown.composed) return 0;
    const int count = (layers_to_choose_from(shown.whole) > 1 ? 1 : 0) +
                      (shows_one_level_of_several(shown.whole) ? 1 : 0);
    return static_cast<float>(count) * px(slice_control_width + 2);
}

void draw_slice_controls(Model& model, Side side) {
    const SideInspection& shown = model.inspection->sides[side];
    const Shape& shape = shown.whole;
    TexelPlace cursor = mosaic_of(shape, model.view.cursor).cursor;
    const auto slider = [&](const std::string& name, int& value, int count, const char* format,
                            std::string_view tooltip) {
        const std::string id = (side == left ? "left_" : "right_") + name;
        ImGui::SetNextItemWidth(px(slice_control_width));
        const bool changed = ImGui::SliderInt(("##" + id).c_str(), &value, 0, count - 1, format,
                                              ImGuiSliderFlags_AlwaysClamp);
        describe(id, tooltip);
        const ImVec2 corner{ImGui::GetItemRectMin().x + px(2), ImGui::GetItemRectMax().y};
        const float share = static_cast<float>(value + 1) / static_cast<float>(count);
        ImGui::GetWindowDrawList()->AddRectFilled(
            corner - ImVec2(0, px(2)), corner + ImVec2(share * px(slice_control_width - 4), 0),
            color::accent, px(1));
        ImGui::SameLine(0, px(2));
        return changed;
    };
    const bool is_volume = shape.geometry == Geometry::volume;
    const int faces = is_cube(shape.geometry) ? 6 : 1;
    if (int layer = cursor.z / faces;
        layers_to_choose_from(shape) > 1 &&
        slider("slice", layer, layers_to_choose_from(shape.level(cursor.level)),
               is_volume ? "z %d" : "layer %d",
               is_volume
                   ? "The slice along z. Right-click in any slice to move the other two there."
                   : "The layer that is shown")) {
        cursor.z = layer * faces;
        model.view.cursor = cursor;
    }
    if (const int before = cursor.level;
        shows_one_level_of_several(shape) &&
        slider("level", cursor.level, shape.levels, "level %d", "The mipmap level that is shown")) {
        const auto moved = [&](int index) { return index << before >> cursor.level; };
        model.view.cursor = {moved(cursor.x), moved(cursor.y),
                             is_volume ? moved(cursor.z) : cursor.z, cursor.level};
    }
    ImGui::NewLine();
}

}  // namespace texscope::ui
