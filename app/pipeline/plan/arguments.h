// The numbers that a kernel's parameters get in one step.
#pragma once

#include "pipeline/plan/plan.h"

namespace texscope {

/// The pointer over the picture, in texels.
struct Mouse {
    float x = -1;
    float y = -1;
    bool pressed = false;
    bool operator==(const Mouse&) const = default;
};

/// Time counts steps, not the clock, so that runs can be repeated.
constexpr double steps_per_second = 60;

struct Moment {
    u64 step = 0;
    Mouse mouse;
};

/// For the parameter at `index`, which is a value of any role.
std::vector<double> numbers_for(const Plan& plan, const Signature& signature, std::size_t index,
                                const Moment& moment);

/// The bytes that a pointer sees for each texel: fewer than the format's if it has three channels.
std::size_t pointer_texel_bytes(const Parameter* pointer, const Format& format);
/// The number of elements behind the output's pointer, or else of the output's texels.
u64 element_count(const Plan& plan, const Signature& signature);

}  // namespace texscope
