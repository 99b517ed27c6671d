#include "ui/capture/keys.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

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

struct CaptureShortcut {
    int key;
    int modifiers;
    KeyHelp help;  // empty for one that is listed with another
    void (*action)(CaptureModel&);
};

using M = CaptureModel;
constexpr CaptureShortcut shortcuts[] = {
    {GLFW_KEY_UP,
     0,
     {"Up, Down", "The call before or after, unless a texel is pinned"},
     [](M& m) { m.move(-1); }},
    {GLFW_KEY_DOWN, 0, {}, [](M& m) { m.move(1); }},
    {GLFW_KEY_COMMA, 0, {", and .", "The call before or after"}, [](M& m) { m.move(-1); }},
    {GLFW_KEY_PERIOD, 0, {}, [](M& m) { m.move(1); }},
    {GLFW_KEY_PAGE_UP,
     0,
     {"PgUp, PgDn", "The launch before or after"},
     [](M& m) { m.move_to_launch(-1); }},
    {GLFW_KEY_PAGE_DOWN, 0, {}, [](M& m) { m.move_to_launch(1); }},
    {GLFW_KEY_HOME, 0, {"Home, End", "The first or last call"}, [](M& m) { to_end(m, false); }},
    {GLFW_KEY_END, 0, {}, [](M& m) { to_end(m, true); }},
    {GLFW_KEY_E,
     0,
     {"E, Shift+E", "The next or previous failure or finding"},
     [](M& m) { to_problem(m, 1); }},
    {GLFW_KEY_E, GLFW_MOD_SHIFT, {}, [](M& m) { to_problem(m, -1); }},
    {GLFW_KEY_Z,
     0,
     {"Z, Shift+Z", "The next or previous slice, layer or face"},
     [](M& m) { to_slice(m, 1); }},
    {GLFW_KEY_Z, GLFW_MOD_SHIFT, {}, [](M& m) { to_slice(m, -1); }},
    {GLFW_KEY_F,
     GLFW_MOD_CONTROL,
     {"Ctrl+F", "Search the calls"},
     [](M& m) { m.wants_search = true; }},
    {GLFW_KEY_SPACE,
     0,
     {"Space", "Follow the running program, or stop following"},
     [](M& m) { m.follows = !m.follows && m.recording.is_live(); }},
};

}  // namespace

void handle_capture_key(CaptureModel& model, KeyPress press, bool typing) {
    const int modifiers = press.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT);
    const bool moves_pin =
        model.view.pin && (press.key == GLFW_KEY_UP || press.key == GLFW_KEY_DOWN);
    for (const CaptureShortcut& shortcut : shortcuts) {
        if (shortcut.key != press.key || shortcut.modifiers != modifiers || typing || moves_pin)
            continue;
        if (!press.repeated || press.key != GLFW_KEY_SPACE) shortcut.action(model);
        // Another key may follow in this frame.
        return model.refresh();
    }
    if (model.snapshot->ready) handle_key(model, press, typing);
}

std::vector<KeyHelp> capture_key_help() {
    std::vector<KeyHelp> help;
    for (const CaptureShortcut& shortcut : shortcuts) {
        if (!shortcut.help.first.empty()) help.push_back(shortcut.help);
    }
    return help;
}

}  // namespace texscope::ui
