// The textures and memory that a captured launch reads or writes.
#pragma once

#include "model/launch.h"
#include "trace/texels/layout_guess.h"
#include "trace/texels/moments.h"

namespace texscope {

/// Texels that the launch can reach.
struct Operand {
    /// Its resource index refers to the capture.
    Reference reference;
    ResourceKind kind = ResourceKind::memory;
    ResourceIndex texels;
    std::optional<ResourceIndex> object;
    bool is_const = false;
    bool is_argument = true;  // otherwise the kernel has its handle from elsewhere
    bool changed = false;
    /// As the kernel sees them, which a view decides.
    trace::PictureLayout layout;
    int level = 0;
    u64 first_slice = 0;
    /// From that level and slice on.
    Shape shape;
    trace::Moment moment;
};

/// In the order of the arguments, followed by what else the launch changed.
std::vector<Operand> find_operands(const trace::Capture& capture, trace::CallIndex call,
                                   const trace::LayoutCorrections& corrections);

}  // namespace texscope
