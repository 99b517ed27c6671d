// Between the debugger and the natives that its probes call. A probe is a call that app/debug has
// put into a kernel's PTX. All addresses are the CPU device's, which are the same in the worker.
#pragma once

#include "core/limits.h"
#include "core/portable.h"

namespace texscope::cpu::probes {

/// The module's variable that holds the address of the State.
constexpr const char* state_variable = "texscope_probe_state";

/// The log is a stream of words. An event starts with its kind and, above that, a number.
enum class Event : u32 {
    point,    // number: the point
    value,    // number: the slot. Two words of a register.
    region,   // number: the region. Its address.
    memory,   // number: a count of bytes. Their address, and then they, in whole words.
    image,    // number: the site. An ImageEvent.
    stray,    // number: the bytes of an access that was left out. Its address.
    watched,  // the thread writes the watched texel
};
constexpr int kind_bits = 4;

struct ImageEvent {
    u32 handle[2];
    u32 coordinates[3];
    u32 layer;
    u32 level;
    u32 data[4];
};

/// Flags of a pointer's access, above its bytes. An access to the function's own frame is `safe`.
enum AccessFlag : u32 { writes = 1 << 8, safe = 1 << 9 };

constexpr u32 nobody = ~0U;
constexpr u32 largest_variable = 64;

/// What a point means to the variable that is made a picture of. It is read when a thread leaves
/// the line, or goes round a loop on it.
struct PointRule {
    enum Role : u8 { elsewhere, on_line, after_line };
    /// Among the lines that have points; `nobody` for a function's start and end.
    u32 line = nobody;
    Role role = elsewhere;
    bool is_loop_head = false;
    /// Of the variable in its region; negative if it is in registers.
    i32 offset = -1;
};

struct WatchingThread {
    u64 region;
    i32 offset;
    u32 visits, loop_head;
    bool is_on_line, has_value;
    u8 registers[largest_variable];
};

/// What no other core touches. It is followed by a count for each line, and then for each warp the
/// lanes that have been on each line.
struct alignas(64) CoreState {
    WatchingThread threads[limits::threads_per_block];
    u32 most_visits;
};

struct Range {
    u64 start, end;
};

struct State {
    /// Only this block runs, and this thread of it is logged. Either may be `nobody`.
    u32 block = nobody, thread = nobody;
    /// Set from outside, to start no further block.
    u32 is_cancelled = 0;
    u32 is_cut = 0;
    u64 log = 0, log_words = 0, log_capacity = 0;
    u64 ranges = 0, range_count = 0;

    /// The watched texel: bytes of memory, or bytes of a row of these surfaces.
    Range watched{};
    u64 watched_handles[8]{};
    u32 watched_row = 0, watched_slice = 0;
    u64 lowest_writer = ~u64{0};

    /// When all blocks run: a PointRule for each point, and the CoreStates.
    u64 rules = 0, cores = 0, core_bytes = 0;
    u32 core_count = 0, line_count = 0;
    /// For a picture: each slot's offset in the variable or -1, and whether a region holds it.
    u64 slot_offsets = 0, region_flags = 0;
    /// These bytes of it, at this visit of the line or with `nobody` the last, go to `values`.
    u32 part_offset = 0, part_bytes = 0, visit = nobody;
    /// For each thread of the grid: its value, and a u32 of its visits.
    u64 values = 0, visits = 0;

    /// Stores of the block, which are logged once they have been made.
    Range pending[32]{};
    u32 pending_count = 0;
};

constexpr u64 core_bytes_for(u64 lines) {
    return (sizeof(CoreState) + lines * (sizeof(u64) + 32 * sizeof(u32)) + 63) / 64 * 64;
}

}  // namespace texscope::cpu::probes
