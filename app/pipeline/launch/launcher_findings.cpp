// What a Launcher makes of its launches once they have ended.
#include <fmt/format.h>

#include <utility>

#include "device/printf_text.h"
#include "pipeline/launch/launcher.h"

namespace texscope {

std::vector<Hit> Launcher::read_hits() {
    std::vector<Hit> hits = ptx_checks_->read_hits();
    throw_if_stopped(ptx_checks_->sites(), hits);
    return hits;
}

void Launcher::add_check_findings(std::vector<Finding>& findings) {
    std::map<std::string, Coverage> coverages;
    for (Finding& finding : site_findings(context(), ptx_checks_->sites(), read_hits()))
        findings.push_back(std::move(finding));
    std::size_t storage = 0;
    const auto add_gaps = [&](const std::string& key, const Shape& shape) {
        const Coverage coverage = ptx_checks_->read_coverage(storage++);
        std::optional<Finding> gaps = coverage_finding(context(), key, shape, coverage, launches_);
        if (gaps) coverages[key] = coverage;
        if (gaps) findings.push_back(std::move(*gaps));
    };
    for (const WatchedView& watched : watched_) add_gaps(watched.key, watched.shape);
    for (const PointerTarget& pointer : pointers_) add_gaps(pointer.key, pointer.shape);
    if (ptx_checks_->has_dropped_rules()) {
        findings.emplace_back(
            Rule::kernel_unchecked,
            "races are not looked for everywhere, as the device has no room for their records",
            "try a smaller size", program_->signature.where);
    }
    add_unset_causes(context(), coverages, findings);
}

LaunchSummary Launcher::wait() {
    LaunchSummary summary = device_.wait();
    if (summary.kernel_seconds > 0) kernel_seconds_ = summary.kernel_seconds;
    return summary;
}

std::vector<Finding> Launcher::collect(Log& log) {
    LaunchSummary summary = wait();
    calls_.take_printed(summary);
    log_printed(std::move(summary), log);
    std::vector<Finding> findings =
        site_findings(context(), calls_.sites(), calls_.read_failed_asserts());
    if (ptx_checks_) add_check_findings(findings);
    return findings;
}

}  // namespace texscope
