// What the debugger's panels read and edit.
#pragma once

#include "debug/stepping.h"
#include "ui/debug/debug_texels.h"
#include "ui/debug/debug_worker.h"
#include "ui/shell/model.h"

namespace texscope::ui {

class DebugModel final : public Model {
  public:
    DebugModel(DebugStart asked, Shell& window, Log& messages, Preferences& shared,
               std::function<void()> on_news);

    DebugStart start;
    DebugTexels texels;
    /// Null until it has been run.
    std::shared_ptr<const debug::ThreadTrace> trace;
    /// A second thread to compare with, its step at this place, and where the two part.
    std::shared_ptr<const debug::ThreadTrace> other;
    std::optional<u32> other_step, parting;
    std::optional<debug::Survey> survey;
    std::shared_ptr<const debug::VariablePicture> picture;
    /// The latest that was asked for; nothing while the pane shows the result.
    std::optional<debug::PictureRequest> wanted_picture;
    std::optional<u32> finding_step, non_finite_step;
    /// Why the last thing that was asked could not be done.
    std::string failure;
    std::vector<SourceLine> breakpoints;
    /// The line that F9 and Ctrl+F10 act on.
    SourceLine chosen_line;

    u32 step() const { return step_; }
    /// The innermost call first.
    const std::vector<debug::StackEntry>& stack() const { return stack_; }
    const debug::StackEntry& shown_call() const { return stack_[shown_call_]; }
    /// Changes with the thread, the step and the shown call.
    u64 revision() const { return revision_; }
    debug::Values values() const { return {*trace, trace->steps[step_].time}; }
    /// Those of the step's own line.
    std::span<const debug::ImageAccess> accesses() const;
    const DebugWorker& worker() const { return worker_; }

    // These do nothing without a trace.
    void go_to_step(std::optional<u32> step);
    void move(debug::Move how, debug::Direction direction);
    void run_to(const SourceLine& line);
    void toggle_breakpoint(const SourceLine& line);
    void show_call(std::size_t index);
    /// Turns the left pane and the Sampler tab to it.
    void show_fetch(const debug::ImageAccess& fetch);
    void show_picture(std::optional<debug::PictureRequest> request);
    void forget_other();

    /// Takes in the worker's answers, and brings the panes up to date.
    void follow();
    InspectionRequest request() const;
    void show_line(const SourceLine& /*where*/) override {}
    void save_texture(const std::string& key, const std::string& path) override;
    std::vector<PinAction> pin_actions(Side side) override;

  private:
    /// The thread at a place of the right pane's picture.
    void ask_for_thread(DebugWorker::Kind kind, const TexelPlace& place);
    void take_thread(DebugWorker::Kind kind, std::shared_ptr<const debug::ThreadTrace> thread);
    void show_storage(Side side, std::optional<std::size_t> storage);
    void show_result();

    u32 step_ = 0;
    std::vector<debug::StackEntry> stack_;
    std::size_t shown_call_ = 0;
    u64 revision_ = 0;
    std::array<bool, 2> wants_range_{};
    /// Its answers refer to all of the above.
    DebugWorker worker_;
};

}  // namespace texscope::ui
