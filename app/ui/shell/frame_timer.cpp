#include "ui/shell/frame_timer.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

namespace texscope::ui {

void FrameTimer::count(const Activity& activity) {
    const bool is_new = std::exchange(last_step_frame_, activity.frames) != activity.frames;
    if (is_new || activity.is_idle)
        times_.push_back(
            std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
                .count());
}

std::string FrameTimer::json() const {
    std::vector<double> gaps(times_.size());
    std::adjacent_difference(times_.begin(), times_.end(), gaps.begin());
    std::sort(gaps.begin() + 1, gaps.end());
    return fmt::format(R"({{"frames": {}, "first_frame_at": {:.6f}, "median_frame_ms": {:.4f}}})",
                       times_.size(), times_.front(), gaps[(gaps.size() + 1) / 2] * 1000);
}

}  // namespace texscope::ui
