// A capture's texels for the panes. Snapshots are read and measured on another thread, one request
// at a time, and the last answer stays on screen meanwhile.
#pragma once

#include <atomic>
#include <future>

#include "core/log.h"
#include "pipeline/inspect/presenter.h"
#include "replay/snapshot_pair.h"

namespace texscope::ui {

/// For the window's thread, with its GL context current.
class SnapshotPanes {
  public:
    /// `on_news` is called on the other thread.
    SnapshotPanes(const std::filesystem::path& capture_folder, std::function<void()> on_news);

    /// Ignored while it is busy: ask again in the next frame.
    void ask(const SnapshotRequest& snapshots, const InspectionRequest& request);
    bool is_busy() const { return work_.valid(); }
    bool has_news() const { return is_busy() && is_done_; }
    /// Takes in an answer if there is one. Throws Error.
    void take_news();
    bool has_answered(const SnapshotRequest& snapshots, const InspectionRequest& request) const {
        return !is_busy() && snapshots_ == snapshots && request_ == request;
    }
    /// How long other snapshots have been loading.
    double seconds_loading() const;

    const std::shared_ptr<const Inspection>& inspection() const { return inspection_; }
    const std::optional<Changes>& changes() const { return changes_; }
    const std::array<Presented, 2>& presented() const { return presenter_.presented(); }
    const DeviceInfo& device() const { return source_.device().info(); }
    /// Throws UsageError if that side has no picture.
    Image download(const std::string& key);

  private:
    std::function<void()> on_news_;
    /// These two belong to the other thread while it works.
    SnapshotPair source_;
    Inspector inspector_;
    Presenter presenter_;
    std::optional<SnapshotRequest> snapshots_;
    InspectionRequest request_;
    std::shared_ptr<const Inspection> inspection_ = std::make_shared<Inspection>();
    std::optional<Changes> changes_;
    std::optional<std::chrono::steady_clock::time_point> load_start_;
    std::atomic<bool> is_done_ = false;
    std::future<void> work_;
};

}  // namespace texscope::ui
