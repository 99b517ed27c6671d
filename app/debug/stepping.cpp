#include "debug/stepping.h"

#include <filesystem>

namespace texscope::debug {
namespace {

/// A search that reads variables gives up after so many steps, to stay within a blink.
constexpr u32 most_steps_searched = 20'000;

bool makes_non_finite(const ThreadTrace& trace, u32 step) {
    const Values after(trace, trace.time_after(step));
    return std::ranges::any_of(set_by(trace, step),
                               [&](const Value& value) { return after.has_non_finite(value); });
}

}  // namespace

u32 moved(const ThreadTrace& trace, u32 step, Move move, Direction direction,
          std::span<const SourceLine> breakpoints) {
    std::vector<bool> breaks;
    for (const SourceLine& line : trace.code->lines)
        breaks.push_back(std::ranges::count(breakpoints, line) > 0);
    const bool is_forwards = direction == Direction::forwards;
    const u32 last = is_forwards ? static_cast<u32>(trace.steps.size()) - 1 : 0;
    const u16 depth = trace.steps[step].depth;
    while (step != last) {
        const Step& next = trace.steps[is_forwards ? ++step : --step];
        const bool is_left = next.depth < depth;
        if (move == Move::into || (!next.is_resumed && breaks[trace.point(step).line]) ||
            (move != Move::on && is_left) ||
            (move == Move::over && next.depth == depth && !next.is_resumed))
            break;
    }
    return step;
}

std::vector<Value> set_by(const ThreadTrace& trace, u32 step) {
    const Values after(trace, trace.time_after(step));
    const StackEntry where{{}, trace.line(step), trace.steps[step].frame, trace.point(step).scope};
    std::vector<Value> set = after.variables(where);
    const Values before(trace, trace.steps[step].time);
    std::erase_if(set, [&](const Value& value) {
        const Variable& declared = trace.code->info.variables[value.variable];
        // Shared memory changes with every thread, and a register may be copied to another.
        const bool is_of_module = !declared.symbol.empty() &&
                                  !trace.code->regions[trace.code->region_of(declared)].second;
        return is_of_module || !after.is_written_since(value, trace.steps[step].time) ||
               (declared.line != where.line.line && declared.line > 0 &&
                before.text(value) == after.text(value));
    });
    return set;
}

std::optional<u32> first_non_finite(const ThreadTrace& trace) {
    std::optional<u32> found;
    // Of a line that calls a function, the line in that function is the cause.
    for (u32 step = 0; step < std::min<u64>(trace.steps.size(), most_steps_searched); ++step) {
        if (found && trace.steps[step].depth <= trace.steps[*found].depth) break;
        if (makes_non_finite(trace, step)) found = step;
    }
    return found;
}

std::optional<u32> step_of_finding(const ThreadTrace& trace, const SourceLine& where) {
    const auto is_there = [&](u32 step) {
        return trace.line(step).line == where.line &&
               std::filesystem::path(trace.line(step).file).filename() ==
                   std::filesystem::path(where.file).filename();
    };
    for (const StrayAccess& stray : trace.strays) {
        if (stray.step < trace.steps.size() && is_there(stray.step)) return stray.step;
    }
    std::optional<u32> first;
    for (u32 step = 0, visits = 0; step < trace.steps.size() && visits < most_steps_searched;
         ++step) {
        if (!is_there(step)) continue;
        if (makes_non_finite(trace, step)) return step;
        first = first.value_or(step);
        ++visits;
    }
    return first;
}

std::optional<u32> parting_step(const ThreadTrace& first, const ThreadTrace& second) {
    const auto shared = static_cast<u32>(std::min(first.steps.size(), second.steps.size()));
    for (u32 step = 1; step < shared; ++step) {
        if (first.point(step).line != second.point(step).line) return step - 1;
    }
    return first.steps.size() != second.steps.size() ? std::optional(shared - 1) : std::nullopt;
}

std::optional<u32> matching_step(const ThreadTrace& trace, u32 step, const ThreadTrace& other) {
    const u32 line = trace.point(step).line;
    u32 visits = 0;
    for (u32 i = 0; i <= step; ++i) visits += trace.point(i).line == line ? 1 : 0;
    for (u32 i = 0; i < other.steps.size(); ++i) {
        if (other.point(i).line == line && --visits == 0) return i;
    }
    return std::nullopt;
}

}  // namespace texscope::debug
