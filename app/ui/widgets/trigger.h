// A request that waits until ImGui draws the item, such as scrolling to it or focusing it.
#pragma once

#include <utility>

namespace texscope::ui {

class Trigger {
  public:
    void set() { is_set_ = true; }
    void clear() { is_set_ = false; }
    /// True once after each set.
    bool take() { return std::exchange(is_set_, false); }

  private:
    bool is_set_ = false;
};

}  // namespace texscope::ui
