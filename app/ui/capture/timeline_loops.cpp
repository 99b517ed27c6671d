#include "ui/capture/timeline_loops.h"

#include <algorithm>

namespace texscope::ui {
namespace {

constexpr std::size_t longest_period = 64;
constexpr std::size_t fewest_rounds = 10;

u64 likeness_of(const trace::Capture& capture, const trace::Call& call) {
    constexpr u64 odd_prime = 1'000'003;
    u64 mixed = std::hash<std::string>()(call.name);
    mixed = mixed * odd_prime + (call.place ? capture.places[*call.place].line.line : 0);
    mixed = mixed * odd_prime + (call.launch ? call.launch->kernel : 0);
    return mixed << 1 | (call.launch ? 1 : 0);
}

}  // namespace

std::optional<Loop> TimelineLoops::loop_from(std::size_t row) const {
    const std::span<const u64> rest = std::span(likenesses_).subspan(row);
    bool has_launch = false;
    for (std::size_t period = 1; period <= longest_period && period * fewest_rounds <= rest.size();
         ++period) {
        has_launch = has_launch || (rest[period - 1] & 1) != 0;
        std::size_t length = period;
        while (has_launch && length < rest.size() && rest[length] == rest[length - period])
            ++length;
        if (length / period >= fewest_rounds) return Loop{row, period, length / period};
    }
    return std::nullopt;
}

void TimelineLoops::update(const trace::Capture& capture, std::span<const trace::CallIndex> calls,
                           std::size_t first_new) {
    likenesses_.resize(std::min(first_new, likenesses_.size()));
    // A loop can begin this far before the rows that prove it one.
    std::size_t row =
        likenesses_.size() - std::min(likenesses_.size(), longest_period * fewest_rounds);
    for (const trace::CallIndex call : calls.subspan(likenesses_.size()))
        likenesses_.push_back(likeness_of(capture, capture.calls[call]));
    std::vector<Loop> earlier;
    for (; !loops_.empty() && loops_.back().end_row() > row; loops_.pop_back()) {
        earlier.push_back(loops_.back());
        row = std::min(row, loops_.back().first_row);
    }
    while (row < likenesses_.size()) {
        std::optional<Loop> loop = loop_from(row);
        row = loop ? loop->end_row() : row + 1;
        if (!loop) continue;
        const auto same = std::ranges::find(earlier, loop->first_row, &Loop::first_row);
        if (same != earlier.end() && same->period == loop->period) {
            loop->is_unfolded = same->is_unfolded;
            loop->shown_round = std::min(same->shown_round, loop->rounds - 1);
        }
        loops_.push_back(*loop);
    }
    number_lines();
}

void TimelineLoops::number_lines() {
    std::size_t row = 0;
    line_count_ = 0;
    for (Loop& loop : loops_) {
        loop.line = line_count_ + loop.first_row - row;
        line_count_ = loop.line + 1 + loop.shown_rows();
        row = loop.end_row();
    }
    line_count_ += likenesses_.size() - row;
}

const Loop* TimelineLoops::last_loop(std::size_t Loop::*start, std::size_t place) const {
    const auto next = std::ranges::upper_bound(loops_, place, {}, start);
    return next == loops_.begin() ? nullptr : &*std::prev(next);
}

const Loop* TimelineLoops::loop_with(std::size_t row) const {
    const Loop* const loop = last_loop(&Loop::first_row, row);
    return loop != nullptr && row < loop->end_row() ? loop : nullptr;
}

void TimelineLoops::show(std::size_t row) {
    if (const Loop* const loop = loop_with(row))
        loops_[loop - loops_.data()].shown_round = (row - loop->first_row) / loop->period;
}

void TimelineLoops::toggle(const Loop& loop) {
    loops_[&loop - loops_.data()].is_unfolded = !loop.is_unfolded;
    number_lines();
}

std::size_t TimelineLoops::line_of(std::size_t row) const {
    const Loop* const loop = last_loop(&Loop::first_row, row);
    if (loop == nullptr) return row;
    if (row >= loop->end_row()) return loop->line + 1 + loop->shown_rows() + row - loop->end_row();
    const std::size_t place = row - loop->first_row;
    if (loop->is_unfolded) return loop->line + 1 + place;
    return loop->line + (place / loop->period == loop->shown_round ? 1 + place % loop->period : 0);
}

const Loop* TimelineLoops::heading_at(std::size_t line) const {
    const Loop* const loop = last_loop(&Loop::line, line);
    return loop != nullptr && loop->line == line ? loop : nullptr;
}

std::size_t TimelineLoops::row_at(std::size_t line) const {
    const Loop* const loop = last_loop(&Loop::line, line);
    if (loop == nullptr) return line;
    const std::size_t place = line - loop->line - 1;
    if (place >= loop->shown_rows()) return loop->end_row() + place - loop->shown_rows();
    return loop->first_row + place + (loop->is_unfolded ? 0 : loop->shown_round * loop->period);
}

}  // namespace texscope::ui
