// Writes snapshot files, deduplicated by content and within the size budget.
#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <system_error>

#include "trace/recorder/event_log.h"
#include "trace/recorder/snapshots.h"

namespace texscope::recorder {
namespace {

constexpr u64 disk_block_bytes = 4096;

bool stop_storing(const std::string& why) {
    if (!control().budget_reached.exchange(true))
        write_note(why + "; from here on only calls are recorded", "budget");
    return false;
}

}  // namespace

std::string npy_header(TexelLayout texel, const std::vector<u64>& shape) {
    constexpr std::size_t preamble_bytes = 10;
    constexpr std::size_t alignment = 64;
    const char kind =
        texel.numeric == Numeric::floating ? 'f' : (texel.is_signed_integer() ? 'i' : 'u');
    std::string text =
        fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                    texel.channel_bytes == 1 ? '|' : '<', kind, texel.channel_bytes,
                    fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    text.append(alignment - 1 - (preamble_bytes + text.size()) % alignment, ' ').append("\n");
    return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(text.size()) + '\0' + text;
}

std::string hash_of(std::string_view file) {
    const XXH128_hash_t hash = XXH3_128bits(file.data(), file.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool store_snapshot(const std::string& hash, std::string_view file) {
    trace::Control& shared = control();
    const std::string path =
        fmt::format("{}/{}/{}.npy", shared.folder.data(), trace::snapshot_folder_name, hash);
    if (access(path.c_str(), F_OK) == 0) return true;
    const u64 cost = (file.size() + disk_block_bytes - 1) / disk_block_bytes * disk_block_bytes;
    if (shared.bytes_stored.fetch_add(cost) + cost > shared.budget_bytes) {
        const bool is_large = shared.budget_bytes >= 10 << 20;
        return stop_storing(
            fmt::format("snapshots have reached their budget of {} {}, which --budget sets",
                        shared.budget_bytes >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB"));
    }
    // Write to a temporary name and rename, so that a killed program leaves no partial snapshot.
    const std::string draft = fmt::format("{}.{}", path, getpid());
    const int out = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    const bool is_stored =
        out >= 0 && write_fully(out, file) && rename(draft.c_str(), path.c_str()) == 0;
    const int cause = errno;
    if (out >= 0) close(out);
    if (is_stored) return true;
    unlink(draft.c_str());
    return stop_storing("a snapshot could not be written: " +
                        std::generic_category().message(cause));
}

}  // namespace texscope::recorder
