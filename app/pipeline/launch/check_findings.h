// What a kernel recorded, in words.
#pragma once

#include "pipeline/launch/plain_memory.h"
#include "pipeline/launch/records.h"

namespace texscope {

struct CheckContext {
    const Program& program;
    const Plan& plan;
    const std::vector<WatchedView>& watched;
    u32 launches;
};

ThreadPlace thread_place(u32 thread, const LaunchShape& launch);

std::vector<Finding> site_findings(const CheckContext& context,
                                   const std::vector<SiteRecord>& sites);

/// Nothing if every texel was written. `coverage` is summed over `launches`.
std::optional<Finding> coverage_finding(const CheckContext& context, const std::string& key,
                                        Size size, const Coverage& coverage, u32 launches,
                                        bool through_pointer);
/// Appends `gaps`, after the unset parameter that explains them if there is one: a 0 in a product
/// leaves one row or column written, and as a bound none.
void add_with_cause(const CheckContext& context, Finding gaps, const Coverage& coverage,
                    std::vector<Finding>& findings);
/// Adds the unset parameters that explain other findings: a 0 as a divisor makes NaN and infinity,
/// and as a factor it shrinks coordinates to a corner.
void add_unset_causes(const CheckContext& context, std::vector<Finding>& findings);
Finding overrun_finding(const CheckContext& context, const std::string& key,
                        const PlainMemory& memory, const PlainMemory::Overrun& overrun);
Finding cast_finding(const Program& program, const BadCast& cast);
/// For a launch that did not end well. `where` is the kernel.
Finding fault_finding(const KernelFault& fault, const SourceLine& where, double limit_seconds);

/// "the output", or "'mask'" for a parameter's own texture.
std::string texture_phrase(const std::string& key);

}  // namespace texscope
