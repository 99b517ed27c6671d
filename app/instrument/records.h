// What a checked kernel is told about its launch, and where it records what it finds.
// Shared with the checks' bodies in runtime/: see core/portable.h. Addresses are the device's.
#pragma once

#include "core/hit.h"
#include "core/sampler/surface_address.h"

namespace texscope::instrument {

using hits::Check;
using hits::none;
using hits::Occurrence;

/// What a stored value holds, as far as the code that made it tells.
enum class ValueKind : u8 { other, floats, doubles, halves, cut_to_bytes, cut_to_shorts };
TEXSCOPE_SHARED constexpr bool is_cut(ValueKind kind) { return kind >= ValueKind::cut_to_bytes; }
enum class LevelChoice : u8 { base, given, gradient };

/// What does not change about a site, which is one instruction that is checked.
struct alignas(16) SiteTraits {
    AccessKind kind = AccessKind::load;
    u8 bytes = 0;
    Geometry geometry = Geometry::none;
    ValueKind value = ValueKind::other;
    LevelChoice level = LevelChoice::base;
    Boundary boundary = Boundary::trap;
    union {
        /// For a fetch: a bit for each coordinate that is an integer, or one divided by a size.
        u8 whole_axes = 0;
        /// For a store of floats: a bit for each word that was not computed as one.
        u8 ignored_words;
    };
    bool is_generic = false;
    /// Volatile, or part of a test-and-set: it is meant to race.
    bool may_race = false;
    bool is_constant_store = false;
    /// Whether `type` is the one in the source. Otherwise it only tells floats from integers.
    bool is_type_exact = false;
    bool is_copied_value = false;  // a store of what was loaded
    u32 type = 0;                  // see pack_type
};

/// Lets a site's inline test pass without a call. A body fills it in once it has found nothing that
/// could be reported for this handle or allocation. It starts as zeros, which let nothing pass.
struct alignas(16) Approval {
    /// A handle in the low half, and the limit for x in the high half; or an allocation's address.
    u64 subject;
    /// Two more limits for a handle: see passes/images.cpp. For an allocation, the offset's limit.
    /// For a write, the bits from `tracked_shift` on are as RootRecord::tracked.
    u64 limits;
};
constexpr int tracked_shift = 48;

struct SiteRecord {
    u64 checks_hit;  // a bit for each Check
    u64 seen;        // hits::Seen
};

struct HitRecord {
    u64 count;
    u64 best_rank;    // ~thread of the lowest thread so far
    u64 last_offset;  // the highest, for accesses to padding
    u64 lock;
    Occurrence first;
};

enum class Life : u8 { alive, destroyed, freed, unmapped };

/// An allocation, or one level of an array.
struct alignas(16) StorageRecord {
    u64 base;  // 0 for an array
    u64 bytes;
    u64 written;  // a bit for each byte; 0 if all are written
    u64 writers;  // a stamp for each granule; 0 if no conflict is looked for
    u64 readers;  // two stamps for each granule; 0 if no hazard is looked for
    u64 marks;    // a Mark for each texel; may be 0
    u32 id;
    u32 pitch;  // 0 unless rows end in padding
    u32 row_bytes;
    u8 level;
    u8 granule_shift;
    u8 texel_bytes;  // for the marks
    Life life;
    bool reports_unwritten;  // a read must look at `written`
    bool tracks_writes;      // a write must come to a body
    bool is_watched;
    bool holds_unsigned;

    /// Whether texscope_track_store does all that a write needs.
    TEXSCOPE_SHARED bool has_simple_writes() const { return readers == 0 && !is_watched; }
};

/// A texture object or a surface object.
struct ViewRecord {
    u64 handle;
    u64 offset;  // into plain memory
    u32 id;
    u32 storage;  // the index of the first level; `none` if nothing is known of it
    u32 levels;
    u32 size[3];  // at least 1; the last counts layers and faces too
    u32 pitch;    // of a texture on rows of plain memory; otherwise 0
    Geometry geometry;
    Life life;
    TexelLayout texel;
    Sampler sampler;
};

/// A stamp says who made an access, in one word that can be swapped atomically. From the top down:
/// `floor`, the thread, the site, the barriers passed, two flags, and the granule's whole value.
/// The widths are chosen for each launch, so that nothing is hashed or cut off. A word below
/// `floor` is left over from an earlier launch.
struct StampLayout {
    u64 floor;
    u8 site_bits, epoch_bits, value_bits;
};

constexpr int most_block_threads = 1024;

/// Borrowed by a block while it runs. The stamps of its shared memory follow it.
struct BlockRecord {
    u32 is_taken;
    u32 exits;
    u64 first_exit;    // epoch, ~site and thread of the thread that left after the fewest barriers
    u64 last_barrier;  // its epoch and its site
    u32 epochs[most_block_threads];  // the barriers that each thread has passed
    u32 last_sites[most_block_threads];
    /// A read of shared memory that nothing wrote: the site plus one, and the offset. It is
    /// reported when the thread next writes, as threads beyond the picture often compute what they
    /// throw away.
    u32 unwritten_sites[most_block_threads];
    u32 unwritten_offsets[most_block_threads];
};

struct LoggedMark {
    i64 offset;
    u32 site;
    u32 storage;
    Check check;
    u8 level;
};
constexpr u32 mark_log_capacity = 1 << 19;

/// Cleared before each launch.
struct LaunchCounters {
    u64 first_poll_nanoseconds;
    u32 has_run;
    u32 has_read_non_finite;
    u32 marks_logged;  // may exceed the capacity
    u32 has_fault;
};

/// In host memory, so that it outlasts a fault and can be read while the kernel runs.
struct LastWords {
    u64 thread;
    u32 site_plus_one;
    u32 check;
};

struct AddressRange {
    u64 start, end;
};

/// The module's constant `texscope_state`. A RootRecord for each root follows it.
struct alignas(16) CheckState {
    u64 traits, approvals, sites;  // one of each for each site
    u64 hit_records;               // check_count for each site
    u64 counters;
    u64 storages;        // the memory by address, then the arrays
    u64 views;           // the textures by handle, then the surfaces by handle
    u64 unknown_ranges;  // sorted: where memory that has no record may be
    u64 mark_log;        // may be 0
    u64 last_words;      // may be 0
    u64 spoken_sites;    // u32 for each site: whether it has left last words
    u64 blocks;          // 0 if blocks borrow no record
    u64 block_bytes;
    u64 borrowed;  // u32 for each block: the record that it has
    u64 history;   // HistoryRecord
    u64 time_limit_nanoseconds;
    u64 traced_thread;
    u64 watched_offset;
    u64 zero;
    StampLayout stamps, shared_stamps;
    u32 memory_count, texture_count, surface_count, unknown_range_count, block_count;
    u32 shared_limit;     // no address in shared memory is beyond this
    u32 shared_granules;  // 0 if shared memory has no stamps
    u8 shared_granule_shift;
    bool is_first_launch;
    /// It records only history, and writes no surface.
    bool is_trial;
    /// The kernel has warp operations, which are taken to order each warp's accesses.
    bool trusts_warps;
    /// In the workbench, nothing depends on a faulty kernel going on as it would unchecked.
    bool stops_faults;
};

/// A root is what pointers are derived from: a word of an argument, or a variable.
struct RootRecord {
    u64 address;  // of a variable
    u64 base;     // of its allocation
    /// An access of 2^i bytes has nothing to report below this offset.
    u64 read_limits[5], write_limits[5];
    /// An offset times 2^64 / pitch, rounded up, is below `row_end` unless it is in the padding.
    u64 pitch_inverse, row_end;
    u32 storage;  // an index, or `none`
    /// `storage` plus one if a write that passes the inline test must still be tracked; else 0.
    u32 tracked;
};

/// A box of bytes in rows and slices.
struct Box {
    u64 offset = 0;
    u64 row_bytes = 0;
    u64 rows = 1;
    u64 pitch = 0;
    u64 slices = 1;
    u64 slice_pitch = 0;
};

/// Adds a launch's writes of a picture to a Coverage, and clears its bitmap for the next launch.
struct CoverageScan {
    u64 bitmap, total;
    u64 marks;  // for the texels that it left; may be 0
    int width, height;
    u32 texel_bytes;

    /// Thirty-two texels always fill whole words, so a thread takes so many.
    TEXSCOPE_SHARED u64 threads() const { return u64{1} * width * height / 32; }
};

/// What texscope_set_up writes. It fits among any kernel's arguments.
struct SetUp {
    struct Piece {
        u64 address;
        u64 words;
        u32 first_word;  // `none` for zeros
    } pieces[8];
    u32 count;
    u32 scan_count;
    CoverageScan scans[2];
    u32 words[944];
};

}  // namespace texscope::instrument
