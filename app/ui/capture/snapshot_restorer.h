// Replays launches on the CPU, on another thread, to show snapshots that were thinned out.
#pragma once

#include <future>
#include <thread>

#include "core/log.h"
#include "trace/capture/capture.h"

namespace texscope::ui {

struct ThinnedSnapshot {
    ResourceIndex resource = 0;
    trace::TexelSnapshot snapshot;
};

/// Of the resources that the call reaches and of `shown`, in the order of their calls.
std::vector<ThinnedSnapshot> thinned_around(const trace::Capture& capture, trace::CallIndex call,
                                            std::optional<ResourceIndex> shown);

class SnapshotRestorer {
  public:
    /// `on_done` is called on the other thread.
    explicit SnapshotRestorer(std::function<void()> on_done) : on_done_(std::move(on_done)) {}

    void start(const std::filesystem::path& capture, std::vector<ThinnedSnapshot> wanted);
    bool is_busy() const { return failures_.valid(); }
    bool has_news() const;
    /// Once it has news: logs what could not be made.
    void finish(Log& log);

  private:
    std::function<void()> on_done_;
    std::future<std::vector<std::string>> failures_;
    std::jthread thread_;
};

}  // namespace texscope::ui
