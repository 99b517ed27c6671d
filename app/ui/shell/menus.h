// The left end of the top bar.
#pragma once

#include "ui/shell/model.h"

namespace texscope::ui {

/// A mode's own items. Either may be null.
struct MenuItems {
    std::function<void()> file;
    std::function<void()> view;
};

/// The logo, and the File, View, Lessons and Help menus.
void draw_menus(Model& model, const MenuItems& own);

/// Returns whether it was picked.
bool menu_item(const std::string& label, const char* keys = nullptr,
               const std::string& why_disabled = {}, bool checked = false);

}  // namespace texscope::ui
