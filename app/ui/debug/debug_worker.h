// A Debugger on a thread of its own.
#pragma once

#include <condition_variable>
#include <thread>

#include "ui/debug/debug_start.h"

namespace texscope::ui {

class DebugWorker {
  public:
    /// The most urgent first. A job interrupts one that is less urgent, which starts again later,
    /// and replaces one of its own kind.
    enum Kind : std::size_t { thread, other_thread, picture, survey, kinds };
    /// Runs on the window's thread.
    using Answer = std::function<void()>;
    using Job = std::function<Answer(debug::Debugger&, const std::stop_token&)>;

    /// `on_news` is called on the other thread.
    DebugWorker(std::function<LaunchCopy(const std::stop_token&)> copy_launch,
                std::function<void()> on_news);
    DebugWorker(const DebugWorker&) = delete;
    DebugWorker& operator=(const DebugWorker&) = delete;
    /// Does not wait for a kernel.
    ~DebugWorker();

    void ask(Kind kind, Job job);
    bool is_working_on(Kind kind) const;
    bool is_busy() const;
    bool has_news() const;
    /// Runs the answers. Returns the messages of the jobs that failed.
    std::vector<std::string> take_news();
    /// Whether a thread that nobody waits for is still in a kernel, so that the program must not
    /// destroy its statics.
    static bool has_strays();

  private:
    struct Shared {
        std::mutex mutex;
        std::condition_variable changed;
        std::function<void()> on_news;
        std::array<Job, kinds> jobs;
        Kind running = kinds;
        std::stop_source job_stop, stop;
        std::vector<Answer> answers;
        std::vector<std::string> failures;
    };

    static void work(Shared& shared,
                     const std::function<LaunchCopy(const std::stop_token&)>& copy_launch);

    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
    std::thread thread_;
};

}  // namespace texscope::ui
