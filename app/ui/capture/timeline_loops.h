// Runs of calls that repeat, and the lines of a timeline in which each shows one round.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "trace/capture/capture.h"

namespace texscope::ui {

/// A row is a place in the list of calls that pass the filters.
struct Loop {
    std::size_t first_row = 0;
    std::size_t period = 1;
    std::size_t rounds = 0;
    std::size_t shown_round = 0;
    bool is_unfolded = false;
    /// That of its heading, which its calls follow.
    std::size_t line = 0;

    std::size_t end_row() const { return first_row + period * rounds; }
    std::size_t shown_rows() const { return is_unfolded ? period * rounds : period; }
};

class TimelineLoops {
  public:
    /// The rows before `first_new` are those of the last update.
    void update(const trace::Capture& capture, std::span<const trace::CallIndex> calls,
                std::size_t first_new);
    /// Turns the loop that has this row to its round.
    void show(std::size_t row);
    void toggle(const Loop& loop);

    std::size_t line_count() const { return line_count_; }
    /// A row that is folded away has the line of its loop's heading.
    std::size_t line_of(std::size_t row) const;
    /// Null unless the line is a heading.
    const Loop* heading_at(std::size_t line) const;
    /// The line must not be a heading.
    std::size_t row_at(std::size_t line) const;
    /// Null if the row is in none.
    const Loop* loop_with(std::size_t row) const;

  private:
    std::optional<Loop> loop_from(std::size_t row) const;
    /// The last whose `start` is not beyond `place`; null if there is none.
    const Loop* last_loop(std::size_t Loop::*start, std::size_t place) const;
    void number_lines();

    /// By row: equal for the same call from the same line, and odd for a launch.
    std::vector<u64> likenesses_;
    std::vector<Loop> loops_;
    std::size_t line_count_ = 0;
};

}  // namespace texscope::ui
