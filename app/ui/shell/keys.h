// Keyboard shortcuts: one table both runs them and lists them.
#pragma once

#include <span>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "ui/shell/model.h"

namespace texscope::ui {

/// In GLFW's codes, with letters as the keyboard's layout has them.
struct KeyPress {
    int key;
    int modifiers;
    bool repeated;
};

/// Keys, and what they do.
using KeyHelp = std::pair<std::string_view, std::string_view>;

template <class Target>
struct Shortcut {
    int key;
    int modifiers;
    KeyHelp help;  // empty for one that is listed with another
    void (*action)(Target&);
    bool repeats = false;  // while it is held
};

/// Returns whether the table has the key. While `typing`, only keys that no text field uses count.
template <class Target>
bool run_shortcut(std::span<const Shortcut<Target>> table, Target& target, KeyPress press,
                  bool typing) {
    const int modifiers = press.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT);
    if (typing && (modifiers & GLFW_MOD_CONTROL) == 0 && press.key < GLFW_KEY_F1) return false;
    for (const Shortcut<Target>& shortcut : table) {
        if (shortcut.key != press.key || shortcut.modifiers != modifiers) continue;
        if (!press.repeated || shortcut.repeats) shortcut.action(target);
        return true;
    }
    return false;
}

template <class Target>
std::vector<KeyHelp> help_of(std::span<const Shortcut<Target>> table) {
    std::vector<KeyHelp> help;
    for (const Shortcut<Target>& shortcut : table) {
        if (!shortcut.help.first.empty()) help.push_back(shortcut.help);
    }
    return help;
}

/// The shortcuts that both modes have.
void handle_common_key(Model& model, KeyPress press, bool typing);
std::vector<KeyHelp> common_key_help();

}  // namespace texscope::ui
