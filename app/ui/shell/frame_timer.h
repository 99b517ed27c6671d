// For --time-frames: when each new picture reached the screen.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "ui/shell/mode.h"

namespace texscope::ui {

class FrameTimer {
  public:
    /// Call after each frame that shows all that is ready. While the kernel runs, only a frame with
    /// a new step counts.
    void count(const Activity& activity);
    std::size_t frames() const { return times_.size(); }
    /// Of at least two frames. `first_frame_at` is on the system's monotonic clock.
    std::string json() const;

  private:
    std::vector<double> times_;
    u64 last_step_frame_ = 0;
};

}  // namespace texscope::ui
