#include "check/finding_list.h"

#include <tuple>

namespace texscope {
namespace {

/// Whether a finding of `cause` commonly brings about findings of `effect`.
bool leads_to(Rule cause, Rule effect) {
    const bool misplaces_writes =
        cause >= Rule::surface_dimension_mismatch && cause <= Rule::row_padding;
    if (effect == Rule::surface_unchanged)
        return misplaces_writes || cause == Rule::write_to_read_only ||
               cause == Rule::handle_destroyed || cause == Rule::stale_registration;
    if (cause == Rule::parameter_unset)
        return effect == Rule::texels_unwritten || effect == Rule::write_conflict ||
               effect == Rule::non_finite_value || effect == Rule::fetch_coordinate_scale;
    if (effect == Rule::uninitialized_read)
        return misplaces_writes || cause == Rule::shared_out_of_bounds ||
               cause == Rule::barrier_skipped || cause == Rule::copy_partial_rows ||
               cause == Rule::handle_destroyed;
    if (effect == Rule::kernel_crashed) return cause == Rule::assertion_failed;
    if (effect == Rule::read_write_hazard) return cause == Rule::write_conflict;
    if (effect == Rule::shared_race) return cause == Rule::barrier_skipped;
    if (effect == Rule::map_state) return cause == Rule::interop_no_context;
    if (effect == Rule::texels_unwritten) return misplaces_writes || cause == Rule::write_conflict;
    if (effect == Rule::non_finite_value) {
        return cause == Rule::surface_type_mismatch || cause == Rule::fetch_type_mismatch ||
               cause == Rule::uninitialized_read;
    }
    if (effect == Rule::surface_out_of_bounds || effect == Rule::write_conflict) {
        return cause == Rule::surface_x_not_in_bytes || cause == Rule::surface_type_mismatch ||
               (effect == Rule::write_conflict && cause == Rule::buffer_out_of_bounds);
    }
    return effect == Rule::fetch_missing_half_texel && cause == Rule::fetch_coordinate_scale;
}

/// Whether the rules alone do not rule out that `effect` follows from `cause`.
bool may_follow(const Finding& cause, const Finding& effect) {
    if (!leads_to(cause.rule, effect.rule)) return false;
    if (effect.rule == Rule::kernel_crashed) return cause.call && cause.call == effect.call;
    if (effect.rule == Rule::read_write_hazard && cause.where != effect.where) return false;
    if (cause.rule == Rule::parameter_unset) return cause.parameter == effect.parameter;
    if (cause.hits.empty() &&
        (effect.rule != Rule::uninitialized_read || cause.rule == Rule::handle_destroyed))
        return true;
    // In a program, a mistake reaches no further than its own launch and the texels that it wrote.
    if (cause.resource && cause.resource == effect.resource)
        return effect.rule == Rule::uninitialized_read || effect.hits.empty()
                   ? cause.call <= effect.call
                   : cause.call == effect.call;
    const bool is_about_texels = effect.rule == Rule::uninitialized_read ||
                                 effect.rule == Rule::surface_out_of_bounds ||
                                 effect.rule == Rule::write_conflict;
    return cause.call == effect.call && (!is_about_texels || (!cause.resource && !effect.resource));
}

/// A stray or doubled write leaves one texel unwritten, so a few of them do not explain many.
bool accounts_for(const std::vector<Finding>& findings, Rule cause, const Finding& effect) {
    if (effect.rule != Rule::texels_unwritten ||
        (cause != Rule::surface_out_of_bounds && cause != Rule::write_conflict))
        return true;
    u64 misplaced = 0;
    for (const Finding& finding : findings) {
        if (finding.rule == Rule::surface_out_of_bounds || finding.rule == Rule::write_conflict)
            misplaced += (finding.count + finding.launches - 1) / finding.launches;
    }
    return misplaced >= effect.count;
}

void fold_consequences(std::vector<Finding>& findings) {
    std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
        // In a capture, whatever keeps texels from being written comes before a read of them, and
        // that before the NaN which it gives. A crash comes after its assert.
        const auto order = [](const Finding& one) {
            const bool is_late = one.call && (one.rule == Rule::uninitialized_read ||
                                              one.rule == Rule::non_finite_value);
            const bool is_placed_crash =
                one.call && one.rule == Rule::kernel_crashed && one.first_thread;
            // A coordinate is NaN because a value was.
            return std::tuple(one.rule == Rule::fetch_coordinate_invalid, is_late,
                              is_placed_crash ? Rule::parameter_unset : one.rule, one.call);
        };
        return std::tuple(b.severity, order(a)) < std::tuple(a.severity, order(b));
    });
    std::vector<Finding> folded;
    std::vector<bool> placed(findings.size());
    for (std::size_t i = 0; i < findings.size(); ++i) {
        if (placed[i]) continue;
        folded.push_back(findings[i]);
        if (findings[i].severity == Severity::note) continue;
        for (std::size_t j = i + 1; j < findings.size(); ++j) {
            if (placed[j] || !may_follow(findings[i], findings[j]) ||
                !accounts_for(findings, findings[i].rule, findings[j]))
                continue;
            placed[j] = true;
            folded.push_back(findings[j]);
            folded.back().caused_by = findings[i].rule;
        }
    }
    findings = std::move(folded);
}

}  // namespace

void FindingList::add(const Cause& cause, Finding finding) {
    const auto [entry, is_new] = causes_.try_emplace(cause, findings_.size());
    if (is_new) return add(std::move(finding));
    Finding& first = findings_[entry->second];
    first.count += finding.count;
    first.is_count_limited = first.is_count_limited || finding.is_count_limited;
    first.hits.insert(first.hits.end(), finding.hits.begin(), finding.hits.end());
    std::vector<SourceLine>& lines = first.other_lines;
    finding.other_lines.insert(finding.other_lines.begin(), finding.where);
    for (const SourceLine& line : finding.other_lines) {
        if (line != first.where && std::count(lines.begin(), lines.end(), line) == 0)
            lines.push_back(line);
    }
}

bool FindingList::count_repeat(const Cause& cause) {
    const auto found = causes_.find(cause);
    if (found != causes_.end()) ++findings_[found->second].count;
    return found != causes_.end();
}

std::vector<Finding> FindingList::ranked(const std::set<Rule>& allowed) && {
    std::erase_if(findings_, [&](const Finding& finding) {
        return allowed.contains(finding.rule) && (finding.call || !stops_kernel(finding.rule));
    });
    fold_consequences(findings_);
    return std::move(findings_);
}

}  // namespace texscope
