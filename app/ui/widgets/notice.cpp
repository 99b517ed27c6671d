#include "ui/widgets/notice.h"

#include <cmath>

#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

constexpr double seconds_shown = 7;
constexpr std::size_t most_bytes = 400;

}  // namespace

void Notice::follow(const std::vector<LogEntry>& entries) {
    const auto latest = std::find_if(entries.rbegin(), entries.rend(), [](const LogEntry& entry) {
        return entry.severity == Severity::error ||
               (entry.severity == Severity::warning && is_one_of(entry.source, "kernel settings"));
    });
    if (latest == entries.rend()) return void(*this = {});
    if (latest->text == shown_.text && latest->count == shown_.count) return;
    shown_ = *latest;
    until_ = ImGui::GetTime() + seconds_shown;
}

void Notice::draw() {
    if (ImGui::GetTime() >= until_) return;
    draw_again_soon();
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const std::string words = printable(shown_.text.substr(0, most_bytes));
    const std::string lines = broken_at_spaces(words, std::min(px(620), screen.x - px(80)));
    const ImVec2 size = ImGui::CalcTextSize(lines.c_str()) + ImVec2(px(48), px(18));
    const ImVec2 corner{std::floor((screen.x - size.x) / 2), screen.y - px(40) - size.y};
    ImDrawList& draw = *ImGui::GetForegroundDrawList();
    const ImU32 shade = color_of(shown_.severity);
    draw.AddRectFilled(corner, corner + size, color::bar, px(6));
    draw.AddRect(corner, corner + size, shade, px(6));
    draw.AddText(corner + ImVec2(px(12), px(9)), shade, icon_of(shown_.severity));
    draw.AddText(corner + ImVec2(px(34), px(9)), color::text, lines.c_str());
    named_items()["notice"] = {corner, corner + size};
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) until_ = 0;
}

}  // namespace texscope::ui
