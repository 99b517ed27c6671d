#include "ui/shell/layout.h"

#include <algorithm>
#include <cmath>

namespace texscope::ui {
namespace {

constexpr ImGuiWindowFlags no_scrolling =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

enum class Cut { across, down };

/// Cuts `rest` at `length` from its start, and returns that first part. One pixel goes to the line.
Rect cut_off(Rect& rest, Cut cut, float length) {
    Rect part = rest;
    float ImVec2::*const axis = cut == Cut::across ? &ImVec2::x : &ImVec2::y;
    part.max.*axis =
        rest.min.*axis + std::floor(std::clamp(length, 40.0F * (cut == Cut::across ? 1 : 0),
                                               std::max(40.0F, rest.size().*axis - 20)));
    rest.min.*axis = part.max.*axis + 1;
    rest.max.*axis = std::max(rest.max.*axis, rest.min.*axis + 1);
    Rect line = rest;
    line.min.*axis = part.max.*axis;
    line.max.*axis = rest.min.*axis;
    ImGui::GetWindowDrawList()->AddRectFilled(line.min, line.max, color::line);
    return part;
}

/// As cut_off, with a line that drags. `position` times `unit` is its length, from `least` to
/// `most`.
Rect split_off(const char* name, Rect& rest, Cut cut, float& position, float unit, float least,
               float most) {
    float ImVec2::*const axis = cut == Cut::across ? &ImVec2::x : &ImVec2::y;
    position = std::clamp(position, least, std::max(least, most));
    const float start = rest.min.*axis;
    const Rect part = cut_off(rest, cut, position * unit);
    Rect grip = rest;
    grip.min.*axis -= px(4);
    grip.max.*axis = rest.min.*axis + px(3);
    ImGui::SetCursorScreenPos(grip.min);
    ImGui::InvisibleButton(name, grip.size());
    describe(name);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive())
        ImGui::SetMouseCursor(cut == Cut::across ? ImGuiMouseCursor_ResizeEW
                                                 : ImGuiMouseCursor_ResizeNS);
    if (ImGui::IsItemActive()) position = (ImGui::GetIO().MousePos.*axis - start) / unit;
    return part;
}

/// The child stays clear of the area's edges, where it would cover the splitters' grips.
void panel(const char* id, const Rect& area, ImVec2 padding, ImGuiWindowFlags flags,
           const std::function<void()>& contents) {
    const ImVec2 margin{px(3), px(3)};
    ImGui::SetCursorScreenPos(area.min + margin);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding - margin);
    const bool shown = begin_padded_child(id, area.size() - margin * 2, flags);
    ImGui::PopStyleVar();
    if (shown) contents();
    ImGui::EndChild();
}

void bar(const char* id, const Rect& area, float content_height,
         const std::function<void()>& contents) {
    ImGui::GetWindowDrawList()->AddRectFilled(area.min, area.max, color::bar);
    panel(id, area, {px(10), std::floor((area.size().y - content_height) / 2)}, no_scrolling,
          contents);
}

/// All that stands beside the sidebar.
void draw_body(Layout& layout, const Panels& panels, Rect body, ImVec2 padding) {
    if (panels.pass_list)
        panel("passes", cut_off(body, Cut::down, px(78)), {px(10), px(7)},
              ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_HorizontalScrollbar,
              panels.pass_list);
    if (panels.picture_bar)
        panel("pictures", cut_off(body, Cut::down, px(34)), {px(10), px(6)}, no_scrolling,
              panels.picture_bar);
    panel("display", cut_off(body, Cut::down, px(34)), {px(10), px(6)}, no_scrolling,
          panels.display_bar);

    Rect inspector = body;
    const bool is_tall = layout.tall_inspector || panels.inspector_is_tall;
    if (is_tall) {
        float share = 1 - layout.tall_share;
        body = split_off("splitter.inspector", inspector, Cut::across, share, body.size().x, 0.3F,
                         0.75F);
        layout.tall_share = 1 - share;
    }
    Rect output = split_off("splitter.views", body, Cut::down, layout.views_share, body.size().y,
                            0.25F, 0.85F);
    const Rect input = split_off("splitter.panes", output, Cut::across, layout.input_share,
                                 output.size().x, 0.15F, 0.85F);
    if (!is_tall) {
        inspector = body;
        body = split_off("splitter.log", inspector, Cut::across, layout.log_share, body.size().x,
                         0.2F, 0.7F);
    }
    panels.views({input, output});
    panel("log", body, padding, no_scrolling, panels.log);
    panel("inspector", inspector, padding, no_scrolling, panels.inspector);
}

}  // namespace

void draw_tabs(Model& model, std::span<const Tab> tabs, const std::function<void()>& contents) {
    if (std::count(tabs.begin(), tabs.end(), model.view.tab) == 0) model.view.tab = tabs.front();
    // Where the panel is narrow, the tabs move closer together.
    const auto width_of_names = [&] {
        float width = px(30);
        for (const Tab tab : tabs) width += text_width(name_of(tab)) + px(2);
        return width;
    };
    const bool is_crowded = width_of_names() + px(10) * static_cast<float>(tabs.size()) >
                            ImGui::GetContentRegionAvail().x;
    push_font(is_crowded ? fonts().small : fonts().regular);
    const float needed = width_of_names();
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    const float spare =
        (ImGui::GetContentRegionAvail().x - needed) / static_cast<float>(2 * tabs.size());
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                        {std::clamp(std::floor(spare), px(2), padding.x + px(1)), padding.y});
    for (const Tab tab : tabs) {
        std::string title(name_of(tab));
        title[0] = static_cast<char>(title[0] - 'a' + 'A');
        if (tab != tabs.front()) ImGui::SameLine(0, 0);
        if (flat_button(title, tab == model.view.tab ? color::text : color::muted))
            model.view.tab = tab;
        describe("tab." + lower_case(title));
        const ImVec2 end = ImGui::GetItemRectMax();
        if (tab == model.view.tab)
            ImGui::GetWindowDrawList()->AddRectFilled({ImGui::GetItemRectMin().x + px(5), end.y},
                                                      end + ImVec2(-px(5), px(2)), color::accent);
    }
    ImGui::PopStyleVar();
    ImGui::PopFont();
    bool& tall = model.layout().tall_inspector;
    if (model.view.tab != Tab::interop && tabs.front() != Tab::variables) {
        align_right(px(26));
        if (flat_button(tall ? icon::shrink : icon::expand)) tall = !tall;
        describe("tall_inspector", tall ? "Put this panel back below the textures"
                                        : "Give this panel the window's whole height");
    }
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(3));
    if (begin_plain_child(std::string(name_of(model.view.tab)).c_str(), {0, 0})) contents();
    ImGui::EndChild();
}

void draw_panels(Layout& layout, const Panels& panels) {
    Rect rest{{0, 0}, ImGui::GetIO().DisplaySize};
    ImGui::SetNextWindowPos(rest.min);
    ImGui::SetNextWindowSize(rest.max);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    // The background is the clear colour: on software GL, blending one costs as much as all else.
    ImGui::Begin("texscope", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoBringToFrontOnFocus |
                     no_scrolling);
    ImGui::PopStyleVar();
    const ImVec2 padding{px(12), px(5)};

    bar("top", cut_off(rest, Cut::down, px(40)), ImGui::GetFrameHeight(), panels.top_bar);
    Rect body = cut_off(rest, Cut::down, rest.size().y - px(26));
    bar("status", rest, ImGui::GetTextLineHeight(), panels.status_bar);
    if (panels.sidebar) {
        const Rect sidebar = split_off("splitter.sidebar", body, Cut::across, layout.sidebar_width,
                                       px(100) / 100, 240, body.size().x / 2 / (px(100) / 100));
        panel("sidebar", sidebar, {px(12), px(3)}, 0, panels.sidebar);
    }
    if (panels.page)
        panel("page", body, padding, 0, panels.page);
    else
        draw_body(layout, panels, body, padding);
    if (panels.dialogs) panels.dialogs();
    ImGui::End();
}

}  // namespace texscope::ui
