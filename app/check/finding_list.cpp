#include "check/finding_list.h"

#include <tuple>

namespace texscope {
namespace {

/// Whether a finding of `cause` commonly brings about findings of `effect`.
bool leads_to(Rule cause, Rule effect) {
    const bool misplaces_writes =
        cause >= Rule::surface_dimension_mismatch && cause <= Rule::buffer_out_of_bounds;
    if (effect == Rule::surface_unchanged)
        return cause == Rule::write_to_read_only || cause == Rule::handle_destroyed ||
               cause == Rule::stale_registration;
    if (cause == Rule::parameter_unset)
        return effect == Rule::texels_unwritten || effect == Rule::write_conflict ||
               effect == Rule::non_finite_value || effect == Rule::fetch_coordinate_scale;
    if (effect == Rule::map_state) return cause == Rule::interop_no_context;
    if (effect == Rule::texels_unwritten) return misplaces_writes || cause == Rule::write_conflict;
    if (effect == Rule::non_finite_value) {
        return cause == Rule::surface_type_mismatch || cause == Rule::fetch_type_mismatch;
    }
    if (effect == Rule::surface_out_of_bounds || effect == Rule::write_conflict) {
        return cause == Rule::surface_x_not_in_bytes || cause == Rule::surface_type_mismatch;
    }
    return effect == Rule::fetch_missing_half_texel && cause == Rule::fetch_coordinate_scale;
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
        return std::tie(b.severity, a.rule, a.call) < std::tie(a.severity, b.rule, b.call);
    });
    std::vector<Finding> folded;
    std::vector<bool> placed(findings.size());
    for (std::size_t i = 0; i < findings.size(); ++i) {
        if (placed[i]) continue;
        folded.push_back(findings[i]);
        if (findings[i].severity == Severity::note) continue;
        for (std::size_t j = i + 1; j < findings.size(); ++j) {
            if (placed[j] || !leads_to(findings[i].rule, findings[j].rule) ||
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
    std::vector<SourceLine>& lines = first.other_lines;
    if (finding.where != first.where && std::count(lines.begin(), lines.end(), finding.where) == 0)
        lines.push_back(finding.where);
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
