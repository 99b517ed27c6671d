#include "ui/capture/timeline_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "trace/capture/arguments.h"
#include "trace/capture/describe.h"
#include "trace/texels/moments.h"

namespace texscope::ui {
namespace {

using trace::CallIndex;

// A call's outcome and source line are written after it, and after other threads' calls.
constexpr CallIndex unsettled_calls = 512;

std::string search_text(const trace::Capture& capture, CallIndex index) {
    const trace::Call& call = capture.calls[index];
    std::string text =
        fmt::format("#{} {} {} {} {} {} {}", index + 1, trace::call_title(capture, index),
                    call.name, trace::call_summary(capture, index),
                    trace::place_text(capture, index), call.details().error, call.arguments);
    std::vector<ResourceIndex> resources = trace::pictures_of(capture, index);
    resources.insert(resources.end(), call.resources.begin(), call.resources.end());
    for (const trace::Argument& argument :
         call.launch ? trace::arguments_of(capture, index) : std::vector<trace::Argument>()) {
        text += fmt::format(" {}={}", argument.name, argument.text);
        if (argument.resource) resources.push_back(*argument.resource);
    }
    for (const ResourceIndex resource : resources)
        text += " [" + trace::resource_name(capture, resource) + "]";
    return lower_case(text);
}

/// "array 2" is one term, which neither "array 21" nor a 2 elsewhere matches.
std::vector<std::string> search_terms(std::string_view search) {
    std::vector<std::string> terms;
    for (const std::string_view word : split(search, ' ')) {
        const bool names_resource =
            !terms.empty() && is_one_of(terms.back(), "array memory texture surface buffer") &&
            parse_number(word);
        if (names_resource) terms.back() += fmt::format(" {}]", word);
        if (!names_resource && !word.empty()) terms.emplace_back(word);
    }
    return terms;
}

}  // namespace

std::optional<Severity> problem_at(const Recording& recording, CallIndex call) {
    const auto marked = recording.marked_calls().find(call);
    if (marked != recording.marked_calls().end()) return marked->second;
    const trace::Call& made = recording.capture().calls[call];
    if (made.details().fault != 0) return Severity::error;
    return made.result != 0 || !made.details().gl_error.empty() ? std::optional(Severity::note)
                                                                : std::nullopt;
}

bool TimelineRows::passes(const Recording& recording, CallIndex index,
                          const std::vector<std::string>& terms) {
    const trace::Capture& capture = recording.capture();
    const trace::Call& call = capture.calls[index];
    if ((!filter_.kinds.empty() && !filter_.kinds.contains(call.kind)) ||
        (filter_.only_problems && !problem_at(recording, index)) ||
        (filter_.only_changes && call.changed.empty()) ||
        (filter_.resource && !trace::involves(capture, index, *filter_.resource)))
        return false;
    if (terms.empty()) return true;
    search_texts_.resize(capture.calls.size());
    std::string& text = search_texts_[index];
    if (text.empty()) text = search_text(capture, index);
    return std::all_of(terms.begin(), terms.end(),
                       [&](const std::string& term) { return contains(text, term); });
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

    const std::vector<std::string> terms = search_terms(lower_case(filter.search));
    const std::size_t unchanged = row_of(first);
    calls_.resize(unchanged);
    for (CallIndex call = first; call < count; ++call) {
        if (passes(recording, call, terms)) calls_.push_back(call);
    }
    loops.update(recording.capture(), calls_, unchanged);
}

void TimelineRows::follow(std::optional<CallIndex> call) {
    if (call && std::ranges::binary_search(calls_, *call)) loops.show(row_of(*call));
}

std::size_t TimelineRows::row_of(CallIndex call) const {
    return std::lower_bound(calls_.begin(), calls_.end(), call) - calls_.begin();
}

}  // namespace texscope::ui
