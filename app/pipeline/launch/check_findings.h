// What a kernel recorded, in words.
#pragma once

#include "check/hits/hit_findings.h"
#include "pipeline/launch/plain_memory.h"
#include "pipeline/launch/ptx_checks.h"

namespace texscope {

struct CheckContext {
    const Program& program;
    const Plan& plan;
    const std::vector<WatchedView>& watched;
    const std::vector<PointerTarget>& pointers;

    std::span<const Site> sites;
    u32 launches;
};

/// The parameter that the site's pointer or handle comes from; null if that is not certain.
const Parameter* parameter_at(const CheckContext& context, const Site& site);

/// The hits refer to `sites`.
std::vector<Finding> site_findings(const CheckContext& context, std::span<const Site> sites,
                                   const std::vector<Hit>& hits);

/// Nothing if every texel was written. `coverage` is summed over `launches`.
std::optional<Finding> coverage_finding(const CheckContext& context, const std::string& key,
                                        const Shape& shape, const Coverage& coverage, u32 launches);
/// Adds the parameters whose unset 0 explains other findings. In a product it leaves one row or
/// column written, or shrinks coordinates to a corner; as a bound it leaves nothing written; as a
/// divisor it makes NaN and infinity. `coverages` are those of the textures with unwritten texels.
void add_unset_causes(const CheckContext& context, const std::map<std::string, Coverage>& coverages,
                      std::vector<Finding>& findings);
/// For a stray access to this texture, if the unit of its pitch was guessed.
void add_pitch_advice(const CheckContext& context, const std::string& key, Finding& finding);

/// Throws KernelFault if a thread has ended itself: it ran too long, or reached a trap.
void throw_if_stopped(std::span<const Site> sites, const std::vector<Hit>& hits);
/// For a launch that did not end well. `fallback` is blamed unless the fault has a line of its own.
Finding fault_finding(const KernelFault& fault, const SourceLine& fallback, double limit_seconds);

/// "the output", or "'mask'" for a parameter's own texture.
std::string texture_phrase(const std::string& key);

}  // namespace texscope
