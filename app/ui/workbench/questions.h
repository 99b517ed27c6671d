// What the workbench asks when a workspace or a captured launch cannot simply run.
#pragma once

#include "ui/workbench/workbench_model.h"

namespace texscope::ui {

class Questions {
  public:
    void draw(WorkbenchModel& model);

  private:
    /// The last kernel that the user has said yes or no to.
    std::shared_ptr<const Program> answered_;
};

}  // namespace texscope::ui
