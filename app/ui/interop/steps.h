// What each call of an interop frame is for, and how the two APIs spell it.
#pragma once

#include "core/interop_frame.h"

namespace texscope::ui {

/// The parts of the diagram.
enum class Link { none, owner, resource, array, texture, surface, kernel };

struct InteropStep {
    std::string_view runtime;
    std::string_view driver;
    Link link;
    std::string_view why;
};

/// For a call that it does not know, both spellings are empty.
const InteropStep& step_named(std::string_view name);

/// Whether CUDA owns the texture once the call at `position` has been made.
bool is_mapped_after(const InteropFrame& frame, std::size_t position,
                     const InteropTexture& texture);
/// Whether a later call is the one that gives this link.
bool is_still_to_come(const InteropFrame& frame, std::size_t position,
                      const InteropTexture& texture, Link link);

}  // namespace texscope::ui
