// What the checks inside a kernel found, in words: the same in the workbench and in a capture.
#pragma once

#include <span>

#include "check/finding_list.h"
#include "model/launch.h"
#include "model/site.h"

namespace texscope {

/// What a hit's storage and view are.
struct HitSubject {
    /// "the output", "'mask'" or "memory 2".
    std::string name;
    u64 bytes = 0;
    /// Null for memory whose type is not known.
    const Format* format = nullptr;
    /// In texels, of the level that was hit. All zeros if it is not known.
    Extent size;
    Geometry geometry = Geometry::none;
    /// The bytes of a texel, of a row, and from one row to the next; 0 where they are not known.
    u64 texel_bytes = 0;
    u64 row_bytes = 0;
    u64 pitch = 0;
    u64 first_byte = 0;  // of a texture on plain memory
    int levels = 1;
    Sampler sampler;

    /// The object, and what became of it or of its texels: "was destroyed at call 7".
    std::string view_name;
    std::string fate;
    /// The allocation that a stray access lands in.
    std::string other_name;
    /// The parameter that the access goes through, in quotes, or "argument 2".
    std::string argument_name;

    /// In the workbench: the setting that holds its format, the format that the site's type asks
    /// for, and whether a change of the shared sampler reaches it.
    std::string format_setting;
    const Format* better_format = nullptr;
    bool has_shared_sampler = false;

    /// The column, row and slice of a byte, which may be outside. Nothing if the layout is not
    /// known.
    std::optional<std::array<i64, 3>> texel_at(i64 offset) const;
};

struct HitLaunch {
    std::span<const Site> sites;
    LaunchShape shape;
    /// The number of launches that the counts cover.
    u64 launches = 1;
    /// Of the picture that it makes, if that is known.
    std::optional<Size> output;
};

/// Nothing if the hit's evidence does not amount to a mistake.
std::optional<Finding> explain_hit(const HitLaunch& launch, const Hit& hit,
                                   const HitSubject& subject);
/// Hits of one `kernel` with equal causes make one finding.
Cause cause_of(const Finding& finding, const std::string& kernel = {});

ThreadPlace thread_place(u64 thread, const LaunchShape& launch);

}  // namespace texscope
