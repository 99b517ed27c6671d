// The pinned texel in each of a resource's snapshots, read in the background.
#pragma once

#include <future>
#include <unordered_map>

#include "ui/capture/capture_model.h"

namespace texscope::ui {

struct TrackPoint {
    trace::CallIndex call;
    bool after;  // as TexelSnapshot::after
    bool is_read = false;
    std::optional<Words> stored;  // nothing if the snapshot is missing or damaged
};

class TexelTrack {
  public:
    /// Call in each frame in which it is shown. The snapshots nearest to the selected call are read
    /// first.
    void update(const CaptureModel& model);

    /// Empty unless a texel of the picture is pinned.
    const std::vector<TrackPoint>& points() const { return points_; }
    /// Null if there are no points.
    const Format* format() const { return basis_ ? basis_->layout.shape().format : nullptr; }
    bool is_reading() const { return batch_.valid(); }

  private:
    struct Basis {
        ResourceIndex resource;
        int level;
        u64 slice;
        trace::PictureLayout layout;
        Point texel;
        bool operator==(const Basis&) const = default;
    };
    using Values = std::unordered_map<std::string, std::optional<Words>>;  // by hash

    void read_next(const CaptureModel& model, std::vector<const trace::TexelSnapshot*> unread);

    std::optional<Basis> basis_;
    std::size_t snapshots_seen_ = 0;
    Values values_;
    std::vector<TrackPoint> points_;
    std::future<Values> batch_;
    std::optional<Basis> batch_basis_;
};

}  // namespace texscope::ui
