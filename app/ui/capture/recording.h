// An open capture and its findings, kept up with the program that is still writing it.
#pragma once

#include <chrono>
#include <map>

#include "trace/capture/reader.h"

namespace texscope::ui {

class Recording {
  public:
    /// Throws FileError.
    explicit Recording(const std::filesystem::path& path);

    /// Reads for no longer than a frame may take.
    void read_on();
    /// Treats it as complete once all that is there now has been read.
    void stop_following() { may_follow_ = false; }

    const trace::Capture& capture() const { return reader_.capture(); }
    const std::vector<Finding>& findings() const { return findings_; }
    /// The gravest finding of each call that has one.
    const std::map<trace::CallIndex, Severity>& marked_calls() const { return marked_calls_; }
    /// Changes whenever the capture or its findings do.
    u64 revision() const { return revision_; }

    /// Until all that was there when it was opened has been read and checked.
    bool is_loading() const { return is_loading_; }
    bool is_live() const { return is_live_; }
    /// Whether there will never be more.
    bool is_complete() const { return is_complete_; }
    /// Whether the findings cover all that has been read.
    bool is_checked() const { return is_checked_; }
    double seconds_to_open() const { return seconds_to_open_; }

  private:
    using Clock = std::chrono::steady_clock;

    void check();

    Clock::time_point opened_ = Clock::now();
    trace::CaptureReader reader_;
    std::vector<Finding> findings_;
    std::map<trace::CallIndex, Severity> marked_calls_;
    u64 revision_ = 0;
    bool may_follow_ = true;
    bool is_loading_ = true;
    bool is_live_ = false;
    bool is_complete_ = false;
    bool is_checked_ = false;
    double seconds_to_open_ = 0;
    Clock::time_point next_look_;
    Clock::time_point next_check_;
};

}  // namespace texscope::ui
