// Who owns each texture, and the chain of handles from GL to the kernel.
#pragma once

#include <optional>

#include "core/interop_frame.h"

namespace texscope::ui {

/// As it is after the call at `position`; without one, as it is now, with `is_mapped_now`.
void draw_interop_diagram(const InteropFrame& frame, std::optional<std::size_t> position,
                          bool is_mapped_now);

}  // namespace texscope::ui
