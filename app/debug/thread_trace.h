// All that one thread did, as steps that can be looked at in any order.
#pragma once

#include <unordered_map>

#include "debug/probed_code.h"

namespace texscope::debug {

constexpr u64 most_steps = 2'000'000;

/// One visit of one line. Its variables are those from before the line runs.
struct Step {
    u32 point = 0;
    u32 frame = 0;
    /// How many events came before it.
    u32 time = 0;
    /// Of calls, inlined ones too.
    u16 depth = 0;
    /// It goes on with a line after a call has returned.
    bool is_resumed = false;
};

/// One call of a function.
struct CallFrame {
    u32 caller_step = none;
    u32 start_time = 0;
    u32 level = 0;
    /// Its regions are these of ThreadTrace::regions.
    u32 first_region = 0, region_count = 0;
};

/// A fetch, or an access of a surface.
struct ImageAccess {
    u32 step = 0;
    u32 site = 0;
    u64 handle = 0;
    Coordinates at;
    Words value{};
};

/// An access through a pointer that is outside all memory, or misaligned.
struct StrayAccess {
    u32 step = 0;
    u64 address = 0;
};

/// What memory and variables held over time, as far as the thread has seen.
class MemoryHistory {
  public:
    void write(u64 address, std::span<const u8> bytes, u32 time);
    /// Up to 8 bytes, as the writes from `since` to before `time` left them. Nothing unless all are
    /// known.
    std::optional<u64> read(u64 address, u64 bytes, u32 since, u32 time) const;
    bool is_written(u64 address, u64 bytes, u32 since, u32 time) const;

  private:
    struct Write {
        u32 time, bits;
        u8 byte_mask;
    };
    /// The writes to one word before `time`.
    std::span<const Write> writes_of(u64 word, u32 time) const;

    std::unordered_map<u64, std::vector<Write>> words_;
};

struct ThreadTrace {
    std::shared_ptr<const LaunchCopy> launch;
    std::shared_ptr<const ProbedCode> code;
    /// Where the launch's storages were.
    std::vector<u64> addresses;
    ThreadPlace thread;

    std::vector<Step> steps;
    std::vector<CallFrame> frames;
    std::vector<std::pair<u32, u64>> regions;
    std::map<u32, u64> module_regions;
    MemoryHistory memory;
    u32 end_time = 0;
    std::vector<ImageAccess> accesses;
    std::vector<StrayAccess> strays;
    /// The last step that wrote the watched texel.
    std::optional<u32> writing_step;
    /// Why it does not reach the thread's end, if it does not.
    std::string cut;

    const CodePoint& point(u32 step) const { return code->points[steps[step].point]; }
    const SourceLine& line(u32 step) const { return code->lines[point(step).line]; }
    const std::string& routine(u32 step) const {
        return code->info.scopes[code->info.routine_of(point(step).scope)].routine;
    }
    /// When the step's line has run, with the calls on it.
    u32 time_after(u32 step) const;

    /// Fills in all from `steps` on, from the probes' log.
    void read_log(std::span<const u32> words);
};

/// Variables in registers are given addresses too, where no memory can be.
constexpr u64 register_address(u32 level, u32 variable) {
    return u64{1} << 63 | u64{level} << 40 | u64{variable} << 12;
}

}  // namespace texscope::debug
