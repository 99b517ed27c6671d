#include "trace/recording/snapshot_ledger.h"

#include <algorithm>
#include <bit>

namespace texscope::trace {
namespace {

/// Above those of evenly spaced moments, which are exponents of 2.
enum Worth : int {
    not_replayable = 64,
    before_last_change,
    last_of_ended_resource,
    around_mistake,
    needed
};

/// The greatest k for which a multiple of 2^k lies in [first, last].
int coarsest_multiple(u64 first, u64 last) {
    if (first == 0) return not_replayable - 1;
    return static_cast<int>(std::bit_width((first - 1) ^ last)) - 1;
}

}  // namespace

void SnapshotLedger::begin_work() { now_ = (now_ | 1) + 1; }

void SnapshotLedger::end_work() { now_ |= 1; }

void SnapshotLedger::add(State state, u64 new_bytes) {
    if (new_bytes > 0) file_bytes_[state.hash] = new_bytes;
    const auto [latest, is_first] = latest_.try_emplace({state.resource, state.level});
    if (!is_first) spans_[latest->second].until = std::max(now_, spans_[latest->second].from + 1);
    latest->second = spans_.size();
    spans_.push_back({std::move(state), now_});
}

void SnapshotLedger::note_mistake(const std::string& mistake) {
    mistakes_.try_emplace(mistake, now_ & ~u64{1});
}

bool SnapshotLedger::has_new_mistake() const {
    return std::ranges::any_of(
        mistakes_, [&](const auto& mistake) { return mistake.second == (now_ & ~u64{1}); });
}

int SnapshotLedger::worth_of(const Span& span, bool is_alive) const {
    // The events of the current work are still to be written, and name its files.
    if (is_alive && span.until >= (now_ & ~u64{1})) return needed;
    if (std::ranges::any_of(mistakes_, [&](const auto& mistake) {
            return span.from <= mistake.second + 1 && mistake.second < span.until;
        }))
        return around_mistake;
    const Span& latest = spans_[latest_.at({span.state.resource, span.state.level})];
    if (&span == &latest) return last_of_ended_resource;
    if (span.until >= latest.from) return before_last_change;
    if (!span.state.is_made_by_launch) return not_replayable;
    return coarsest_multiple(span.from, span.until - 1);
}

std::vector<SnapshotLedger::File> SnapshotLedger::thin(
    u64 bytes, const std::function<bool(u32 resource)>& is_alive) {
    // A file is worth as much as the most valuable state that it holds.
    std::map<std::string, int> worths;
    for (const Span& span : spans_) {
        int& worth = worths[span.state.hash];
        worth = std::max(worth, worth_of(span, is_alive(span.state.resource)));
    }
    std::vector<const Span*> order;
    order.reserve(spans_.size());
    for (const Span& span : spans_) order.push_back(&span);
    std::ranges::stable_sort(order, {}, [&](const Span* span) { return worths[span->state.hash]; });

    std::vector<File> files;
    u64 freed = 0;
    for (const Span* span : order) {
        if (freed >= bytes || worths[span->state.hash] == needed) break;
        if (const auto file = file_bytes_.extract(span->state.hash)) {
            files.push_back({file.key(), file.mapped()});
            freed += file.mapped();
        }
    }
    std::vector<Span> kept;
    for (std::size_t index = 0; index < spans_.size(); ++index) {
        std::size_t& latest = latest_.at({spans_[index].state.resource, spans_[index].state.level});
        if (latest != index && !file_bytes_.contains(spans_[index].state.hash)) continue;
        if (latest == index) latest = kept.size();
        kept.push_back(std::move(spans_[index]));
    }
    spans_ = std::move(kept);
    return files;
}

}  // namespace texscope::trace
