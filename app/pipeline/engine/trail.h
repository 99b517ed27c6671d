// Steps a pipeline while it follows the pinned texel.
#pragma once

#include "pipeline/inspect/inspection.h"
#include "pipeline/pipeline.h"

namespace texscope {

class Trail {
  public:
    static constexpr std::size_t length = 512;

    /// `steps` may be 0. Returns false after a fault.
    bool step(Pipeline& pipeline, int steps, const Mouse& mouse, const InspectionRequest& request);
    const std::vector<TrailPoint>& points() const { return points_; }
    /// Call before the pipeline's device changes.
    void release_device() { buffer_.reset(); }

  private:
    bool step_pinned(Pipeline& pipeline, int steps, const Mouse& mouse);

    std::string key_;
    Shape shape_;
    std::optional<Point> pin_;
    std::vector<TrailPoint> points_;
    std::unique_ptr<Buffer> buffer_;
};

}  // namespace texscope
