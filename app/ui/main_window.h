// Lays the panels out, with splitters between them.
#pragma once

#include "ui/file_dialog.h"
#include "ui/log_panel.h"
#include "ui/source_panel.h"
#include "ui/views.h"

namespace texscope::ui {

class MainWindow {
  public:
    void draw(Model& model, Engine& engine);

    const Views& views() const { return views_; }
    const SourcePanel& source() const { return source_; }

  private:
    void draw_inspector(Model& model);

    Views views_;
    LogPanel log_;
    SourcePanel source_;
    FileDialog files_;
};

}  // namespace texscope::ui
