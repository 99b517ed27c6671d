#include <fmt/format.h>

#include <utility>

#include "ui/debug/debug_panels.h"

namespace texscope::ui {
namespace {

/// Only so many steps are searched for each line's latest visit.
constexpr u32 most_steps_back = 50'000;

float margin_width() { return px(58); }

/// "37", "4.1k" or "2.1M".
std::string short_count(u64 count) {
    const auto real = static_cast<double>(count);
    if (count < 1000) return std::to_string(count);
    return count < 999'500 ? fmt::format("{:.3g}k", real / 1e3)
                           : fmt::format("{:.3g}M", real / 1e6);
}

bool is_in_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '%';
}

/// The name at that byte with what it is a member of, as in `p.gain`.
std::string_view path_at(std::string_view row, std::size_t at) {
    if (at >= row.size() || !is_in_name(row[at])) return {};
    std::size_t start = at;
    while (at < row.size() && is_in_name(row[at])) ++at;
    while (start > 0) {
        if (row.substr(0, start).ends_with("->"))
            --start;
        else if (!is_in_name(row[start - 1]) && row[start - 1] != '.')
            break;
        --start;
    }
    return row.substr(start, at - start);
}

void draw_call_stack(DebugModel& model) {
    constexpr std::size_t most_shown = 4;
    const std::vector<debug::StackEntry>& stack = model.stack();
    ImGui::AlignTextToFramePadding();
    strong(
        fitted(printable(std::filesystem::path(model.shown_call().line.file).filename().string()),
               px(170)));
    describe("source_file", model.shown_call().line.file);
    const auto label = [&](std::size_t index) {
        return fmt::format("{}:{}", fitted(printable(stack[index].routine), px(110)),
                           stack[index].line.line);
    };
    if (stack.size() > most_shown) {
        ImGui::SameLine(0, px(8));
        ImGui::SetNextItemWidth(px(86));
        combo("call_stack", count_of(stack.size(), "call"),
              "The whole call stack, the innermost first", [&] {
                  for (std::size_t i = 0; i < std::min<std::size_t>(stack.size(), 500); ++i) {
                      ImGui::PushID(static_cast<int>(i));
                      if (option({label(i)}, &stack[i] == &model.shown_call())) model.show_call(i);
                      ImGui::PopID();
                  }
              });
    }
    for (std::size_t i = std::min(stack.size(), stack.size() > most_shown ? 2 : most_shown);
         i-- > 0;) {
        ImGui::SameLine(0, px(6));
        text(icon::closed, color::faint);
        ImGui::SameLine(0, px(2));
        if (flat_button(fmt::format("{}###call{}", label(i), i),
                        &stack[i] == &model.shown_call() ? color::text : color::muted))
            model.show_call(i);
        describe(fmt::format("call.{}", i),
                 "The call stack. A click shows that function's line and variables.");
    }
}

void draw_remark(const char* name, std::string_view words, Severity severity) {
    text(icon_of(severity), color_of(severity));
    ImGui::SameLine(0, px(6));
    wrapped(printable(words), severity == Severity::note ? color::muted : color::text);
    describe(name);
}

void draw_remarks(DebugModel& model) {
    const debug::ThreadTrace& trace = *model.trace;
    if (!model.failure.empty()) draw_remark("debug.failure", model.failure, Severity::error);
    if (const std::optional<Finding>& finding = model.start.subject.finding) {
        draw_remark("debug.finding", finding->message, finding->severity);
        if (model.start.start_over) {
            ImGui::AlignTextToFramePadding();
            text("This is the latest launch; it may have begun earlier.", color::muted);
            ImGui::SameLine();
            if (ImGui::Button("Reset and stop at it")) model.start.start_over();
            describe("debug.start_over",
                     "Resets the workbench's textures, steps until this finding first appears, and "
                     "debugs that step");
        }
    }
    if (!trace.cut.empty()) draw_remark("debug.cut", trace.cut, Severity::warning);
    for (const auto* notes : {&trace.launch->notes, &trace.code->notes}) {
        for (const std::string& note : *notes) draw_remark("debug.note", note, Severity::note);
    }
    if (model.survey && model.survey->is_equal != true && !model.survey->verdict.empty())
        draw_remark("debug.verdict", model.survey->verdict, Severity::note);
}

}  // namespace

std::string effects_of(const debug::ThreadTrace& trace, u32 step) {
    std::vector<std::string> parts;
    const debug::Values after(trace, trace.time_after(step));
    for (const debug::Value& value : set_by(trace, step))
        parts.push_back(value.name + " = " + after.text(value, 40, true));
    return printable(fmt::to_string(fmt::join(parts, ", ")));
}

void DebugSource::follow(const DebugModel& model) {
    if (std::exchange(revision_, model.revision()) == model.revision()) return;
    const debug::ThreadTrace& trace = *model.trace;
    const debug::StackEntry& call = model.shown_call();
    if (std::exchange(file_, call.line.file) != file_ || rows_.empty()) {
        text_ = trace.code->sources.contains(file_) ? trace.code->sources.at(file_) : "";
        rows_ = split(text_, '\n');
        lines_.index(text_);
    }
    frames_to_reveal_ = 2;
    values_.clear();
    const u32 now = trace.steps[model.step()].time;
    for (u32 step = model.step() + 1;
         step-- > model.step() - std::min(model.step(), most_steps_back);) {
        const debug::Step& one = trace.steps[step];
        if (one.time < trace.frames[call.frame].start_time) break;
        if (one.frame != call.frame || one.is_resumed || trace.line(step).file != file_ ||
            values_.contains(trace.line(step).line))
            continue;
        const bool is_under_way = trace.line(step) == call.line;
        values_[trace.line(step).line] =
            is_under_way || trace.time_after(step) <= now ? effects_of(trace, step) : "";
    }
}

void DebugSource::draw_margin(DebugModel& model, const SourceLine& line, ImVec2 corner) const {
    const std::vector<SourceLine>& with_code = model.trace->code->lines;
    const auto found = std::ranges::find(with_code, line);
    const float height = ImGui::GetTextLineHeight();
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    if (found == with_code.end()) return;
    ImGui::PushID(line.line);
    ImGui::SetCursorScreenPos(corner);
    if (ImGui::InvisibleButton("break", {px(18), height})) model.toggle_breakpoint(line);
    const bool breaks = std::ranges::count(model.breakpoints, line) > 0;
    if (breaks || ImGui::IsItemHovered())
        draw.AddCircleFilled(corner + ImVec2(px(8), height / 2), px(5),
                             with_alpha(color::error, breaks ? 255 : 90));
    describe(fmt::format("break.{}", line.line), "A breakpoint (F9)");
    if (line == model.shown_call().line) {
        const ImVec2 tip = corner + ImVec2(px(13), height / 2);
        draw.AddTriangleFilled(tip, tip + ImVec2(-px(8), px(5)), tip - ImVec2(px(8), px(5)),
                               color::warning);
    }
    if (model.survey && !model.survey->threads_on_line.empty()) {
        const u64 count = model.survey->threads_on_line[found - with_code.begin()];
        ImGui::SetCursorScreenPos(corner + ImVec2(px(18), 0));
        if (ImGui::InvisibleButton("count", {margin_width() - px(18), height}))
            model.show_picture(debug::PictureRequest{line});
        const ImU32 shade =
            ImGui::IsItemHovered() ? color::accent : (count == 0 ? color::error : color::faint);
        const FontScope font(fonts().small);
        describe(fmt::format("count.{}", line.line),
                 count_of(count, "thread") + " reached this line. A click shows which.");
        const std::string words = short_count(count);
        draw_text(corner + ImVec2(margin_width() - px(3) - text_width(words), px(1)), words, shade);
    }
    ImGui::PopID();
}

/// After the line. If there is no room it covers the end, unless the line is being read.
void DebugSource::draw_value(int line, ImVec2 text_start, bool is_current,
                             bool is_pointed_at) const {
    if (!values_.contains(line) || values_.at(line).empty()) return;
    const float edge = ImGui::GetWindowPos().x + ImGui::GetWindowWidth() - px(16);
    const float line_end = text_start.x + text_width(rows_[line - 1]);
    const FontScope font(fonts().small);
    const std::string words = (is_current ? "→ " : "") + values_.at(line);
    const float start = std::min(line_end + px(14), edge - std::min(text_width(words), px(110)));
    const std::string shown = fitted(words, edge - start + 1);
    const ImVec2 corner{start, text_start.y + px(1)};
    if ((is_pointed_at || is_current) && start < line_end) return;
    ImGui::GetWindowDrawList()->AddRectFilled(
        corner - ImVec2(px(4), 0),
        corner + ImVec2(text_width(shown) + px(4), ImGui::GetTextLineHeight()), color::control,
        px(3));
    const bool is_alarming =
        contains(words, "NaN") || contains(words, "inf") || contains(words, "outside");
    draw_text(corner, shown,
              is_alarming ? color::flags[0] : (is_current ? color::warning : color::good));
}

void DebugSource::handle_pointer(DebugModel& model, const SourceLine& line,
                                 ImVec2 text_start) const {
    const std::string_view row = rows_[line.line - 1];
    const float x = ImGui::GetIO().MousePos.x - text_start.x;
    if (x < -px(30)) return;
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) model.chosen_line = line;
    std::size_t at = 0;
    while (x >= 0 && at < row.size() && text_width(row.substr(0, at + 1)) < x) ++at;
    const std::string_view path = x >= 0 ? path_at(row, at) : "";
    const std::string_view name = path.substr(0, path.find_first_of(".-"));
    const debug::Values values = model.values();
    const std::optional<debug::Value> value =
        path.empty() ? std::nullopt : values.find(model.shown_call(), path);
    const bool has_picture =
        std::ranges::count(model.trace->code->info.variables, name, &debug::Variable::name) > 0 &&
        std::ranges::count(model.trace->code->lines, line) > 0;
    const bool has_effects = values_.contains(line.line) && !values_.at(line.line).empty();
    if (!value && !has_picture && !has_effects) return;
    if (has_picture) {
        const ImVec2 under = text_start + ImVec2(text_width({row.data(), path.data()}),
                                                 ImGui::GetTextLineHeight() - 1);
        ImGui::GetWindowDrawList()->AddLine(under, under + ImVec2(text_width(path), 0),
                                            color::accent);
        ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
        if (ImGui::IsMouseClicked(ImGuiMouseButton_Left))
            model.show_picture(debug::PictureRequest{line, std::string(path)});
    }
    ImGui::BeginTooltip();
    if (value)
        text(printable(
            fmt::format("{} {} = {}", values.type_of(*value).name, path, values.text(*value))));
    if (!value && has_effects) text(values_.at(line.line));
    if (has_picture) text("A click shows it in every thread, after this line.", color::muted);
    ImGui::EndTooltip();
}

void DebugSource::draw_lines(DebugModel& model) {
    const FontScope font(fonts().mono);
    const float height = ImGui::GetTextLineHeight();
    const int current = model.shown_call().line.line;
    // The scroll range is known only a frame after the text changes.
    if (const float top = height * static_cast<float>(current - 1) - ImGui::GetScrollY();
        frames_to_reveal_ > 0 && frames_to_reveal_-- > 0 &&
        (top < 2 * height || top > ImGui::GetWindowHeight() - 4 * height))
        ImGui::SetScrollY(ImGui::GetScrollY() + top - ImGui::GetWindowHeight() * 0.6F);
    const ImVec2 origin = ImGui::GetCursorScreenPos();
    const auto corner_of = [&](int line) {
        return origin + ImVec2(0, height * static_cast<float>(line - 1));
    };
    const auto tint = [&](const SourceLine& line, ImU32 shade) {
        if (line.file != file_) return;
        ImGui::GetWindowDrawList()->AddRectFilled(
            corner_of(line.line),
            corner_of(line.line) + ImVec2(ImGui::GetScrollX() + ImGui::GetWindowWidth(), height),
            shade);
    };
    tint(model.chosen_line, with_alpha(color::text, 14));
    if (model.parting) tint(model.trace->line(*model.parting), with_alpha(color::recording, 46));
    tint(model.shown_call().line, with_alpha(color::warning, 40));
    std::vector<Finding> findings;
    if (model.finding_step)
        findings.emplace_back(*model.start.subject.finding).where =
            model.trace->line(*model.finding_step);
    ImGui::SetCursorScreenPos(origin + ImVec2(margin_width(), 0));
    lines_.draw(findings, file_, 0);

    const int first = static_cast<int>(ImGui::GetScrollY() / height) + 1;
    const int last = std::min(static_cast<int>(rows_.size()),
                              first + static_cast<int>(ImGui::GetWindowHeight() / height) + 1);
    for (int line = first; line <= last; ++line) {
        const ImVec2 start = corner_of(line) + ImVec2(margin_width() + lines_.gutter(), 0);
        draw_margin(model, {file_, line}, corner_of(line));
        const float below = ImGui::GetIO().MousePos.y - start.y;
        const bool is_pointed_at = ImGui::IsWindowHovered() && below >= 0 && below < height;
        draw_value(line, start, line == current, is_pointed_at);
        if (is_pointed_at) handle_pointer(model, {file_, line}, start);
        named_items()[fmt::format("line.{}", line)] = {
            start, start + ImVec2(text_width(rows_[line - 1]), height)};
    }
    ImGui::SetCursorScreenPos(origin);
    ImGui::Dummy({margin_width() + lines_.gutter() + lines_.widest() + px(12),
                  height * static_cast<float>(rows_.size() + 1)});
}

void DebugSource::draw(DebugModel& model) {
    if (!model.trace) {
        if (model.failure.empty())
            return empty_state(
                icon::step, "Starting the debugger…",
                "The kernel is built without optimisation, and the thread's block runs again.");
        empty_state(icon::unseen, "There is no thread to show", printable(model.failure));
        return describe("debug.failure");
    }
    draw_call_stack(model);
    follow(model);
    draw_remarks(model);
    if (begin_plain_child("lines", {0, 0}, ImGuiWindowFlags_HorizontalScrollbar)) draw_lines(model);
    ImGui::EndChild();
    describe("source");
}

}  // namespace texscope::ui
