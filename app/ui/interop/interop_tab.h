// The Interop tab: a frame's real calls, to be walked one by one beside the diagram.
#pragma once

#include "core/json.h"
#include "trace/capture/interop_frames.h"
#include "ui/widgets/imgui_compat.h"
#include "ui/workbench/workbench_model.h"

namespace texscope::ui {

class InteropTab {
  public:
    /// The workbench's own frame, or without interop the built-in recording. `is_mapped_now` says
    /// that the engine has the textures at this moment.
    void draw(WorkbenchModel& model, bool is_mapped_now);
    /// The frame of a capture that holds the call.
    void draw(const trace::Capture& capture, std::optional<trace::CallIndex> call);

    /// While it walks by itself, the window must draw without input.
    bool is_playing() const { return plays_ && last_drawn_ + 1 >= ImGui::GetFrameCount(); }
    Json state() const;

  private:
    enum class Source { none, live, recording, capture };

    void turn_to(Source source);
    void draw_recording(WorkbenchModel& model);
    /// Everything below the line that names the source.
    void draw_frame(bool is_mapped_now);
    void draw_controls();
    void draw_calls();
    void walk(int direction);

    Source source_ = Source::none;
    InteropFrame frame_;
    /// Without a selected call, the diagram shows the current state.
    std::optional<std::size_t> position_;
    bool plays_ = false;
    bool spells_driver_ = false;
    bool wants_scroll_ = false;
    double last_move_ = 0;
    double mapped_since_ = 0;
    int last_drawn_ = -2;

    std::optional<trace::Capture> recording_;
    std::string recording_failure_;
    std::vector<trace::CallIndex> starts_;
    std::size_t calls_indexed_ = 0;
    std::optional<trace::CallIndex> followed_call_;
    std::size_t frame_number_ = 0;
};

}  // namespace texscope::ui
