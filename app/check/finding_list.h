// Where every rule's findings go, in the workbench and in a capture alike: one finding a cause,
// with what follows from it folded under it.
#pragma once

#include <compare>
#include <map>
#include <set>

#include "core/finding.h"

namespace texscope {

/// Findings of one rule whose `key` and `number` are equal have one cause.
struct Cause {
    Rule rule;
    std::string key;
    int number = 0;
    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the comparison with 0 that this makes
    auto operator<=>(const Cause&) const = default;
};

class FindingList {
  public:
    void add(Finding finding) { findings_.push_back(std::move(finding)); }
    void add(const std::vector<Finding>& findings) {
        findings_.insert(findings_.end(), findings.begin(), findings.end());
    }
    /// If the cause has a finding already, that gets this one's count and line.
    void add(const Cause& cause, Finding finding);
    /// Counts one more for a cause that has a finding, and returns whether it has. That saves
    /// wording a finding for each of a million calls.
    bool count_repeat(const Cause& cause);

    /// In the order that they were added.
    std::vector<Finding> take() && { return std::move(findings_); }
    /// The worst first, each followed by its consequences, and without the rules that are
    /// `allowed`. What keeps a kernel from running cannot be silenced in the workbench.
    std::vector<Finding> ranked(const std::set<Rule>& allowed) &&;

  private:
    std::vector<Finding> findings_;
    std::map<Cause, std::size_t> causes_;
};

}  // namespace texscope
