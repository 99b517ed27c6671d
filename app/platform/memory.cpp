#include "platform/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

#include "core/error.h"

namespace texscope {
namespace {

// Below this size, reading the memory statistics costs more than the allocation.
constexpr std::size_t least_checked_bytes = std::size_t{64} << 20;

/// The number after the word `key`, or without one the file's first word.
std::optional<std::size_t> number_in(const char* path, std::string_view key = {}) {
    std::ifstream file(path);
    for (std::string word; !key.empty() && file >> word && word != key;) continue;
    std::size_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::size_t available_memory() {
    const std::size_t machine = number_in("/proc/meminfo", "MemAvailable:").value_or(~0U) << 10;
    const std::optional<std::size_t> limit = number_in("/sys/fs/cgroup/memory.max");
    if (!limit) return machine;
    // Leave out the page cache, which counts as used but can be reclaimed.
    const std::size_t used = number_in("/sys/fs/cgroup/memory.stat", "anon").value_or(0) +
                             number_in("/sys/fs/cgroup/memory.stat", "shmem").value_or(0);
    return std::min(machine, *limit - std::min(used, *limit));
}

void require_memory(std::size_t bytes) {
    if (bytes <= least_checked_bytes) return;
    if (const std::size_t available = available_memory(); bytes > available)
        throw SystemError(fmt::format("{} ({} MiB more are needed, and {} MiB are free)",
                                      out_of_memory_text, bytes >> 20, available >> 20));
}

}  // namespace texscope
