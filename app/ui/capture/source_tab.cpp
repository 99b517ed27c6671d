#include "ui/capture/source_tab.h"

#include <algorithm>
#include <utility>

#include "platform/files.h"
#include "trace/capture/describe.h"
#include "trace/capture/sources.h"
#include "ui/capture/panels.h"
#include "ui/lesson/lesson_session.h"

namespace texscope::ui {

void CaptureSourceTab::turn_to(const trace::Capture& capture, const trace::Place& place) {
    if (std::exchange(shown_, place.line) != place.line) wants_line_in_view_ = true;
    // A running program adds to a partial copy.
    const bool has_grown =
        std::exchange(places_seen_, capture.places.size()) != capture.places.size() && !is_whole_;
    if (std::exchange(copy_, place.copy) == place.copy && !has_grown) return;
    text_.clear();
    problem_.clear();
    try {
        if (!copy_.empty()) {
            trace::SourceText source = trace::read_source(capture, copy_);
            text_ = std::move(source.text);
            is_whole_ = source.is_whole;
        }
    } catch (const FileError& error) {
        problem_ = printable(error.what());
    }
    lines_.index(text_);
    wants_line_in_view_ = true;
}

void CaptureSourceTab::draw(CaptureModel& model) {
    const trace::Capture& capture = model.capture();
    if (model.scroll_to_line.take()) wants_line_in_view_ = true;
    const trace::Call* call = model.call();
    if (call == nullptr && model.shell.lesson() != nullptr) return draw_lesson_source(model);
    if (call == nullptr) return empty_state(icon::file, "No call is selected", "");
    static const trace::Place nowhere;
    const trace::Place& caller = call->place ? capture.places[*call->place] : nowhere;
    const trace::Place& kernel =
        call->launch ? capture.kernels[call->launch->kernel].place : nowhere;
    const bool shows_kernel = !kernel.copy.empty() && (prefers_kernel_ || caller.copy.empty());
    const trace::Place place = model.place.value_or(shows_kernel ? kernel : caller);
    turn_to(capture, place);
    if (place.line.file.empty())
        return empty_state(icon::file, "No source line is known for this call",
                           "Build the program with -g.");

    ImGui::AlignTextToFramePadding();
    text(one_line(trace::line_text(place.line), px(200)));
    describe("source_file", place.line.file);
    ImGui::SameLine();
    text(is_whole_ ? "as it was recorded" : "kernels and calls only", color::faint);
    if (!is_whole_)
        describe("source_extent",
                 "The file is not on this machine as it was traced, and the capture holds only its "
                 "device code and the lines around each call. trace --all-sources copies it all.");
    if (call->launch) {
        const auto why_not = [](const trace::Place& of) {
            return of.line.file.empty() ? "the capture does not say where it is" : "";
        };
        const Choice choices[] = {{"Caller", "The line that made this launch", why_not(caller)},
                                  {"Kernel", "The kernel's definition", why_not(kernel)}};
        align_right(px(124));
        ImGui::SetNextItemWidth(px(124));
        const bool is_in_kernel =
            place.line == kernel.line || (call->checked && place.line != caller.line);
        if (const auto picked = segmented("source", choices, is_in_kernel ? 1 : 0)) {
            prefers_kernel_ = *picked == 1;
            model.place = prefers_kernel_ ? kernel : caller;
        }
    }
    if (!problem_.empty()) return wrapped(problem_, color::error);
    if (place.copy.empty())
        return empty_state(icon::file, "The capture has no copy of this file",
                           "It was not found when the program was traced.");

    draw_lines(model);
}

/// The source of a program that did not build, or that made no recorded call.
void CaptureSourceTab::draw_lesson_source(CaptureModel& model) {
    const std::string& file = model.shell.lesson()->version().source;
    if (std::exchange(shown_, {file, model.lesson_line()}).file != file) {
        model.attempt(
            [&] { text_ = read_text_file(model.shell.lesson()->lesson().folder / file); });
        lines_.index(text_);
        wants_line_in_view_ = true;
    }
    text(file);
    draw_lines(model);
}

void CaptureSourceTab::draw_lines(const CaptureModel& model) {
    const FontScope font(fonts().mono);
    const float height = ImGui::GetTextLineHeight();
    ImGui::SetNextWindowContentSize(
        {lines_.gutter() + lines_.widest() + px(12), height * static_cast<float>(lines_.count())});
    if (begin_plain_child("text", {0, 0}, ImGuiWindowFlags_HorizontalScrollbar)) {
        if (std::exchange(wants_line_in_view_, false))
            ImGui::SetScrollY(height * std::max(0.0F, static_cast<float>(shown_.line) - 4));
        lines_.draw(model.recording.findings(), shown_.file, shown_.line);
        ImGui::Dummy({0, 0});
    }
    ImGui::EndChild();
    describe("source");
}

}  // namespace texscope::ui
