// The textures and memory that a captured launch reads or writes.
#pragma once

#include "replay/recorded_arguments.h"
#include "trace/texels/layout_guess.h"
#include "trace/texels/moments.h"

namespace texscope {

/// Texels that the launch can reach.
struct Operand {
    RecordedReference reference;
    trace::ResourceIndex texels;
    std::optional<trace::ResourceIndex> object;
    bool is_const = false;
    bool is_argument = true;  // otherwise the kernel has its handle from elsewhere
    bool changed = false;
    trace::PictureLayout layout;
    trace::Moment moment;
};

/// In the order of the arguments, followed by what else the launch changed.
std::vector<Operand> find_operands(const trace::Capture& capture, trace::CallIndex call,
                                   const trace::LayoutCorrections& corrections);

}  // namespace texscope
