// All formats as a grid.
#pragma once

#include <functional>

#include "core/image/format.h"

namespace texscope::ui {

/// `automatic` labels an entry for none; without it there is no such entry.
void format_picker(const std::string& name, const Format* chosen, const Format* in_effect,
                   std::string_view automatic, const std::function<void(const Format*)>& choose);

}  // namespace texscope::ui
