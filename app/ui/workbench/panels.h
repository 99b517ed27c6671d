// The workbench's panels that keep no state of their own. Each draws into the current ImGui window.
#pragma once

#include "ui/viewer/panels.h"
#include "ui/workbench/workbench_model.h"

namespace texscope::ui {

void draw_top_bar(WorkbenchModel& model);
void draw_history_tab(WorkbenchModel& model);

// The sidebar's sections.
void draw_device_section(WorkbenchModel& model);
void draw_texture_section(WorkbenchModel& model);
void draw_sampler_section(WorkbenchModel& model);
void draw_kernel_section(WorkbenchModel& model);
void draw_parameter_sections(WorkbenchModel& model);
void draw_launch_section(WorkbenchModel& model);
void draw_checks_section(WorkbenchModel& model);

}  // namespace texscope::ui
