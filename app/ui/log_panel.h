// The findings that hold now, and below them the messages so far.
#pragma once

#include "ui/model.h"

namespace texscope::ui {

class LogPanel {
  public:
    void draw(Model& model);

  private:
    void draw_header(Model& model);
    void draw_messages(const Log& log);

    std::vector<LogEntry> entries_;
    u64 revision_ = 0;
    float findings_height_ = 0;
};

}  // namespace texscope::ui
