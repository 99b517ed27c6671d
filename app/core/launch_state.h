// What a kernel with intercepted calls is told about its launch, and what it records in return. On
// a GPU only printf and assert are intercepted, as its checks are those of app/instrument. Shared
// with kernels: see portable.h. All records start as zeros. Addresses are the device's.
#pragma once

#include "core/accesses.h"

namespace texscope {

/// The problems that can be detected at a site, which is one intercepted call in the source.
enum class Check : u8 {
    misaligned,         // detail: access type, x, y
    out_of_bounds,      // detail: access type, x, y
    surface_type,       // detail: access type, x, y
    surface_dimension,  // detail: access type, x, y
    conflict,           // detail: the other thread, its site
    same_value,         // detail: the other thread, its site
    hazard,             // detail: the writing thread, its site
    fetch_type,         // detail: access type
    fetch_dimension,    // detail: access type
    corner,             // detail: -, x, y as float bits
    far_coordinate,     // detail: -, x, y as float bits
    unit_coordinate,    // detail: -, x, y as float bits
    made_non_finite,    // detail: channel, its bits
    kept_non_finite,    // detail: channel, its bits
    assertion,
    count,
};

/// Flags for the coordinates seen at a site, over all launches since the records were cleared.
enum Seen : u32 {
    seen_off_corner = 1,
    seen_beyond_unit = 2,
    seen_off_half_grid = 4,
    seen_far_at_start = 8,
};

/// Threads are numbered block by block, row by row.
struct Occurrence {
    u32 thread;
    int texture;
    int x, y;
    u32 detail[3];
};

struct Hits {
    u64 count;
    u32 best_rank;  // ~thread of the lowest thread so far
    u32 lock;
    Occurrence first;
};

struct SiteRecord {
    u32 seen;
    Hits hits[static_cast<int>(Check::count)];
};

constexpr int printf_capacity = 200;
constexpr int printf_arguments = 16;
constexpr int printf_text_bytes = 400;

struct PrintfCall {
    u32 site, thread, launch, argument_count;
    char kinds[printf_arguments];  // i: 32 bits, l: 64 bits, f: double, s: an offset into text
    u64 arguments[printf_arguments];
    char text[printf_text_bytes];  // the format, then each string argument
};

struct PrintfRecord {
    u64 count;  // may exceed the capacity
    PrintfCall calls[printf_capacity];
};

/// Precomputed values that let an access with nothing to report pass in a few instructions. If all
/// are zero, every access takes the slow path.
struct FastPath {
    u64 surface_types;  // type_bit mask of the access types that are exactly one texel
    u32 fetch_type;
    u32 settled;                            // Seen bits that rule out coordinate mistakes
    float far_x, far_y;                     // coordinates this large are suspect
    u32 exponents, exponent_ones, carries;  // for is_finite; zeros for integers
    /// One u32 per texel, in rows of own_pitch: see own_stamp. 0 if all writes go to `writers`.
    u64 own_writes;
    u32 own_pitch;
};

/// A texture object and a surface object on one array. Further objects on the same array get their
/// own entries, which share the array's records.
struct WatchedTexture {
    u64 texture_handle;
    u64 surface_handle;
    int first_entry;  // the first entry for this array
    int width, height;
    TexelLayout layout;
    Sampler sampler;
    u32 fetch_type;   // packed; see fetch_type_of
    u64 writers;      // u64 per texel; 0 if the kernel cannot write this texture
    u64 readers;      // u64 per texel; 0 unless the kernel can both read and write it
    u64 marks;        // u8 per texel; present whenever `writers` is
    u64 has_writers;  // a u32 that is set once `writers` is in use
    FastPath fast_path;
};

constexpr int max_watched_textures = 16;

struct LaunchState {
    u64 sites;         // a SiteRecord for each site
    u64 printed;       // PrintfRecord
    u64 history;       // HistoryRecord
    u64 block_epochs;  // u32 per block: the barriers it has passed
    u64 tainted;       // one bit per thread: set once it has read NaN or infinity
    u32 launch;        // counts from 0 since the records were cleared
    u32 is_trial;      // 1: a trial launch, which records only history and writes no surface
    u32 traced_thread;
    int watched_texture, watched_x, watched_y;  // the texel whose writers are wanted; -1 for none
    int texture_count;
    WatchedTexture textures[max_watched_textures];
};

/// What the pass over a texture after each launch needs.
struct CoverageScan {
    WatchedTexture watched;
    int texture;
    u64 coverage;
    u64 sites;
    u32 grid_width, block_width, block_height;
    u32 site_count;
};

/// The record of an "own write": a thread writing the texel at its own position, as most kernels
/// do. Only one thread can do that to a texel, so the record needs no atomic and no thread number,
/// only the site and a hash of the value. Conflicts with other writes are found after the launch.
TEXSCOPE_SHARED u32 own_stamp(u32 site, u32 hash) { return (site + 1) << 12 | hash; }

struct Clash {
    u32 site;
    Check check;
    Occurrence occurrence;
};

/// Describes the write conflict between a texel's own_stamp and its Stamp in `writers`, both
/// nonzero. Returns false if one thread made both writes.
TEXSCOPE_SHARED bool find_clash(const CoverageScan& scan, int x, int y, u32 own, u64 other,
                                Clash& clash) {
    const u32 block = y / scan.block_height * scan.grid_width + x / scan.block_width;
    const u32 threads[] = {(block * scan.block_height + y % scan.block_height) * scan.block_width +
                               x % scan.block_width,
                           static_cast<u32>(other >> 32) - 1};
    const u32 sites[] = {(own >> 12) - 1, static_cast<u32>(other >> 22 & 1023)};
    const int low = threads[0] < threads[1] ? 0 : 1;
    clash = {sites[low],
             ((own ^ other) & 4095) == 0 ? Check::same_value : Check::conflict,
             {threads[low], scan.texture, x, y, {threads[1 - low], sites[1 - low]}}};
    // Validate the site: a stray write by the kernel can corrupt the stamps.
    return threads[0] != threads[1] && sites[low] < scan.site_count;
}

/// One bit for each type that an access can have.
TEXSCOPE_SHARED constexpr u64 type_bit(TexelLayout type) {
    const int kind = static_cast<int>(type.numeric) - static_cast<int>(Numeric::floating);
    const int width = type.channel_bytes == 8 ? 3 : type.channel_bytes / 2;
    return u64{1} << (kind * 16 + ((type.channels - 1) & 3) * 4 + width);
}

}  // namespace texscope
