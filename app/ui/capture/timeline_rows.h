// Which calls the timeline lists.
#pragma once

#include <set>

#include "ui/capture/recording.h"
#include "ui/capture/timeline_loops.h"

namespace texscope::ui {

/// A call must pass all of it.
struct TimelineFilter {
    std::string search;               // words that must all occur
    std::set<trace::CallKind> kinds;  // empty for all
    bool only_problems = false;
    bool only_changes = false;
    std::optional<ResourceIndex> resource;
    bool operator==(const TimelineFilter&) const = default;
};

/// The gravest finding at the call; a failure that no rule objects to counts as a note.
std::optional<Severity> problem_at(const Recording& recording, trace::CallIndex call);

class TimelineRows {
  public:
    /// Costs nothing unless the filter or the recording has changed.
    void update(const Recording& recording, const TimelineFilter& filter);

    /// In order.
    const std::vector<trace::CallIndex>& calls() const { return calls_; }
    /// The row of the call, or of the next one that is listed.
    std::size_t row_of(trace::CallIndex call) const;
    /// Turns the loop that lists the call to its round.
    void follow(std::optional<trace::CallIndex> call);

    TimelineLoops loops;

  private:
    bool passes(const Recording& recording, trace::CallIndex index,
                const std::vector<std::string>& terms);

    TimelineFilter filter_;
    u64 revision_ = 0;
    std::map<trace::CallIndex, Severity> marked_calls_;
    trace::CallIndex judged_ = 0;
    std::vector<trace::CallIndex> calls_;
    std::vector<std::string> search_texts_;  // by call; empty until one is needed
};

}  // namespace texscope::ui
