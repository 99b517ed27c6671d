#include "ui/viewer/log_panel.h"

#include <fmt/format.h>

#include <utility>

#include "ui/shell/menus.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

// Only the latest entries are drawn, as wrapped text is slow to lay out. Copy takes them all.
constexpr std::size_t most_messages_shown = 300;

std::string origin_of(const Finding& finding) {
    std::string place = std::filesystem::path(finding.where.file).filename();
    if (finding.where.line > 0) place += fmt::format(":{}", finding.where.line);
    return place;
}

/// `is_repeat` of the one above: the same mistake on another line.
void draw_finding(Model& model, const Finding& finding, bool is_repeat,
                  const LogContents& contents) {
    const bool is_brief = finding.caused_by || is_repeat;
    const std::string id(rule_info(finding.rule).id);
    const float indent = px(finding.caused_by ? 20 : 0);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + indent);
    text(icon_of(finding.severity), color_of(finding.severity));
    ImGui::SameLine(0, 0);
    ImGui::SetCursorPosX(indent + px(20));
    ImGui::BeginGroup();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(1)});
    strong(id, color_of(finding.severity));
    ImGui::SameLine();
    text(fitted(finding.caused_by ? "as a result" : origin_of(finding),
                ImGui::GetContentRegionAvail().x),
         color::muted);
    const bool can_debug = finding.first_thread || finding.rule == Rule::kernel_crashed ||
                           finding.rule == Rule::kernel_timeout;
    if (can_debug && !finding.caused_by) {
        if (fits_on_line(px(8) + button_width("Debug"))) ImGui::SameLine();
        ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {ImGui::GetStyle().FramePadding.x, 0});
        if (flat_button("Debug", color::accent)) model.debug({finding}, right);
        ImGui::PopStyleVar();
        describe("finding." + id + ".debug", "Step through its first thread");
    }
    if (contents.draw_actions) contents.draw_actions(finding, "finding." + id);
    // A consequence is one line until its cause is mended.
    wrapped(is_brief ? fitted(finding.message, ImGui::GetContentRegionAvail().x) : finding.message);
    if (!is_brief) {
        if (const std::string occurrence = describe_occurrence(finding); !occurrence.empty())
            wrapped(occurrence, color::muted);
        if (!finding.other_lines.empty()) wrapped(describe_other_lines(finding), color::muted);
        if (!finding.hint.empty() &&
            (finding.severity != Severity::note || finding.fix || finding.call))
            wrapped("→ " + finding.hint, color::good);
    }
    ImGui::PopStyleVar();
    ImGui::EndGroup();
    describe("finding." + id,
             is_brief ? finding.message : (finding.severity == Severity::note ? finding.hint : ""));
    if (ImGui::IsItemHovered() && !ImGui::IsAnyItemHovered() &&
        (finding.texel || finding.where.line > 0 || finding.call)) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin() - ImVec2(px(4), 1),
                                                  ImGui::GetItemRectMax() + ImVec2(0, 1),
                                                  with_alpha(color::accent, 20), px(4));
        if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) contents.show(finding);
        if (can_debug && ImGui::IsMouseReleased(ImGuiMouseButton_Right))
            ImGui::OpenPopup("actions");
    }
    if (ImGui::BeginPopup("actions")) {
        if (menu_item("Debug")) model.debug({finding}, right);
        if (escape_pressed()) ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    ImGui::Dummy({0, px(1)});
}

void draw_findings(Model& model, const LogContents& contents) {
    const bool clean =
        std::all_of(contents.findings.begin(), contents.findings.end(),
                    [](const Finding& one) { return one.severity == Severity::note; });
    if (clean && !contents.verdict.empty()) {
        const bool good = contents.is_reassuring;
        text(good ? icon::good : icon::note, good ? color::good : color::muted);
        ImGui::SameLine(px(20));
        wrapped(contents.verdict, color::muted);
    }
    const Finding* above = nullptr;
    for (int index = 0; const Finding& finding : contents.findings) {
        ImGui::PushID(index++);
        draw_finding(model, finding,
                     above != nullptr && above->rule == finding.rule && above->hint == finding.hint,
                     contents);
        above = &finding;
        ImGui::PopID();
    }
}

}  // namespace

void LogPanel::draw_header(Model& model, std::span<const Finding> findings) {
    ImGui::AlignTextToFramePadding();
    strong("Log");
    const float buttons = text_width("CopyClear") + px(30);
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        const auto count = std::count_if(findings.begin(), findings.end(), [&](const Finding& one) {
            return one.severity == severity;
        });
        if (count == 0) continue;
        const std::string label = count_of(count, name_of(severity));
        const bool fits = fits_on_line(text_width(label) + px(26) + buttons);
        ImGui::SameLine();
        badge(fits ? label : with_commas(count), color_of(severity));
    }
    align_right(buttons);
    if (flat_button("Copy")) {
        std::string all;
        for (const Finding& finding : findings) all += to_string(finding) + "\n";
        for (const LogEntry& entry : entries_)
            all += fmt::format("{}: {}\n", entry.source, entry.text);
        ImGui::SetClipboardText(all.c_str());
    }
    describe("copy_log", "Copy the findings and all messages as text");
    ImGui::SameLine(0, 0);
    if (flat_button("Clear")) model.log.clear();
    describe("clear_log", "Clear the messages. Findings stay for as long as they hold.");
}

void LogPanel::draw_messages() {
    const bool follows = ImGui::GetScrollY() >= ImGui::GetScrollMaxY() - px(4);

    const FontScope font(fonts().small);
    for (const LogEntry& entry :
         std::span(entries_).last(std::min(entries_.size(), most_messages_shown))) {
        text(entry.source, color::faint);
        ImGui::SameLine(px(62));
        const ImU32 shade = entry.source == "printf" ? color::text : color::muted;
        wrapped(printable(entry.text) +
                    (entry.count > 1 ? fmt::format("  ({} times)", with_commas(entry.count)) : ""),
                entry.severity == Severity::note ? shade : color_of(entry.severity));
    }
    if (follows) ImGui::SetScrollHereY(1);
}

void LogPanel::draw(Model& model, const LogContents& contents) {
    if (const u64 revision = model.log.revision(); std::exchange(revision_, revision) != revision) {
        entries_ = model.log.entries();
        notice_.follow(entries_);
    }
    notice_.draw();
    draw_header(model, contents.findings);
    // Findings come first, but the latest message always stays in sight.
    const float most =
        std::max(px(20), ImGui::GetContentRegionAvail().y - px(entries_.empty() ? 0 : 40));
    // The height lags a frame, and a scrollbar in that frame would make the buttons jump.
    const ImGuiWindowFlags flags = findings_height_ <= most ? ImGuiWindowFlags_NoScrollbar : 0;
    if (begin_plain_child("findings", {0, std::clamp(findings_height_, 1.0F, most)}, flags)) {
        draw_findings(model, contents);
        findings_height_ = ImGui::GetCursorPosY();
    }
    ImGui::EndChild();
    ImGui::Separator();
    if (begin_plain_child("messages", {0, 0})) draw_messages();
    ImGui::EndChild();
}

}  // namespace texscope::ui
