#include "ui/widgets/widgets.h"

#include <cmath>
#include <utility>

namespace texscope::ui {
namespace {

constexpr double tooltip_delay_seconds = 0.5;

std::string open_combo;
bool wants_another_frame = false;

void show_tooltip_in_time(const std::string& name, std::string_view tooltip) {
    static std::string hovered;
    static double since = 0;
    static int last_frame = 0;
    if (std::exchange(last_frame, ImGui::GetFrameCount()) + 1 < ImGui::GetFrameCount() ||
        hovered != name || ImGui::IsAnyMouseDown()) {
        hovered = name;
        since = ImGui::GetTime();
    }
    if (ImGui::GetTime() - since < tooltip_delay_seconds + 0.2) draw_again_soon();
    if (ImGui::GetTime() - since < tooltip_delay_seconds) return;
    // A disabled control's tooltip gives the reason, and must not be dimmed with it.
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(10), px(8)});
    ImGui::BeginTooltip();
    {
        const FontScope font(fonts().regular);
        ImGui::PushTextWrapPos(px(380));
        text(tooltip);
        ImGui::PopTextWrapPos();
    }
    ImGui::EndTooltip();
    ImGui::PopStyleVar(2);
}

}  // namespace

void text(std::string_view words, ImU32 color) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(words.empty() ? "" : words.data(),
                           words.empty() ? nullptr : words.data() + words.size());
    ImGui::PopStyleColor();
}

std::string broken_at_spaces(std::string_view words, float width) {
    std::string lines(words);
    if (text_width(words) <= width) return lines;
    std::size_t start = 0;
    std::size_t last_space = 0;
    for (std::size_t end = 0; end <= words.size(); ++end) {
        if (end < words.size() && words[end] != ' ' && words[end] != '\n') continue;
        if (last_space > start && text_width(words.substr(start, end - start)) > width - 1) {
            lines[last_space] = '\n';
            start = last_space + 1;
        }
        if (end < words.size() && words[end] == '\n') start = end + 1;
        last_space = end;
    }
    return lines;
}

void wrapped(std::string_view words, ImU32 color) {
    ImGui::PushTextWrapPos(0);
    text(broken_at_spaces(words, ImGui::GetContentRegionAvail().x), color);
    ImGui::PopTextWrapPos();
}

void mono(std::string_view words, ImU32 color) {
    const FontScope font(fonts().mono);
    text(words, color);
}

void strong(std::string_view words, ImU32 color) {
    const FontScope font(fonts().strong);
    text(words, color);
}

void draw_text(ImVec2 at, std::string_view words, ImU32 color) {
    if (!words.empty())
        ImGui::GetWindowDrawList()->AddText({std::floor(at.x), std::floor(at.y)}, color,
                                            words.data(), words.data() + words.size());
}

float text_width(std::string_view words) {
    return words.empty() ? 0 : ImGui::CalcTextSize(words.data(), words.data() + words.size()).x;
}

float button_width(std::string_view label) {
    return text_width(label) + 2 * ImGui::GetStyle().FramePadding.x;
}

bool& escape_pressed() {
    static bool pressed = false;
    return pressed;
}

std::string fitted(std::string_view words, float width) {
    if (text_width(words) <= width) return std::string(words);
    // A binary search for the most characters that fit; no panel has room for more than 200.
    const std::string start = first_characters(words, 200);
    std::size_t count = 0;
    for (std::size_t step = 128; step > 0; step /= 2) {
        if (text_width(first_characters(start, count + step) + "…") <= width) count += step;
    }
    return first_characters(start, count) + "…";
}

void badge(std::string_view label, ImU32 color) {
    const FontScope font(fonts().strong);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{text_width(label) + px(14), ImGui::GetFrameHeight()};
    ImGui::GetWindowDrawList()->AddRectFilled(at + ImVec2(0, px(1)), at + size - ImVec2(0, px(1)),
                                              with_alpha(color, 44), px(5));
    draw_text(at + ImVec2(px(7), ImGui::GetStyle().FramePadding.y), label, color);
    ImGui::Dummy(size);
}

void empty_state(const char* symbol, std::string_view title, std::string_view advice) {
    const std::vector<std::string_view> lines = split(advice, '\n');
    const float line_height = ImGui::GetTextLineHeightWithSpacing();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    ImVec2 at =
        ImGui::GetCursorScreenPos() +
        ImVec2(room.x / 2,
               std::max(0.0F, (room.y - line_height * static_cast<float>(lines.size() + 1)) / 2));
    {
        const FontScope font(fonts().strong);
        const std::string heading = fitted(std::string(symbol) + "  " + std::string(title), room.x);
        draw_text({at.x - text_width(heading) / 2, at.y}, heading, color::muted);
    }
    for (const std::string_view line : lines) {
        at.y += line_height;
        const std::string shown = fitted(line, room.x);
        draw_text({at.x - text_width(shown) / 2, at.y + px(2)}, shown, color::faint);
    }
}

Rect remaining_area() {
    return {ImGui::GetCursorScreenPos(),
            ImGui::GetCursorScreenPos() + ImGui::GetContentRegionAvail()};
}

bool fits_on_line(float width) {
    return ImGui::GetItemRectMax().x + width <= remaining_area().max.x;
}

void align_right(float width) {
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                         std::max(0.0F, ImGui::GetContentRegionAvail().x - width));
}

void describe(const std::string& name, std::string_view tooltip) {
    if (ImGui::IsItemVisible())
        named_items()[name] = {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
    if (!tooltip.empty() && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
        show_tooltip_in_time(name, tooltip);
}

std::map<std::string, Rect>& named_items() {
    static std::map<std::string, Rect> items;
    return items;
}

void draw_again_soon() { wants_another_frame = true; }

bool take_wish_to_draw() { return std::exchange(wants_another_frame, false); }

bool section(const char* title, bool open_at_first) {
    bool* const open = ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID(title), open_at_first);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, px(25)};
    if (ImGui::InvisibleButton(title, size)) *open = !*open;
    const bool shown = *open;
    describe("section." + lower_case(title));
    if (ImGui::GetCursorPosY() > px(50)) {
        ImGui::GetWindowDrawList()->AddRectFilled(at + ImVec2(0, px(2)),
                                                  at + ImVec2(size.x, px(2) + 1), color::line);
    }
    const FontScope font(fonts().strong);
    const ImU32 shade = ImGui::IsItemHovered() ? color::accent : color::text;
    draw_text(at + ImVec2(0, px(8)), title, shade);
    draw_text(at + ImVec2(size.x - px(10), px(8)), shown ? icon::opened : icon::closed,
              color::muted);
    return shown;
}

void form_row(std::string_view label) {
    const float start = ImGui::GetCursorPosX();
    const float column = px(86);
    ImGui::AlignTextToFramePadding();
    text(fitted(label, column - px(4)), color::muted);
    if (text_width(label) > column - px(4)) describe("label." + std::string(label), label);
    ImGui::SameLine();
    ImGui::SetCursorPosX(start + column);
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
}

bool toggle_button(const std::string& label, bool on, ImU32 on_color, float width) {
    ImGui::PushStyleColor(ImGuiCol_Button, on ? on_color : color::control);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, on ? on_color : color::control_hot);
    ImGui::PushStyleColor(ImGuiCol_Text, on ? rgb(0xffffff) : color::muted);
    const bool pressed = ImGui::Button(label.c_str(), {width, 0});
    ImGui::PopStyleColor(3);
    return pressed;
}

bool flat_button(const std::string& label, ImU32 text_color) {
    ImGui::PushStyleColor(ImGuiCol_Button, ImU32{0});
    ImGui::PushStyleColor(ImGuiCol_Text, text_color);
    const bool pressed = ImGui::Button(label.c_str());
    ImGui::PopStyleColor(2);
    return pressed;
}

std::optional<std::size_t> segmented(const std::string& name, std::span<const Choice> choices,
                                     std::size_t selected) {
    const auto count = static_cast<float>(choices.size());
    const float width = (ImGui::CalcItemWidth() - px(2) * (count - 1)) / count;
    std::optional<std::size_t> picked;
    for (std::size_t i = 0; i < choices.size(); ++i) {
        const Choice& choice = choices[i];
        if (i > 0) ImGui::SameLine(0, px(2));
        ImGui::BeginDisabled(!choice.why_disabled.empty());
        ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, ImGui::GetStyle().FramePadding.y});
        if (toggle_button(choice.label + "##" + name, i == selected, color::accent_fill, width))
            picked = i;
        ImGui::PopStyleVar();
        ImGui::EndDisabled();
        describe(name + "." + choice.label, choice.why_disabled.empty()
                                                ? choice.tooltip
                                                : "Not possible: " + choice.why_disabled);
    }
    return picked;
}

void combo(const std::string& name, std::string_view preview, std::string_view tooltip,
           const std::function<void()>& options) {
    const Rect box{
        ImGui::GetCursorScreenPos(),
        ImGui::GetCursorScreenPos() + ImVec2(ImGui::CalcItemWidth(), ImGui::GetFrameHeight())};
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    const std::string shown =
        preview.empty() ? "" : fitted(preview, box.size().x - padding.x - px(18));
    if (ImGui::BeginCombo(("##" + name).c_str(), "",
                          ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLargest)) {
        open_combo = name;
        options();
        if (escape_pressed()) ImGui::CloseCurrentPopup();
        ImGui::EndCombo();
    } else {
        describe(name, shown == preview ? std::string(tooltip)
                                        : std::string(preview).append("\n").append(tooltip));
    }
    draw_text(box.min + padding, shown, ImGui::GetColorU32(ImGuiCol_Text));
    draw_text({box.max.x - px(15), box.min.y + padding.y}, icon::opened, color::muted);
}

bool option(const Choice& choice, bool selected, float width) {
    const bool disabled = !choice.why_disabled.empty();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::PushID(choice.label.c_str());
    // The label is drawn apart, as ImGui would take a ## in it for its own.
    const bool picked = ImGui::Selectable(
        "", selected, disabled ? ImGuiSelectableFlags_Disabled : 0,
        {width > 0 ? width : std::max(text_width(choice.label), ImGui::GetContentRegionAvail().x),
         0});
    ImGui::PopID();
    describe(open_combo + "." + choice.label,
             disabled ? "Not possible: " + choice.why_disabled : choice.tooltip);
    draw_text(at, choice.label, disabled ? color::faint : color::text);
    return picked;
}

std::optional<std::string> text_field(const std::string& name, const std::string& value,
                                      std::string_view tooltip, const std::string& hint) {
    static std::map<std::string, std::string> being_edited;
    const auto draft = being_edited.find(name);
    std::string shown = draft != being_edited.end() ? draft->second : value;
    const bool entered = ImGui::InputTextWithHint(("##" + name).c_str(), hint.c_str(), &shown,
                                                  ImGuiInputTextFlags_AutoSelectAll);
    const bool finished = ImGui::IsItemDeactivatedAfterEdit();
    if (ImGui::IsItemActive() || (entered && !finished)) {
        being_edited[name] = shown;
    } else {
        being_edited.erase(name);
    }
    describe(name, tooltip);
    return finished ? std::optional(shown) : std::nullopt;
}

}  // namespace texscope::ui
