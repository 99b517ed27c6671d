// Writes snapshot files, deduplicated by content and within the size budget.
#include <unistd.h>

#include <system_error>

#include "trace/recorder/event_log.h"
#include "trace/recorder/files.h"
#include "trace/recorder/snapshots.h"

namespace texscope::recorder {
namespace {

constexpr u64 disk_block_bytes = 4096;

bool stop_storing(const std::string& why) {
    if (!control().budget_reached.exchange(true))
        write_note(why + "; from here on no texels are recorded", "budget");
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

bool store_snapshot(const std::string& hash, std::string_view file) {
    trace::Control& shared = control();
    const std::string folder =
        fmt::format("{}/{}", shared.folder.data(), trace::snapshot_folder_name);
    if (access(fmt::format("{}/{}.npy", folder, hash).c_str(), F_OK) == 0) return true;
    const u64 cost = (file.size() + disk_block_bytes - 1) / disk_block_bytes * disk_block_bytes;
    if (shared.bytes_stored.fetch_add(cost) + cost > shared.budget_bytes) {
        const bool is_large = shared.budget_bytes >= 10 << 20;
        return stop_storing(
            fmt::format("snapshots have reached their budget of {} {}, which --budget sets",
                        shared.budget_bytes >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB"));
    }
    return store_file(folder, hash + ".npy", file) ||
           stop_storing("a snapshot could not be written: " +
                        std::generic_category().message(errno));
}

}  // namespace texscope::recorder
