// Moving through a thread's steps.
#pragma once

#include "debug/values.h"

namespace texscope::debug {

enum class Move { into, over, out, on };
enum class Direction { forwards, backwards };

/// Every move stops at a breakpoint, and at either end.
u32 moved(const ThreadTrace& trace, u32 step, Move move, Direction direction,
          std::span<const SourceLine> breakpoints);

/// The variables that a step's line sets, to be read at ThreadTrace::time_after.
std::vector<Value> set_by(const ThreadTrace& trace, u32 step);

/// The visit of a finding's line that shows it best: one with a stray access or a new NaN, or else
/// the first.
std::optional<u32> step_of_finding(const ThreadTrace& trace, const SourceLine& where);
/// The first that gives a variable a NaN or an infinity.
std::optional<u32> first_non_finite(const ThreadTrace& trace);

/// The last step that two threads share before they go to different lines; nothing if they never
/// do.
std::optional<u32> parting_step(const ThreadTrace& first, const ThreadTrace& second);
/// The other thread's step at the same visit of the same line.
std::optional<u32> matching_step(const ThreadTrace& trace, u32 step, const ThreadTrace& other);

}  // namespace texscope::debug
