// Keeps the cache's size in bounds, without taking what another running texscope needs.
#include <map>

#include "compile/cache.h"
#include "core/limits.h"
#include "platform/files.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

struct Entry {
    fs::path path;
    std::uintmax_t bytes = 0;
};

/// By when they were last used, the latest first.
using Entries = std::multimap<fs::file_time_type, Entry, std::greater<>>;

/// Another process may remove any file meanwhile, so nothing here throws.
void add_entry(const fs::directory_entry& top, Entries& entries) {
    Entry entry{top.path()};
    std::error_code failure;
    fs::file_time_type used = top.last_write_time(failure);
    const auto count = [&](const fs::directory_entry& one) {
        std::error_code no_file;
        const std::uintmax_t bytes = one.file_size(no_file);
        if (no_file) return;
        entry.bytes += bytes;
        used = std::max(used, one.last_write_time(no_file));
    };
    count(top);
    for (fs::recursive_directory_iterator inner(top, failure); !failure && inner != fs::end(inner);
         inner.increment(failure))
        count(*inner);
    entries.emplace(used, entry);
}

void add_entries(const fs::path& folder, Entries& entries) {
    std::error_code failure;
    for (fs::directory_iterator top(folder, failure); !failure && top != fs::end(top);
         top.increment(failure)) {
        if (top->path() != launches_folder()) add_entry(*top, entries);
    }
}

}  // namespace

fs::path launches_folder() { return cache_folder() / "launches"; }

void mark_as_used(const fs::path& entry) {
    std::error_code ignored;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

void prune_cache() {
    Entries entries;
    add_entries(cache_folder(), entries);
    add_entries(launches_folder(), entries);
    const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
    std::uintmax_t total = 0;
    for (const auto& [used, entry] : entries) {
        const std::string name = entry.path.filename();
        const bool is_scratch = name.starts_with("work-") || name.ends_with(".tmp");
        // A kernel is read whole, but the files in a folder are opened when they are needed.
        const bool may_be_in_use = !name.ends_with(".kernel") && used > yesterday;
        total += entry.bytes;
        std::error_code ignored;
        if (!may_be_in_use && (is_scratch || total > limits::cache_bytes))
            fs::remove_all(entry.path, ignored);
    }
}

}  // namespace texscope
