#include "ui/capture/recording.h"

#include <algorithm>
#include <utility>

#include "trace/rules/rules.h"

namespace texscope::ui {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t bytes_at_a_time = 256 << 10;
// While it opens there is nothing to look at, so frames may be few.
constexpr auto loading_time_a_frame = 250ms;
constexpr auto following_time_a_frame = 8ms;
constexpr auto look_interval = 40ms;
constexpr auto shortest_check_interval = 400ms;
constexpr int check_time_share = 20;  // at most one part in this many

}  // namespace

Recording::Recording(const std::filesystem::path& path)
    : reader_(path), is_live_(reader_.is_being_written()) {}

void Recording::check() {
    const Clock::time_point start = Clock::now();
    findings_ = trace::check_capture(capture());
    marked_calls_.clear();
    for (const Finding& finding : findings_) {
        if (!finding.call) continue;
        Severity& gravest = marked_calls_[*finding.call];
        gravest = std::max(gravest, finding.severity);
    }
    is_checked_ = true;
    next_check_ =
        Clock::now() + std::max<Clock::duration>(shortest_check_interval,
                                                 (Clock::now() - start) * check_time_share);
}

void Recording::read_on() {
    const Clock::time_point start = Clock::now();
    if (is_complete_ || start < next_look_) return;
    // Asked first, so that nothing written before the program's end can be missed.
    const bool is_written = reader_.is_being_written();
    const Clock::time_point deadline =
        start + (is_loading_ ? loading_time_a_frame : following_time_a_frame);
    bool grew = false;
    bool has_more = true;
    while (has_more && Clock::now() < deadline) {
        has_more = reader_.read_more(bytes_at_a_time);
        grew = grew || has_more;
    }
    is_checked_ = is_checked_ && !grew;
    is_complete_ = !has_more && (!is_written || !may_follow_);
    const bool has_loaded = is_loading_ && !has_more;
    const bool has_ended = !has_more && std::exchange(is_live_, is_written) != is_written;
    const bool checks =
        has_loaded || is_complete_ || (!is_loading_ && !is_checked_ && Clock::now() >= next_check_);
    if (checks) check();
    if (has_loaded) {
        is_loading_ = false;
        seconds_to_open_ = std::chrono::duration<double>(Clock::now() - opened_).count();
    }
    if (!has_more) next_look_ = start + look_interval;
    if (grew || checks || has_ended) ++revision_;
}

}  // namespace texscope::ui
