#include "ui/capture/keys.h"

namespace texscope::ui {
namespace {

void to_end(CaptureModel& model, bool last) {
    const std::vector<trace::CallIndex>& calls = model.rows.calls();
    if (!calls.empty()) model.go_to_call(last ? calls.back() : calls.front());
}

void to_problem(CaptureModel& model, int direction) {
    model.move(direction, [&](trace::CallIndex call) {
        return problem_at(model.recording, call).has_value();
    });
}

void to_slice(CaptureModel& model, int direction) {
    const u64 shown = model.subject.selection.slice;
    if (direction > 0 || shown > 0) model.selection.slice = shown + direction;
}

using M = CaptureModel;
constexpr Shortcut<M> shortcuts[] = {
    {GLFW_KEY_UP,
     0,
     {"Up, Down", "The call before or after, unless a texel is pinned"},
     [](M& m) { m.move(-1); },
     true},
    {GLFW_KEY_DOWN, 0, {}, [](M& m) { m.move(1); }, true},
    {GLFW_KEY_COMMA, 0, {", and .", "The call before or after"}, [](M& m) { m.move(-1); }, true},
    {GLFW_KEY_PERIOD, 0, {}, [](M& m) { m.move(1); }, true},
    {GLFW_KEY_PAGE_UP,
     0,
     {"PgUp, PgDn", "The launch before or after"},
     [](M& m) { m.move_to_launch(-1); },
     true},
    {GLFW_KEY_PAGE_DOWN, 0, {}, [](M& m) { m.move_to_launch(1); }, true},
    {GLFW_KEY_HOME, 0, {"Home, End", "The first or last call"}, [](M& m) { to_end(m, false); }},
    {GLFW_KEY_END, 0, {}, [](M& m) { to_end(m, true); }},
    {GLFW_KEY_E,
     0,
     {"E, Shift+E", "The next or previous failure or finding"},
     [](M& m) { to_problem(m, 1); },
     true},
    {GLFW_KEY_E, GLFW_MOD_SHIFT, {}, [](M& m) { to_problem(m, -1); }, true},
    {GLFW_KEY_Z,
     0,
     {"Z, Shift+Z", "The next or previous slice, layer or face"},
     [](M& m) { to_slice(m, 1); },
     true},
    {GLFW_KEY_Z, GLFW_MOD_SHIFT, {}, [](M& m) { to_slice(m, -1); }, true},
    {GLFW_KEY_F,
     GLFW_MOD_CONTROL,
     {"Ctrl+F", "Search the calls"},
     [](M& m) { m.search_focus.set(); }},
    {GLFW_KEY_SPACE,
     0,
     {"Space", "Follow the running program, or stop following"},
     [](M& m) { m.follows = !m.follows && m.recording.is_live(); }},
};

}  // namespace

void handle_capture_key(CaptureModel& model, KeyPress press, bool typing) {
    const bool moves_pin =
        model.view.pin && (press.key == GLFW_KEY_UP || press.key == GLFW_KEY_DOWN);
    // Refresh now, as a second key in this frame needs the new rows.
    if (!moves_pin && !typing && run_shortcut<M>(shortcuts, model, press, typing))
        return model.refresh();
    if (model.inspection->is_ready()) handle_common_key(model, press, typing);
}

std::vector<KeyHelp> capture_key_help() { return help_of<M>(shortcuts); }

}  // namespace texscope::ui
