// The engine's own thread. Only the engine's own files include this.
#pragma once

#include "pipeline/engine/background_compiler.h"
#include "pipeline/engine/engine.h"
#include "pipeline/engine/trail.h"

namespace texscope {

class Engine::Worker {
  public:
    Worker(Engine& engine, Log& log, std::function<void()> on_news);

    /// Until the engine is stopped.
    void run();

  private:
    using Clock = std::chrono::steady_clock;

    /// Returns false when it is time to stop.
    bool wait_for_work();
    void tend_compiler();
    void carry_out_commands();
    void make_frame();
    void checkpoint_if_due();
    void publish();

    /// Runs `work`, and logs a failure and keeps it for the next snapshot.
    void attempt(const std::function<void()>& work);
    /// Keeps the window from drawing the textures until the next publish.
    void take_textures();
    bool awaits_kernel() const;
    int steps_due() const;

    void carry_out(const command::Configure& configure);
    void carry_out(const command::Run& run);
    void carry_out(const command::Step& step);
    void carry_out(const command::Swap& swap);
    void carry_out(const command::Reset& reset);
    void carry_out(const command::Recompile& recompile);
    void carry_out(const command::CompareWithCpu& compare);
    void carry_out(const command::Save& save);
    void carry_out(const command::Recover& recover);
    void carry_out(const command::CopyLaunch& copy);

    Engine& engine_;
    Log& log_;
    std::function<void()> on_news_;
    GlFacts gl_ = current_gl_facts();
    Pipeline pipeline_;
    Inspector inspector_;
    Trail trail_;
    Presenter presenter_;
    BackgroundCompiler compiler_;
    std::unique_lock<std::timed_mutex> textures_lock_;

    std::deque<Command> commands_;
    InspectionRequest request_;
    Mouse mouse_;
    u64 frames_shown_ = 0;
    Snapshot state_;  // the fields that the pipeline does not hold
    u64 steps_asked_ = 0;
    bool changed_ = true;

    bool wants_redo_ = false;
    bool cancels_compile_ = false;
    bool had_error_ = false;
    bool settings_refused_ = false;
    Clock::time_point last_frame_;
    Clock::time_point next_file_check_;
    Clock::time_point next_checkpoint_;
    u64 checkpointed_revisions_ = 0;
};

}  // namespace texscope
