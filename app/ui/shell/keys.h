// The keyboard shortcuts: one table both runs them and lists them.
#pragma once

#include <span>

#include "ui/shell/model.h"

namespace texscope::ui {

/// In GLFW's codes, with letters as the keyboard's layout has them.
struct KeyPress {
    int key;
    int modifiers;
    bool repeated;
};

struct Shortcut {
    int key;
    int modifiers;
    std::string_view label;  // empty for one that is listed with another
    std::string_view meaning;
    void (*action)(Model&);
    bool needs_workbench = false;

    bool applies_to(const Model& model) const { return !needs_workbench || !model.shows_capture; }
};

std::span<const Shortcut> all_shortcuts();
/// While `typing`, only keys that no text field uses have an effect.
void handle_key(Model& model, KeyPress press, bool typing);

}  // namespace texscope::ui
