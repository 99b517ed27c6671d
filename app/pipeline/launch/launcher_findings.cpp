// What a Launcher makes of its launches once they have ended.
#include <fmt/format.h>

#include <utility>

#include "core/image/measure.h"
#include "pipeline/launch/launcher.h"
#include "pipeline/launch/printf_text.h"

namespace texscope {
namespace {

bool holds_non_finite(Texture& texture) {
    if (!texture.shape().format->is_float()) return false;
    const Statistics statistics = texture.measure({0, 1});
    return std::any_of(
        statistics.channel, statistics.channel + 4,
        [](const ChannelStatistics& channel) { return channel.nans + channel.infinities > 0; });
}

/// A thread that ran too long, or reached a trap, has ended itself.
void require_ended_well(const std::vector<Hit>& hits, const std::vector<Site>& sites) {
    for (const Hit& hit : hits) {
        const SourceLine& where = sites[hit.site].where;
        if (hit.check == hits::Check::long_loop)
            throw KernelFault(KernelFault::Kind::timed_out, {}, where);
        if (hit.check == hits::Check::trap)
            throw KernelFault(KernelFault::Kind::crashed,
                              "the kernel reached a trap, which unchecked ends the CUDA context",
                              where);
    }
}

}  // namespace

void Launcher::log_printed(Log& log) {
    auto [calls, dropped] = records_.take_printed();
    std::stable_sort(calls.begin(), calls.end(), [](const PrintfCall& a, const PrintfCall& b) {
        return std::tie(a.launch, a.thread) < std::tie(b.launch, b.thread);
    });
    // One thread's calls make one entry until a newline ends it.
    std::string text;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        text += printf_text(calls[i]);
        const bool continues =
            !text.ends_with('\n') && i + 1 < calls.size() && calls[i + 1].thread == calls[i].thread;
        if (continues) continue;
        if (text.ends_with('\n')) text.pop_back();
        log.note("printf", std::exchange(text, {}));
    }
    if (dropped > 0)
        log.note("printf", fmt::format("({} not shown: the limit is {} a frame)",
                                       count_of(dropped, "more call"), printf_capacity));
}

void Launcher::add_ptx_findings(std::vector<Finding>& findings,
                                std::map<std::string, Coverage>& coverages) {
    const std::vector<Hit> hits = ptx_checks_->read_hits();
    require_ended_well(hits, ptx_checks_->sites());
    for (Finding& finding : site_findings(context(), ptx_checks_->sites(), hits))
        findings.push_back(std::move(finding));
    std::size_t storage = 0;
    const auto add_gaps = [&](const std::string& key, Size size) {
        const Coverage coverage = ptx_checks_->read_coverage(storage++);
        std::optional<Finding> gaps =
            coverage_finding(context(), key, size, coverage, records_.launches(), false);
        if (gaps) coverages[key] = coverage;
        if (gaps) findings.push_back(std::move(*gaps));
    };
    for (const WatchedView& watched : records_.watched()) add_gaps(watched.key, watched.shape.size);
    for (const PointerTarget& pointer : pointers_) add_gaps(pointer.key, pointer.size);
    if (ptx_checks_->has_dropped_rules()) {
        findings.emplace_back(
            Rule::kernel_unchecked,
            "races are not looked for everywhere, as the GPU has no room for their records",
            "try a smaller size", program_->signature.where);
    }
}

void Launcher::add_source_findings(std::vector<Finding>& findings,
                                   std::map<std::string, Coverage>& coverages) {
    for (std::size_t i = 0; i < records_.watched().size(); ++i) {
        const WatchedView& watched = records_.watched()[i];
        if (!watched.is_result) continue;
        const Coverage coverage = records_.read_coverage(i);
        if (auto gaps = coverage_finding(context(), watched.key, watched.shape.size, coverage,
                                         records_.launches(), false)) {
            coverages[watched.key] = coverage;
            findings.push_back(std::move(*gaps));
        }
    }
    for (auto& [key, staging] : staging_) {
        if (staging.gaps) coverages[key] = staging.coverage;
        if (staging.gaps) findings.push_back(*staging.gaps);
        if (const auto overrun = staging.memory.find_overrun())
            findings.push_back(overrun_finding(context(), key, staging.memory, *overrun));
        // Reads through a pointer are not seen, so a NaN may have come in that way.
        for (Finding& finding : findings) {
            if (finding.rule != Rule::non_finite_value || finding.severity == Severity::note ||
                staging.is_written || !holds_non_finite(*textures_->at(key).texture))
                continue;
            finding.severity = Severity::note;
            finding.message = fmt::format("{}, which may be passed on from {}",
                                          finding.message.substr(0, finding.message.find(',')),
                                          texture_phrase(key));
        }
    }
}

std::vector<Finding> Launcher::collect(Log& log) {
    const LaunchSummary summary = device_.wait();
    kernel_seconds_ = summary.kernel_seconds;
    log_printed(log);
    const std::vector<Hit> hits = records_.read_hits();
    std::vector<Finding> findings = site_findings(context(), records_.sites(), hits);
    for (const BadCast& cast : summary.bad_casts) {
        const auto known =
            std::find_if(bad_casts_.begin(), bad_casts_.end(),
                         [&](const BadCast& other) { return other.line == cast.line; });
        if (known == bad_casts_.end()) {
            bad_casts_.push_back(cast);
        } else {
            known->count += cast.count;
        }
    }
    for (const BadCast& cast : bad_casts_) findings.push_back(cast_finding(*program_, cast));
    if (!program_->request.checked) return findings;

    std::map<std::string, Coverage> coverages;
    ptx_checks_ ? add_ptx_findings(findings, coverages) : add_source_findings(findings, coverages);
    add_unset_causes(context(), coverages, findings);
    return findings;
}

}  // namespace texscope
