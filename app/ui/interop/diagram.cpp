#include "ui/interop/diagram.h"

#include <fmt/format.h>

#include <cmath>

#include "ui/interop/steps.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_columns = 3;
constexpr int rows = 4;

struct Box {
    std::string_view title;
    std::string handle;
    bool is_usable;
    bool is_marked;
};

void draw_box(const Rect& area, const Box& box, ImU32 tint) {
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(area.min, area.max, box.is_usable ? with_alpha(tint, 34) : color::bar,
                       px(5));
    draw.AddRect(
        area.min, area.max,
        box.is_marked ? color::text : (box.is_usable ? with_alpha(tint, 150) : color::line), px(5),
        0, box.is_marked ? px(2) : 1);
    const float y = area.centre().y - ImGui::GetTextLineHeight() / 2;
    float handle_width = 0;
    {
        const FontScope font(fonts().mono);
        const std::string handle = fitted(box.handle, area.size().x * 0.62F);
        handle_width = text_width(handle);
        draw_text({area.max.x - px(7) - handle_width, y}, handle,
                  box.is_usable ? color::text : color::faint);
    }
    draw_text({area.min.x + px(7), y}, fitted(box.title, area.size().x - handle_width - px(17)),
              box.is_usable ? color::muted : color::faint);
}

void draw_arrow_into(const Rect& area) {
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const ImVec2 tip{area.centre().x, area.min.y - px(1)};
    draw.AddLine(tip - ImVec2(0, px(9)), tip - ImVec2(0, px(3)), color::faint);
    draw.AddTriangleFilled(tip + ImVec2(0.5F, 0), tip + ImVec2(0.5F - px(4), -px(5)),
                           tip + ImVec2(0.5F + px(4), -px(5)), color::faint);
}

void draw_heading(const InteropTexture& texture, bool is_mapped, ImU32 tint, const Rect& column) {
    ImGui::SetCursorScreenPos(column.min);
    badge(texture.label, tint);
    ImGui::SameLine(0, px(6));
    ImGui::AlignTextToFramePadding();
    const std::string owner = is_mapped ? "CUDA owns it" : "GL owns it";
    const float owner_width = text_width(owner) + px(18);
    strong(fitted(texture.role, column.max.x - ImGui::GetCursorScreenPos().x - owner_width));
    ImGui::SetCursorScreenPos({column.max.x - owner_width, column.min.y});
    badge(owner, is_mapped ? color::good : color::accent);
    describe(fmt::format("interop.{}.{}", texture.label, is_mapped ? "cuda" : "gl"),
             is_mapped ? "It is mapped: kernels may use it, and GL must not."
                       : "It is not mapped: GL may draw it, and kernels must not touch it.");
}

/// A launch lists its arguments as (name=value, ...).
bool is_argument(const InteropCall& launch, u64 handle) {
    return handle != 0 && (contains(launch.arguments, fmt::format("={},", handle)) ||
                           contains(launch.arguments, fmt::format("={})", handle)));
}

void draw_column(const InteropFrame& frame, const InteropTexture& texture,
                 std::optional<std::size_t> position, bool is_mapped, const Rect& column) {
    const ImU32 tint = texture.label == "A"
                           ? color::texture_a
                           : (texture.label == "B" ? color::texture_b : color::recording);
    draw_heading(texture, is_mapped, tint, column);
    const InteropCall* call = position ? &frame.calls[*position] : nullptr;
    const Link marked =
        call != nullptr && (call->resource == 0 || call->resource == texture.resource)
            ? step_named(call->name).link
            : Link::none;
    const auto box = [&](std::string_view title, Link link, u64 handle, bool is_usable,
                         bool is_marked = false) {
        const bool exists =
            handle != 0 && !(position && is_still_to_come(frame, *position, texture, link));
        const std::string digits = link == Link::texture || link == Link::surface
                                       ? fmt::to_string(handle)
                                       : fmt::format("{:#x}", handle);
        return Box{title, exists ? digits : "–", exists && is_usable, is_marked || marked == link};
    };
    const auto row = [&](int index) {
        const float top = column.min.y + px(30) + static_cast<float>(index) * px(37);
        return Rect{{column.min.x, top}, {column.max.x, top + px(26)}};
    };
    draw_box(row(0),
             {texture.is_buffer ? "GL buffer" : "GL texture", fmt::to_string(texture.gl_name),
              !is_mapped, false},
             tint);
    draw_box(row(1), box("resource", Link::resource, texture.resource, true, marked == Link::owner),
             tint);
    draw_box(row(2),
             box(texture.is_buffer ? "pointer" : "array", Link::array, texture.array, is_mapped,
                 texture.is_buffer && marked == Link::kernel),
             tint);
    for (const int index : {1, 2}) draw_arrow_into(row(index));
    if (texture.is_buffer) return;
    const Rect last = row(3);
    const Rect halves[] = {{last.min, {last.centre().x - px(3), last.max.y}},
                           {{last.centre().x + px(3), last.min.y}, last.max}};
    const auto is_passed = [&](u64 handle) {
        return marked == Link::kernel && is_argument(*call, handle);
    };
    // Named as in the calls below: "surface 2" is the timeline's name for the second one made.
    draw_box(
        halves[0],
        box("texObject", Link::texture, texture.texture, is_mapped, is_passed(texture.texture)),
        tint);
    draw_box(
        halves[1],
        box("surfObject", Link::surface, texture.surface, is_mapped, is_passed(texture.surface)),
        tint);
    for (const Rect& half : halves) draw_arrow_into(half);
}

}  // namespace

void draw_interop_diagram(const InteropFrame& frame, std::optional<std::size_t> position,
                          bool is_mapped_now) {
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, px(22) + rows * px(37)};
    const std::size_t columns = std::min(frame.textures.size(), most_columns);
    const float pitch = (size.x + px(14)) / static_cast<float>(std::max<std::size_t>(columns, 2));
    for (std::size_t i = 0; i < columns; ++i) {
        const InteropTexture& texture = frame.textures[i];
        const ImVec2 corner = origin + ImVec2(std::floor(pitch * static_cast<float>(i)), 0);
        draw_column(frame, texture, position,
                    position ? is_mapped_after(frame, *position, texture) : is_mapped_now,
                    {corner, corner + ImVec2(std::floor(pitch) - px(14), size.y)});
    }
    ImGui::SetCursorScreenPos(origin);
    ImGui::Dummy(size);
}

}  // namespace texscope::ui
