#include "ui/workbench/workbench.h"

namespace texscope::ui {
namespace {

constexpr Shortcut<WorkbenchModel> workbench_shortcuts[] = {
    {GLFW_KEY_SPACE,
     0,
     {"Space", "Run or pause"},
     [](WorkbenchModel& m) { m.set_running(!m.view.running); }},
    {GLFW_KEY_PERIOD, 0, {".", "One step"}, [](WorkbenchModel& m) { m.step(); }, true},
    {GLFW_KEY_S,
     0,
     {"S", "Swap the textures' roles"},
     [](WorkbenchModel& m) { m.send(m.swap_command()); }},
    {GLFW_KEY_R, 0, {"R", "Reset"}, [](WorkbenchModel& m) { m.send(command::Reset{}); }},
    {GLFW_KEY_F5,
     0,
     {"F5", "Compile again"},
     [](WorkbenchModel& m) { m.send(command::Recompile{}); }},
    {GLFW_KEY_S,
     GLFW_MOD_CONTROL,
     {"Ctrl+S", "Save the source if it is edited, else the workspace"},
     [](WorkbenchModel& m) {
         m.settings.pass().kernel.edited_text ? m.save_source(SourceSave::in_place)
                                              : m.save_workspace_as(false);
     }},
    {GLFW_KEY_S,
     GLFW_MOD_CONTROL | GLFW_MOD_SHIFT,
     {"Ctrl+Shift+S", "Save the workspace"},
     [](WorkbenchModel& m) { m.save_workspace_as(false); }},
};

}  // namespace

void Workbench::press(KeyPress key, bool typing) {
    if (model_.snapshot->ready &&
        !run_shortcut<WorkbenchModel>(workbench_shortcuts, model_, key, typing))
        handle_common_key(model_, key, typing);
}

std::vector<KeyHelp> Workbench::key_help() const {
    return help_of<WorkbenchModel>(workbench_shortcuts);
}

}  // namespace texscope::ui
