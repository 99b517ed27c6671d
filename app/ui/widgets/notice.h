// A failure, shown over the window for some seconds. In the log alone it would be easy to miss.
#pragma once

#include "core/log.h"

namespace texscope::ui {

class Notice {
  public:
    /// `entries` are all of the log's, after a change.
    void follow(const std::vector<LogEntry>& entries);
    /// A click takes it away.
    void draw();

  private:
    LogEntry shown_;
    double until_ = 0;
};

}  // namespace texscope::ui
