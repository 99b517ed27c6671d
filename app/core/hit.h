// What a check inside a kernel can detect, and what it records then. Shared with kernels: see
// portable.h. Captures store a Check by its name.
#pragma once

#include "core/accesses.h"
#include "core/image/array_kind.h"

namespace texscope::hits {

enum class Check : u8 {
    // Objects. detail: the handle's two halves.
    no_object,
    wrong_object,  // a surface's handle in a fetch, or the reverse
    destroyed_object,
    freed_texels,
    unmapped,
    // Surfaces. detail: x in bytes, y, z.
    surface_misaligned,
    surface_outside,
    surface_type,
    surface_dimension,
    // Fetches. detail: x, y, z as float bits, and the level or the index.
    fetch_type,
    fetch_dimension,
    corner,
    far_coordinate,
    unit_coordinate,
    bad_coordinate,
    fetch_outside,
    level_unreached,
    // Pointers. detail: the address's two halves.
    stray,
    stray_into_other,  // lands in another allocation, whose id is detail 2
    bad_address,
    freed_memory,
    misaligned,
    padding,
    unwritten_padding,
    outside_variable,  // detail 2: the variable's size
    // Any access.
    unwritten,
    conflict,
    same_value,
    hazard,
    made_non_finite,  // detail: the channel, its bits
    kept_non_finite,
    wraps,  // detail: the value, and the bits that it is cut to
    // Shared memory and barriers.
    shared_outside,  // detail 2: the variable's size
    shared_unwritten,
    shared_conflict,
    shared_hazard,
    barrier_skipped,  // the other site is the last one of the thread that skipped it
    barrier_mismatch,
    // These end the thread, or CUDA.
    assertion,
    trap,
    unknown_memory,
    long_loop,
    count,
};

constexpr int check_count = static_cast<int>(Check::count);

/// These fire at every access of some correct kernels, so their count stops at `count_limit`.
TEXSCOPE_SHARED constexpr bool is_count_limited(Check check) {
    return check == Check::corner || check == Check::unit_coordinate || check == Check::wraps ||
           check == Check::fetch_type || check == Check::same_value ||
           check == Check::level_unreached;
}
constexpr u64 count_limit = 1 << 21;

/// Flags for the coordinates seen at a site over all launches. The first two are shifted left by
/// the axis.
enum Seen : u32 {
    seen_off_corner = 1,
    seen_even_corner = 8,
    seen_beyond_unit = 64,
    seen_off_half_grid = 128,
    seen_far_at_start = 256,
};

constexpr u32 none = ~0U;
constexpr u64 unknown_thread = ~u64{0};

/// Threads are numbered block by block, with x running fastest.
struct Occurrence {
    u64 thread = unknown_thread;
    u64 other_thread = unknown_thread;
    /// Bytes from the start of the level or the memory, as if an array's rows were packed.
    i64 offset = 0;
    u32 storage = none;  // these two are ids, chosen by whoever launches the kernel
    u32 view = none;
    u32 level = 0;
    u32 other_site = none;
    u32 detail[4] = {0, 0, 0, 0};
};

}  // namespace texscope::hits
