// What an instrumented kernel is told about its launch, and what it records in return.
// Shared with kernels: see portable.h. All records start as zeros. Addresses are the device's.
#pragma once

#include "core/sampler/sampler.h"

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

/// Bits of a texel's mark, for the overlays.
enum Mark : u8 { mark_unwritten = 1, mark_conflict = 2, mark_hazard = 4 };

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

enum class AccessKind : u32 { fetch, gather, read, write };

struct TracedAccess {
    AccessKind kind;
    u32 site;
    int texture;
    u32 type;  // see pack_type
    u32 x, y;  // float bits for fetches; bytes and rows for surfaces
    u8 value[16];
};

constexpr int history_writers = 8;
constexpr int history_accesses = 512;

struct HistoryRecord {
    u32 writer_count;  // both counts may exceed their capacity
    u32 access_count;
    u32 writer_threads[history_writers];
    u32 writer_sites[history_writers];
    TracedAccess accesses[history_accesses];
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
constexpr u32 no_thread = ~0U;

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

/// The texels that a launch left unwritten, and the box around those that it wrote.
struct Coverage {
    u64 unwritten = 0;
    u64 first_unwritten = ~u64{0};                                     // row-major index
    int left = 0x7fffffff, top = 0x7fffffff, right = -1, bottom = -1;  // inclusive

    TEXSCOPE_SHARED void add(int x, int y, int width, bool written) {
        if (written) {
            merge({0, ~u64{0}, x, y, x, y});
        } else {
            merge({1, static_cast<u64>(y) * width + x});
        }
    }

    TEXSCOPE_SHARED void merge(const Coverage& other) {
        unwritten += other.unwritten;
        first_unwritten =
            other.first_unwritten < first_unwritten ? other.first_unwritten : first_unwritten;
        left = other.left < left ? other.left : left;
        top = other.top < top ? other.top : top;
        right = other.right > right ? other.right : right;
        bottom = other.bottom > bottom ? other.bottom : bottom;
    }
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

/// The C++ type of an access, as one word. Its numeric is floating, uint or sint.
TEXSCOPE_SHARED constexpr u32 pack_type(TexelLayout type) {
    return static_cast<u32>(type.numeric) << 16 | u32{type.channels} << 8 | type.channel_bytes;
}

TEXSCOPE_SHARED constexpr TexelLayout unpack_type(u32 word) {
    return {static_cast<Numeric>(word >> 16), static_cast<u8>(word >> 8), static_cast<u8>(word)};
}

/// One bit for each type that an access can have.
TEXSCOPE_SHARED constexpr u64 type_bit(TexelLayout type) {
    const int kind = static_cast<int>(type.numeric) - static_cast<int>(Numeric::floating);
    const int width = type.channel_bytes == 8 ? 3 : type.channel_bytes / 2;
    return u64{1} << (kind * 16 + ((type.channels - 1) & 3) * 4 + width);
}

/// Whether `type` is the texel's own type, or unsigned words that cover whole texels.
TEXSCOPE_SHARED bool suits_storage(TexelLayout type, TexelLayout texel) {
    if (type.numeric == Numeric::uint) {
        return type.bytes() % texel.bytes() == 0 && type.channel_bytes >= texel.channel_bytes;
    }
    const bool same_kind = type.numeric == Numeric::floating ? texel.numeric == Numeric::floating
                                                             : texel.is_signed_integer();
    return same_kind && type.channels == texel.channels &&
           type.channel_bytes == texel.channel_bytes;
}

/// A normalized coordinate this large is most likely a texel coordinate used by mistake.
TEXSCOPE_SHARED float far_coordinate(int size) {
    return static_cast<float>(size < 6 ? 3 : size / 2);
}

/// The one type that is right for fetching from this texture.
TEXSCOPE_SHARED TexelLayout fetch_type_of(TexelLayout texel, ReadMode read_mode) {
    if (fetches_floats(texel, read_mode)) return {Numeric::floating, texel.channels, 4};
    return {texel.is_signed_integer() ? Numeric::sint : Numeric::uint, texel.channels,
            texel.channel_bytes};
}

}  // namespace texscope
