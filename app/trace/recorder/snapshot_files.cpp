// Writes snapshot files, deduplicated by content and within the size budget.
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <system_error>

#include "trace/recorder/event_log.h"
#include "trace/recorder/files.h"
#include "trace/recorder/snapshots.h"

namespace texscope::recorder {
namespace {

/// From the first time that the budget was full. Until then NumPy opens every file as it is.
bool compresses = false;

u64 on_disk(u64 bytes) {
    constexpr u64 block_bytes = 4096;
    return (bytes + block_bytes - 1) / block_bytes * block_bytes;
}

std::string compressed(std::string_view bytes) {
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
    return packed;
}

/// By a piece from the middle: noisy floats would take long and gain little.
bool is_worth_compressing(std::string_view file) {
    const std::string_view piece = file.substr(file.size() / 2, 64 << 10);
    return compressed(piece).size() < piece.size() * 3 / 4;
}

bool stop_storing(const std::string& why) {
    if (!control().budget_reached.exchange(true))
        write_note(why + "; from here on no texels are recorded", "budget");
    return false;
}

std::string snapshot_folder() {
    return fmt::format("{}/{}", control().folder.data(), trace::snapshot_folder_name);
}

std::string path_of(const std::string& hash) {
    const std::string plain = fmt::format("{}/{}.npy", snapshot_folder(), hash);
    return compresses && access((plain + ".zst").c_str(), F_OK) == 0 ? plain + ".zst" : plain;
}

/// Frees a part of the budget beyond what is needed, so that it is not done for each snapshot.
void thin_out(u64 needed_bytes) {
    constexpr u64 spare_parts = 4;
    compresses = true;
    std::vector<std::string> hashes;
    for (const trace::SnapshotLedger::File& file : snapshot_ledger().thin(
             needed_bytes + control().budget_bytes / spare_parts,
             [](Id resource) { return Registry::get().find(resource) != nullptr; })) {
        const std::string path = path_of(file.hash);
        struct stat status {};
        if (stat(path.c_str(), &status) != 0 || (status.st_mode & S_IWUSR) == 0 ||
            unlink(path.c_str()) != 0)
            continue;
        control().bytes_stored -= file.bytes;
        hashes.push_back(file.hash);
    }
    if (!hashes.empty()) write_events(event("thinned").add("hashes", hashes).line());
}

}  // namespace

trace::SnapshotLedger& snapshot_ledger() {
    static trace::SnapshotLedger& ledger = *new trace::SnapshotLedger;
    return ledger;
}

bool has_thinned_out() { return compresses; }

bool store_value(const std::string& hash, std::string_view file) {
    static u64 stored_bytes = 0;
    const std::string folder =
        fmt::format("{}/{}", control().folder.data(), trace::variable_folder_name);
    if (access(fmt::format("{}/{}.npy", folder, hash).c_str(), F_OK) == 0) return true;
    if (stored_bytes + on_disk(file.size()) > control().budget_bytes / 4) return false;
    stored_bytes += on_disk(file.size());
    control().bytes_stored += on_disk(file.size());
    return store_file(folder, hash + ".npy", file);
}

bool store_snapshot(const trace::SnapshotLedger::State& state, std::string_view file) {
    trace::Control& shared = control();
    const std::string path = path_of(state.hash);
    if (struct stat status{}; stat(path.c_str(), &status) == 0) {
        // Another process wrote it, and leaves a read-only file alone when it thins out its own.
        if (!snapshot_ledger().has_written(state.hash))
            chmod(path.c_str(), status.st_mode & (S_IRUSR | S_IRGRP | S_IROTH));
        snapshot_ledger().add(state, 0);
        return true;
    }
    const std::string packed = compresses && is_worth_compressing(file) ? compressed(file) : "";
    if (!packed.empty()) file = packed;
    const u64 cost = on_disk(file.size());
    if (const u64 total = shared.bytes_stored += cost; total > shared.budget_bytes)
        thin_out(total - shared.budget_bytes);
    if (shared.bytes_stored > shared.budget_bytes) {
        const bool is_large = shared.budget_bytes >= 10 << 20;
        return stop_storing(
            fmt::format("snapshots have reached their budget of {} {}, which --budget sets",
                        shared.budget_bytes >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB"));
    }
    if (!store_file(snapshot_folder(), state.hash + (packed.empty() ? ".npy" : ".npy.zst"), file))
        return stop_storing("a snapshot could not be written: " +
                            std::generic_category().message(errno));
    snapshot_ledger().add(state, cost);
    return true;
}

}  // namespace texscope::recorder
