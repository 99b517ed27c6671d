// What the window's modal dialogs share.
#pragma once

#include <functional>
#include <string_view>

namespace texscope::ui {

/// Shows a modal in the middle of the window. `contents` returns whether it stays; Escape closes it
/// too. Returns whether it is still open. Call in every frame until then.
bool modal(const char* id, std::string_view title, float width,
           const std::function<bool()>& contents);

}  // namespace texscope::ui
