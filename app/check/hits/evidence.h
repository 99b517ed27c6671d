// What the wording of all families of hits shares. Only the files of this folder include this.
#pragma once

#include <fmt/format.h>

#include "check/hits/hit_findings.h"

namespace texscope {

struct Evidence {
    const HitLaunch& launch;
    const Hit& hit;
    const Site& site;
    const HitSubject& subject;

    u32 detail(int index) const { return hit.first.detail[index]; }
    int whole(int index) const { return static_cast<int>(detail(index)); }
    float real(int index) const { return bits_as<float>(detail(index)); }
    /// Details 0 and 1 together: an address or a handle.
    u64 wide_detail() const { return u64{detail(1)} << 32 | detail(0); }
    const Site* other_site() const {
        return hit.first.other_site < launch.sites.size() ? &launch.sites[hit.first.other_site]
                                                          : nullptr;
    }

    /// "tex2D reads", "a store of 4 bytes goes": the access as the subject of a sentence.
    std::string access() const;
    /// "thread (1, 0) of block (0, 0), on line 7", as far as that is known.
    std::string other_party() const;
    /// "a 64x64 2D array".
    std::string shape_text() const;
    /// The texel at the thread's own position in the grid.
    Point own_texel() const;
};

std::string type_name(TexelLayout type);
Finding as_note(Finding finding);

// Each is in a file of its own, and gives nothing for a check of another family.
std::optional<Finding> explain_surface_hit(const Evidence& evidence);
std::optional<Finding> explain_fetch_hit(const Evidence& evidence);
std::optional<Finding> explain_pointer_hit(const Evidence& evidence);
std::optional<Finding> explain_ordering_hit(const Evidence& evidence);

}  // namespace texscope
