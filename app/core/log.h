// Messages for the user that are not findings: what a driver said, what was loaded, printf.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "core/finding.h"

namespace texscope {

struct LogEntry {
    Severity severity = Severity::note;
    std::string source;  // "CUDA", "GL", "file", "printf", ...
    std::string text;
    u64 count = 1;
};

/// Keeps the latest entries and folds repeats. Safe to use from any thread.
class Log {
  public:
    using Listener = std::function<void(const LogEntry&)>;

    /// `listener` hears of each entry that is not a repeat, on the thread that adds it.
    explicit Log(Listener listener = {}) : listener_(std::move(listener)) {}

    void add(LogEntry entry);
    void note(std::string source, std::string text) {
        add({Severity::note, std::move(source), std::move(text)});
    }
    void warning(std::string source, std::string text) {
        add({Severity::warning, std::move(source), std::move(text)});
    }
    void error(std::string source, std::string text) {
        add({Severity::error, std::move(source), std::move(text)});
    }
    void clear() { restore({}); }
    /// Replaces all entries, without telling the listener.
    void restore(const std::vector<LogEntry>& entries);

    std::vector<LogEntry> entries() const;
    /// Changes whenever entries() would.
    u64 revision() const;
    /// Allocates nothing, so it can be asked when memory has run out.
    bool contains(std::string_view text) const;

  private:
    Listener listener_;
    mutable std::mutex mutex_;
    std::deque<LogEntry> entries_;
    u64 revision_ = 0;
};

}  // namespace texscope
