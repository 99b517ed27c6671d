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
void draw_pass_section(WorkbenchModel& model);
void draw_resources_section(WorkbenchModel& model);
void draw_kernel_section(WorkbenchModel& model);
void draw_parameter_sections(WorkbenchModel& model);
void draw_launch_section(WorkbenchModel& model);
void draw_checks_section(WorkbenchModel& model);

/// A form's row for a texture's kind. Returns whether the choice has changed.
bool kind_picker(const std::string& name, std::optional<Geometry>& chosen, Geometry in_effect);
/// Rows for the filter, the address modes and the coordinates of one parameter's own sampler.
void draw_own_sampler(const std::string& name, Sampler& sampler);

}  // namespace texscope::ui
