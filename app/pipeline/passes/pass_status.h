// What is known of one pass.
#pragma once

#include "pipeline/plan/plan.h"

namespace texscope {

struct PassStatus {
    Plan plan;
    /// The latest, which may have failed.
    std::shared_ptr<const Compilation> compilation;
    /// The kernel that it runs; null if there is none for these settings.
    std::shared_ptr<const Program> program;
    /// Whether the kernel waits for the user's yes: see consent.h.
    bool awaits_consent = false;
    /// Of one launch.
    double kernel_seconds = 0;
    /// In a list of passes: a small copy of what it wrote when it last ran.
    std::shared_ptr<const Image> thumbnail;
};

/// Null if there is none.
const PassStatus* awaiting_consent(std::span<const PassStatus> passes);

/// Throws UsageError for a value or binding that a kernel does not take.
void require_accepted_parameters(const std::vector<std::string>& given,
                                 std::span<const PassStatus> passes);
/// The same, for the `given` names alone. Each must be of use to some pass.
void require_known_names(const std::vector<std::string>& given, std::span<const PassStatus> passes);

}  // namespace texscope
