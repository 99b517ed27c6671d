// A Pipeline on a thread of its own, with its own GL context. The window sends it commands and
// reads its snapshots, so no kernel and no compile can make the controls slow.
#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <thread>
#include <variant>

#include <future>
#include "pipeline/engine/snapshot.h"
#include "pipeline/inspect/presenter.h"

namespace texscope {

namespace command {

struct Configure {
    Settings settings;
};
struct Run {
    bool running;
    /// As in Reset: skipped if the settings sent just before were refused.
    bool only_if_configured = false;
};
struct Step {
    u64 count;
};
struct Swap {
    std::string first = input_key;
    std::string second = output_key;
};
struct Reset {
    /// Skipped if the settings sent just before were refused, so that a bad file costs no texels.
    bool only_if_configured = false;
};
struct Recompile {};
struct CompareWithCpu {};
struct Save {
    std::string texture;
    std::filesystem::path path;
};
/// Takes up the texels of the process that `finding` ended.
struct Recover {
    Finding finding;
};

/// As Pipeline::copy_launch. With `from_start`, it resets and steps until that finding appears.
struct CopyLaunch {
    std::string texture;
    std::optional<std::size_t> pass;
    std::optional<Finding> from_start;
    std::shared_ptr<std::promise<LaunchCopy>> answer;
};

}  // namespace command

using Command = std::variant<command::Configure, command::Run, command::Step, command::Swap,
                             command::Reset, command::Recompile, command::CompareWithCpu,
                             command::Save, command::Recover, command::CopyLaunch>;

/// Only the thread that constructs an Engine may call it.
class Engine {
  public:
    /// `context` shares textures with the caller's and is current nowhere. `on_news` is called on
    /// the engine's thread after each snapshot.
    Engine(GlContext& context, Log& log, std::function<void()> on_news);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Returns what Snapshot::commands_done will be once it is carried out. Commands keep their
    /// order, and those that need a kernel wait for its compile.
    u64 send(Command command);
    void inspect(const InspectionRequest& request, const Mouse& mouse);
    /// Bypasses the queue, whose commands may be waiting for the compile that this cancels.
    void cancel_compile();
    /// While running, the engine makes one frame for each that is shown.
    void frame_shown(const Snapshot& shown);
    std::shared_ptr<const Snapshot> snapshot() const;

    /// Calls `draw` with the textures, unless the engine has them mapped or is changing them, and
    /// returns whether it did. `draw` must finish any GL work that reads them.
    bool borrow_textures(const std::function<void(const std::array<Presented, 2>&)>& draw);

    /// Asks the thread to end, and returns whether it has within `patience`.
    bool stop(std::chrono::milliseconds patience);

  private:
    class Worker;

    struct Inbox {
        std::deque<Command> commands;
        InspectionRequest request;
        Mouse mouse;
        u64 frames_shown = 0;
        bool has_news = false;
        bool cancels_compile = false;
        bool stopping = false;
    };

    void notify();

    mutable std::mutex mutex_;
    std::condition_variable changed_;
    Inbox inbox_;
    std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();
    u64 commands_sent_ = 0;
    bool stopped_ = false;

    std::timed_mutex textures_mutex_;
    std::array<Presented, 2> presented_;
    std::thread thread_;
};

}  // namespace texscope
