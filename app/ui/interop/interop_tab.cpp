#include "ui/interop/interop_tab.h"

#include <fmt/format.h>

#include <utility>

#include "lesson/lesson.h"
#include "trace/capture/reader.h"
#include "ui/interop/diagram.h"
#include "ui/interop/steps.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

constexpr const char* model_lesson = "half-ping-pong";
constexpr const char* model_recording = "fixed.recording";
constexpr double seconds_a_step = 2.5;
// A map that lasts less than this would only make the diagram flicker.
constexpr double seconds_to_notice = 0.1;

void draw_source(const char* name, const std::string& label, ImU32 shade, const std::string& remark,
                 std::string_view tooltip) {
    badge(label, shade);
    describe(name, tooltip);
    ImGui::SameLine(0, px(8));
    ImGui::AlignTextToFramePadding();
    text(fitted(remark, ImGui::GetContentRegionAvail().x), color::muted);
}

std::string time_text(double seconds) {
    if (seconds >= 1e-3) return fmt::format("{:.{}f} ms", seconds * 1e3, seconds < 0.1 ? 1 : 0);
    return fmt::format("{:.{}f} µs", seconds * 1e6, seconds < 1e-5 ? 1 : 0);
}

std::string spelled(const InteropCall& call, bool as_driver) {
    const InteropStep& step = step_named(call.name);
    return step.runtime.empty() ? call.name : std::string(as_driver ? step.driver : step.runtime);
}

}  // namespace

void InteropTab::turn_to(Source source) {
    last_drawn_ = ImGui::GetFrameCount();
    if (std::exchange(source_, source) == source) return;
    frame_ = {};
    position_.reset();
    plays_ = false;
}

void InteropTab::walk(int direction) {
    const std::size_t count = frame_.calls.size();
    if (count == 0) return;
    const bool is_past_end = position_ && *position_ + direction >= count;
    if (is_past_end && source_ == Source::recording) {
        frame_number_ = (frame_number_ + starts_.size() + direction) % starts_.size();
        frame_ = trace::interop_frame(*recording_, starts_[frame_number_]);
    }
    const auto own = std::find_if(frame_.calls.begin(), frame_.calls.end(),
                                  [](const InteropCall& call) { return !call.is_earlier; });
    // The set-up is walked once, and then frame after frame.
    const std::size_t first =
        is_past_end && own != frame_.calls.end() ? own - frame_.calls.begin() : 0;
    position_ = position_ && !is_past_end ? *position_ + direction
                                          : (direction > 0 ? first : frame_.calls.size() - 1);
    last_move_ = ImGui::GetTime();
    wants_scroll_ = true;
}

void InteropTab::draw_controls() {
    for (const int direction : {-1, 1}) {
        if (ImGui::Button(direction < 0 ? icon::previous : icon::next, {px(30), 0}))
            plays_ = false, walk(direction);
        describe(direction < 0 ? "interop.previous" : "interop.next",
                 direction < 0 ? "The call before" : "The next call");
        ImGui::SameLine(0, px(2));
    }
    if (toggle_button(fmt::format("{}  Walk", plays_ ? icon::pause : icon::play), plays_) &&
        (plays_ = !plays_))
        walk(1);
    describe("interop.walk", "Go through the frame call by call");
    if (source_ == Source::live) {
        ImGui::SameLine(0, px(2));
        if (toggle_button("Now", !position_)) position_.reset(), plays_ = false;
        describe("interop.now", "Show each frame as it comes");
    }
    align_right(px(150));
    ImGui::SetNextItemWidth(px(150));
    const Choice apis[] = {{"runtime", "Spell the calls as cuda_runtime.h does"},
                           {"driver", "Spell the same calls as cuda.h does"}};
    if (const auto picked = segmented("interop.api", apis, spells_driver_ ? 1 : 0))
        spells_driver_ = *picked == 1;
    if (plays_ && ImGui::GetTime() - last_move_ > seconds_a_step) walk(1);
}

void InteropTab::draw_calls() {
    for (std::size_t i = 0; i < frame_.calls.size(); ++i) {
        const InteropCall& call = frame_.calls[i];
        if (i == 0 || call.is_earlier != frame_.calls[i - 1].is_earlier) {
            const FontScope font(fonts().small);
            text(call.is_earlier ? "Once, before this frame" : "This frame", color::faint);
        }
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const float width = ImGui::GetContentRegionAvail().x - px(4);
        const float line = ImGui::GetTextLineHeight();
        ImGui::PushID(static_cast<int>(i));
        ImGui::PushStyleColor(ImGuiCol_Header, color::control_hot);
        if (ImGui::Selectable("", position_ == i, 0, {0, 2 * line})) position_ = i, plays_ = false;
        ImGui::PopStyleColor();
        ImGui::PopID();
        describe(fmt::format("interop.call.{}", i + 1), printable(call.arguments));
        if (position_ == i && std::exchange(wants_scroll_, false)) ImGui::SetScrollHereY();
        {
            const FontScope font(fonts().mono);
            draw_text(at, fitted(spelled(call, spells_driver_), width), color::text);
        }
        const FontScope font(fonts().small);
        const std::string time = time_text(call.seconds);
        const std::string result =
            !call.error.empty() ? call.error : (spells_driver_ ? "CUDA_SUCCESS" : "cudaSuccess");
        draw_text(at + ImVec2(width - text_width(time), px(1)), time, color::muted);
        draw_text(at + ImVec2(width - text_width(result), line + px(1)), result,
                  call.error.empty() ? color::good : color::error);
        draw_text(at + ImVec2(0, line + px(1)),
                  fitted(printable(call.arguments), width - text_width(result) - px(10)),
                  color::muted);
    }
    const FontScope font(fonts().small);
    if (frame_.omitted > 0)
        text(fmt::format("{} not listed.", count_of(frame_.omitted, "more call")), color::faint);
    if (source_ == Source::live)
        wrapped("texscope's own calls, for checks, timing and readouts, are not listed.",
                color::faint);
}

void InteropTab::draw_frame(bool is_mapped_now) {
    if (position_ >= frame_.calls.size()) position_.reset();
    ImGui::Dummy({0, px(1)});
    draw_interop_diagram(frame_, position_, is_mapped_now);
    draw_controls();
    if (begin_plain_child("why", {0, ImGui::GetTextLineHeight() * 3 + px(4)})) {
        wrapped(position_ ? step_named(frame_.calls[*position_].name).why
                          : "GL and CUDA take turns at the same memory. Pick a call, or walk "
                            "through the frame, to see why it is needed.",
                position_ ? color::text : color::muted);
    }
    ImGui::EndChild();
    ImGui::Separator();
    if (begin_plain_child("calls", {0, 0})) draw_calls();
    ImGui::EndChild();
}

void InteropTab::draw_recording(WorkbenchModel& model) {
    if (!recording_ && recording_failure_.empty()) {
        try {
            recording_ = trace::read_capture(lesson::unpack_lesson(model_lesson) / model_recording);
            starts_ = trace::interop_frame_starts(*recording_);
        } catch (const Error& error) {
            model.log.error("texscope", recording_failure_ = error.what());
        }
    }
    if (starts_.empty())
        return empty_state(icon::link, "No interop here",
                           "The recording that stands in for it did not open: see the log.");
    if (frame_.calls.empty()) {
        frame_ = trace::interop_frame(*recording_, starts_[frame_number_]);
        plays_ = true;
        walk(1);
    }
    const std::vector<trace::TracedDevice>& devices = recording_->processes.at(0).devices;
    draw_source("interop.recording", fmt::format("{}  Recording", icon::capture), color::recording,
                fmt::format("Frame {} of {}, from a real {}", frame_number_ + 1, starts_.size(),
                            devices.empty() ? "GPU" : devices[0].name),
                "These calls were not made on this machine: they are those of the lesson "
                "half-ping-pong. Help > Doctor says why there is no interop.");
    draw_frame(false);
}

void InteropTab::draw(WorkbenchModel& model, bool is_mapped_now) {
    const Snapshot& snapshot = *model.snapshot;
    turn_to(snapshot.transport == Transport::interop ? Source::live : Source::recording);
    if (source_ == Source::recording) return draw_recording(model);
    // The frame that is being walked stands still.
    if (!position_) frame_ = snapshot.interop;
    if (!is_mapped_now) mapped_since_ = ImGui::GetTime();
    draw_source("interop.live", fmt::format("{}  Live", icon::dot), color::good,
                position_ ? "This frame is held while you walk it."
                          : "The latest frame on " + snapshot.device.name,
                "The handles, results and times are those of this window's own textures.");
    draw_frame(ImGui::GetTime() - mapped_since_ > seconds_to_notice);
}

void InteropTab::draw(const trace::Capture& capture, std::optional<trace::CallIndex> call) {
    turn_to(Source::capture);
    const bool has_grown =
        std::exchange(calls_indexed_, capture.calls.size()) != capture.calls.size();
    if (has_grown) starts_ = trace::interop_frame_starts(capture);
    if (starts_.empty())
        return empty_state(
            icon::link, "No frame of interop",
            std::ranges::count(capture.resources, ResourceKind::imported_memory, &Resource::kind) >
                    0
                ? "This tab is about GL. Imported memory and its waits are in the timeline."
                : "This program never mapped a GL texture or buffer.");
    const std::size_t number =
        std::max<std::size_t>(
            std::upper_bound(starts_.begin(), starts_.end(), call.value_or(0)) - starts_.begin(),
            1) -
        1;
    if (std::exchange(frame_number_, number) != number || has_grown || frame_.calls.empty())
        frame_ = trace::interop_frame(capture, starts_[number]);
    // The walk follows the timeline, for as long as the selected call is one of the frame's.
    if (std::exchange(followed_call_, call) != call && call >= starts_[number]) {
        const auto earlier = std::count_if(frame_.calls.begin(), frame_.calls.end(),
                                           [](const InteropCall& one) { return one.is_earlier; });
        position_ = earlier + *call - starts_[number];
        wants_scroll_ = true;
    }
    draw_source("interop.capture", fmt::format("{}  Recording", icon::capture), color::recording,
                fmt::format("Frame {} of {}, from call {}", with_commas(number + 1),
                            with_commas(starts_.size()), with_commas(starts_[number] + 1)),
                "The frame that holds the selected call");
    draw_frame(false);
}

Json InteropTab::state() const {
    constexpr const char* sources[] = {"none", "live", "recording", "capture"};
    Json json{{"source", sources[static_cast<int>(source_)]},
              {"position", position_ ? Json(*position_ + 1) : Json()},
              {"textures", Json::array()},
              {"calls", Json::array()}};
    for (const InteropTexture& one : frame_.textures) {
        json["textures"].push_back({{"label", one.label},
                                    {"role", one.role},
                                    {"gl", one.gl_name},
                                    {"resource", one.resource},
                                    {"array", one.array},
                                    {"texture", one.texture},
                                    {"surface", one.surface}});
    }
    for (const InteropCall& call : frame_.calls) {
        json["calls"].push_back({{"name", spelled(call, spells_driver_)},
                                 {"arguments", call.arguments},
                                 {"error", call.error},
                                 {"seconds", call.seconds},
                                 {"earlier", call.is_earlier}});
    }
    return json;
}

}  // namespace texscope::ui
