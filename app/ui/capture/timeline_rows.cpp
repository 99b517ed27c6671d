#include "ui/capture/timeline_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "trace/describe.h"
#include "trace/moments.h"

namespace texscope::ui {
namespace {

using trace::CallIndex;

// A call's outcome and source line are written after it, and after other threads' calls.
constexpr CallIndex unsettled_calls = 512;

std::string search_text(const trace::Capture& capture, CallIndex index) {
    const trace::Call& call = capture.calls[index];
    return lower_case(
        fmt::format("#{} {} {} {} {} {} {}", index + 1, trace::call_title(capture, index),
                    call.name, trace::call_summary(capture, index),
                    trace::place_text(capture, index), call.rare().error, call.arguments));
}

}  // namespace

std::optional<Severity> problem_at(const Recording& recording, CallIndex call) {
    const auto marked = recording.marked_calls().find(call);
    if (marked != recording.marked_calls().end()) return marked->second;
    const trace::Call& made = recording.capture().calls[call];
    if (made.rare().fault != 0) return Severity::error;
    return made.result != 0 ? std::optional(Severity::note) : std::nullopt;
}

bool TimelineRows::passes(const Recording& recording, CallIndex index,
                          std::span<const std::string_view> words) {
    const trace::Capture& capture = recording.capture();
    const trace::Call& call = capture.calls[index];
    if ((!filter_.kinds.empty() && !filter_.kinds.contains(call.kind)) ||
        (filter_.only_problems && !problem_at(recording, index)) ||
        (filter_.only_changes && call.changed.empty()) ||
        (filter_.resource && !trace::involves(capture, index, *filter_.resource)))
        return false;
    if (words.empty()) return true;
    search_texts_.resize(capture.calls.size());
    std::string& text = search_texts_[index];
    if (text.empty()) text = search_text(capture, index);
    return std::all_of(words.begin(), words.end(),
                       [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

void TimelineRows::update(const Recording& recording, const TimelineFilter& filter) {
    if (filter == filter_ && recording.revision() == revision_) return;
    const auto count = static_cast<CallIndex>(recording.capture().calls.size());
    CallIndex first = judged_ - std::min(judged_, unsettled_calls);
    search_texts_.resize(std::min<std::size_t>(search_texts_.size(), first));
    if (filter != filter_ || (filter.only_problems && marked_calls_ != recording.marked_calls()))
        first = 0;
    filter_ = filter;
    revision_ = recording.revision();
    marked_calls_ = recording.marked_calls();
    judged_ = count;

    const std::string search = lower_case(filter.search);
    std::vector<std::string_view> words = split(search, ' ');
    std::erase(words, std::string_view());
    calls_.resize(row_of(first));
    for (CallIndex call = first; call < count; ++call) {
        if (passes(recording, call, words)) calls_.push_back(call);
    }
}

std::size_t TimelineRows::row_of(CallIndex call) const {
    return std::lower_bound(calls_.begin(), calls_.end(), call) - calls_.begin();
}

}  // namespace texscope::ui
