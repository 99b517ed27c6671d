// The evidence in a capture about the 2D layout of linear memory, which layout_guess.h evaluates.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

struct SizeClue {
    u64 width = 0;
    u64 height = 0;  // 0 if it follows from the memory's size
    std::string from;
    /// Whether the size comes from named arguments; it is then trusted even if the memory is
    /// larger.
    bool is_named = false;
    /// A grid overshoots the picture by less than one block in each direction.
    u64 slack_x = 1;
    u64 slack_y = 1;
    /// The texel layout of the array that the size came from, if any.
    std::optional<TexelLayout> texel;
};

struct RowClue {
    u64 pitch = 0;
    u64 row_bytes = 0;
    std::string from;
};

struct LayoutClues {
    std::optional<MemoryView> view;
    std::string view_from;
    /// What a kernel's pointer points at; a scalar may be one channel of several.
    std::optional<TexelLayout> element;
    std::string element_from;
    u64 offset = 0;
    std::optional<RowClue> rows;
    /// Arguments that may be a pitch, in bytes or in elements. Named ones come first.
    std::vector<u64> pitches;
    std::vector<SizeClue> sizes;  // the most trusted first
};

/// From the launch nearest to `call` that is given the memory, and from the rest of its life.
LayoutClues gather_layout_clues(const Capture& capture, ResourceIndex memory, CallIndex call);

}  // namespace texscope::trace
