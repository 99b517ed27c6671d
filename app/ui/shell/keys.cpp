#include "ui/shell/keys.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace texscope::ui {
namespace {

constexpr int control = GLFW_MOD_CONTROL;

void nudge(Model& model, int across, int down) {
    const Side side = model.view.leading_side();
    const Size size = model.snapshot->inspection.sides[side].shape.size;
    if (!model.view.pin || size.area() == 0) return;
    Point& pin = *model.view.pin;
    pin = {std::clamp(pin.x + across, 0, size.width - 1),
           std::clamp(pin.y + (model.view.camera.flip_y ? -down : down), 0, size.height - 1)};
    const Region& visible = model.visible[side];
    if (Region{{visible.origin.x + 1, visible.origin.y + 1},
               {visible.size.width - 2, visible.size.height - 2}}
            .contains(pin) ||
        model.view.fit)
        return;
    model.view.camera.x = pin.x + 0.5;
    model.view.camera.y = pin.y + 0.5;
}

constexpr Shortcut shortcuts[] = {
    {GLFW_KEY_SPACE, 0, "Space", "Run or pause", [](Model& m) { m.set_running(!m.view.running); },
     true},
    {GLFW_KEY_PERIOD, 0, ".", "One step", [](Model& m) { m.step(); }, true},
    {GLFW_KEY_S, 0, "S", "Swap the textures' roles", [](Model& m) { m.swap(); }, true},
    {GLFW_KEY_R, 0, "R", "Reset", [](Model& m) { m.commands.emplace_back(command::Reset{}); },
     true},
    {GLFW_KEY_F5, 0, "F5", "Compile again",
     [](Model& m) { m.commands.emplace_back(command::Recompile{}); }, true},
    {GLFW_KEY_F, 0, "F", "Fit to the panes", [](Model& m) { m.view.fit = true; }},
    {GLFW_KEY_0, control, "Ctrl+0", "Actual size", [](Model& m) { m.zoom_to(1); }},
    {GLFW_KEY_N, 0, "N", "Fit the black and white points",
     [](Model& m) { m.wants_range_fit = true; }},
    {GLFW_KEY_G, control, "Ctrl+G", "Go to a texel",
     [](Model& m) { m.dialog = Dialog::go_to_texel; }},
    {GLFW_KEY_LEFT, 0, "Arrows", "Move the pin", [](Model& m) { nudge(m, -1, 0); }},
    {GLFW_KEY_RIGHT, 0, "", "", [](Model& m) { nudge(m, 1, 0); }},
    {GLFW_KEY_UP, 0, "", "", [](Model& m) { nudge(m, 0, -1); }},
    {GLFW_KEY_DOWN, 0, "", "", [](Model& m) { nudge(m, 0, 1); }},
    {GLFW_KEY_ESCAPE, 0, "Esc", "Remove the pin and the probe",
     [](Model& m) { m.view.pin.reset(), m.view.probe.reset(); }},
    {GLFW_KEY_O, control, "Ctrl+O", "Open an image, kernel, workspace or capture",
     [](Model& m) { m.ask_to_open(); }},
    {GLFW_KEY_S, control, "Ctrl+S", "Save the source if it is edited, else the workspace",
     [](Model& m) {
         m.settings.kernel.edited_text ? m.save_source(SourceSave::in_place)
                                       : m.save_workspace_as(false);
     },
     true},
    {GLFW_KEY_S, control | GLFW_MOD_SHIFT, "Ctrl+Shift+S", "Save the workspace",
     [](Model& m) { m.save_workspace_as(false); }, true},
    {GLFW_KEY_E, control, "Ctrl+E", "Save the texture on the right",
     [](Model& m) { m.ask_to_save_texture(right); }},
    {GLFW_KEY_F2, 0, "F2", "Switch between a capture and the workbench",
     [](Model& m) { m.wants_other_mode = true; }},
    {GLFW_KEY_F1, 0, "F1", "This list", [](Model& m) { m.dialog = Dialog::keys; }},
    {GLFW_KEY_Q, control, "Ctrl+Q", "Quit", [](Model& m) { m.wants_quit = true; }},
};

}  // namespace

std::span<const Shortcut> all_shortcuts() { return shortcuts; }

void handle_key(Model& model, KeyPress press, bool typing) {
    const int modifiers = press.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT);
    const bool repeats =
        press.key == GLFW_KEY_PERIOD || (press.key >= GLFW_KEY_RIGHT && press.key <= GLFW_KEY_UP);
    const bool is_text_key = (modifiers & control) == 0 && press.key < GLFW_KEY_F1;
    if ((typing && is_text_key) || (press.repeated && !repeats)) return;
    for (const Shortcut& shortcut : shortcuts) {
        if (shortcut.key == press.key && shortcut.modifiers == modifiers &&
            shortcut.applies_to(model))
            shortcut.action(model);
    }
}

}  // namespace texscope::ui
