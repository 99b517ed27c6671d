#include "ui/shell/keys.h"

namespace texscope::ui {
namespace {

void nudge(Model& model, int across, int down) {
    const Side side = model.view.leading_side();
    const Size size = model.inspection->sides[side].shape.size;
    if (!model.view.pin || size.area() == 0) return;
    Point& pin = *model.view.pin;
    pin = {std::clamp(pin.x + across, 0, size.width - 1),
           std::clamp(pin.y + (model.view.camera.flip_y ? -down : down), 0, size.height - 1)};
    const Region& visible = model.panes.visible[side];
    if (Region{{visible.origin.x + 1, visible.origin.y + 1},
               {visible.size.width - 2, visible.size.height - 2}}
            .contains(pin) ||
        model.view.fit)
        return;
    model.view.camera.x = pin.x + 0.5;
    model.view.camera.y = pin.y + 0.5;
}

constexpr Shortcut<Model> common_shortcuts[] = {
    {GLFW_KEY_F, 0, {"F", "Fit to the panes"}, [](Model& m) { m.view.fit = true; }},
    {GLFW_KEY_0, GLFW_MOD_CONTROL, {"Ctrl+0", "Actual size"}, [](Model& m) { m.zoom_to(1); }},
    {GLFW_KEY_N, 0, {"N", "Fit the black and white points"}, [](Model& m) { m.fit_range(); }},
    {GLFW_KEY_G,
     GLFW_MOD_CONTROL,
     {"Ctrl+G", "Go to a texel"},
     [](Model& m) { m.shell.show_dialog(Dialog::go_to_texel); }},
    {GLFW_KEY_LEFT, 0, {"Arrows", "Move the pin"}, [](Model& m) { nudge(m, -1, 0); }, true},
    {GLFW_KEY_RIGHT, 0, {}, [](Model& m) { nudge(m, 1, 0); }, true},
    {GLFW_KEY_UP, 0, {}, [](Model& m) { nudge(m, 0, -1); }, true},
    {GLFW_KEY_DOWN, 0, {}, [](Model& m) { nudge(m, 0, 1); }, true},
    {GLFW_KEY_ESCAPE,
     0,
     {"Esc", "Remove the pin and the probe"},
     [](Model& m) { m.view.pin.reset(), m.view.probe.reset(); }},
    {GLFW_KEY_O,
     GLFW_MOD_CONTROL,
     {"Ctrl+O", "Open an image, kernel, workspace or capture"},
     [](Model& m) { m.ask_to_open(); }},
    {GLFW_KEY_E,
     GLFW_MOD_CONTROL,
     {"Ctrl+E", "Save the texture on the right"},
     [](Model& m) { m.ask_to_save_texture(right); }},
    {GLFW_KEY_F11,
     0,
     {"F11", "Debug the pinned texel"},
     [](Model& m) {
         if (const std::vector<PinAction> actions = m.pin_actions(right); !actions.empty())
             actions[0].run();
     }},
    {GLFW_KEY_F2,
     0,
     {"F2", "Switch between a capture and the workbench"},
     [](Model& m) { m.shell.switch_mode(); }},
    {GLFW_KEY_F1, 0, {"F1", "This list"}, [](Model& m) { m.shell.show_dialog(Dialog::keys); }},
    {GLFW_KEY_Q, GLFW_MOD_CONTROL, {"Ctrl+Q", "Quit"}, [](Model& m) { m.shell.quit(); }},
};

}  // namespace

void handle_common_key(Model& model, KeyPress press, bool typing) {
    run_shortcut<Model>(common_shortcuts, model, press, typing);
}

std::vector<KeyHelp> common_key_help() { return help_of<Model>(common_shortcuts); }

}  // namespace texscope::ui
