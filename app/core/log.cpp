#include "core/log.h"

#include <algorithm>

#include "core/limits.h"

namespace texscope {

void Log::add(LogEntry entry) {
    if (entry.text.size() > limits::log_entry_bytes)
        entry.text = entry.text.substr(0, limits::log_entry_bytes) + " … (cut short)";
    {
        const std::lock_guard lock(mutex_);
        ++revision_;
        if (!entries_.empty() && entries_.back().text == entry.text &&
            entries_.back().source == entry.source) {
            entries_.back().count += entry.count;
            return;
        }
        if (entries_.size() == limits::log_entries) entries_.pop_front();
        entries_.push_back(entry);
    }
    if (listener_) listener_(entry);
}

void Log::restore(const std::vector<LogEntry>& entries) {
    const std::lock_guard lock(mutex_);
    ++revision_;
    entries_.assign(entries.begin(), entries.end());
}

std::vector<LogEntry> Log::entries() const {
    const std::lock_guard lock(mutex_);
    return {entries_.begin(), entries_.end()};
}

u64 Log::revision() const {
    const std::lock_guard lock(mutex_);
    return revision_;
}

bool Log::contains(std::string_view text) const {
    const std::lock_guard lock(mutex_);
    return std::any_of(entries_.begin(), entries_.end(),
                       [&](const LogEntry& entry) { return entry.text == text; });
}

}  // namespace texscope
