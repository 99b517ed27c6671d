// The places in a kernel that are checked, and what the checks found there.
#pragma once

#include <string>
#include <vector>

#include "core/finding.h"
#include "core/hit.h"
#include "model/resource.h"

namespace texscope {

/// One access, barrier, loop or trap in a kernel's code.
struct Site {
    /// "tex2D" or "surf2Dwrite"; "load", "store" or "atomic" for a pointer; otherwise empty.
    std::string function;
    AccessKind kind = AccessKind::load;
    u32 bytes = 0;
    /// Of a texture or surface access. Unless it is exact, it only tells floats from integers.
    std::optional<TexelLayout> type;
    bool is_type_exact = false;
    /// The innermost line outside CUDA's headers. Empty without line information.
    SourceLine where;
    /// The line of the kernel itself, if `where` is in a function that it calls.
    SourceLine called_from;
    /// The variable that the address is derived from, or else the argument.
    std::string variable;
    std::optional<u32> argument;
    /// A bit for each coordinate that is an integer, or one divided by a size.
    u32 whole_axes = 0;
    /// A load whose value is stored somewhere as it is, and has no other use.
    bool is_only_copied = false;
};

/// All occurrences of one check at one site.
struct Hit {
    hits::Check check = hits::Check::count;
    u32 site = 0;
    u64 count = 0;
    u32 seen = 0;  // hits::Seen
    hits::Occurrence first;
    /// The rest of the launch shows that it probably does no harm.
    bool is_mild = false;
    /// For an access through an argument: that pointer.
    std::optional<u64> pointer;
};

template <>
struct Names<hits::Check> {
    static constexpr std::string_view what = "check";
    static constexpr auto names = std::to_array<std::string_view>({"no_object",
                                                                   "wrong_object",
                                                                   "destroyed_object",
                                                                   "freed_texels",
                                                                   "unmapped",
                                                                   "surface_misaligned",
                                                                   "surface_outside",
                                                                   "surface_type",
                                                                   "surface_dimension",
                                                                   "fetch_type",
                                                                   "fetch_dimension",
                                                                   "corner",
                                                                   "far_coordinate",
                                                                   "unit_coordinate",
                                                                   "bad_coordinate",
                                                                   "fetch_outside",
                                                                   "level_unreached",
                                                                   "stray",
                                                                   "stray_into_other",
                                                                   "bad_address",
                                                                   "freed_memory",
                                                                   "misaligned",
                                                                   "padding",
                                                                   "unwritten_padding",
                                                                   "outside_variable",
                                                                   "unwritten",
                                                                   "conflict",
                                                                   "same_value",
                                                                   "hazard",
                                                                   "made_non_finite",
                                                                   "kept_non_finite",
                                                                   "wraps",
                                                                   "shared_outside",
                                                                   "shared_unwritten",
                                                                   "shared_conflict",
                                                                   "shared_hazard",
                                                                   "barrier_skipped",
                                                                   "barrier_mismatch",
                                                                   "assertion",
                                                                   "trap",
                                                                   "unknown_memory",
                                                                   "long_loop"});
    static_assert(names.size() == hits::check_count);
};

template <>
struct Names<AccessKind> {
    static constexpr std::string_view what = "kind of access";
    static constexpr std::array<std::string_view, 7> names{"fetch", "gather", "read",  "write",
                                                           "load",  "store",  "atomic"};
};

/// Consecutive bytes that a hit is about: see hits::Occurrence::offset.
struct MarkedRun {
    u32 storage = 0;
    u32 level = 0;
    i64 offset = 0;
    u64 bytes = 0;
};

}  // namespace texscope
