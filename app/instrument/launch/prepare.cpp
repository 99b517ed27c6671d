#include <bit>
#include <cstring>

#include "instrument/launch/session.h"

namespace texscope::instrument {
namespace {

/// Appends items to the bytes of an upload, and returns their offset.
template <class T>
u64 append(std::vector<std::byte>& bytes, std::span<const T> items) {
    const u64 offset = round_up(bytes.size(), 16);
    bytes.resize(offset + items.size_bytes());
    if (!items.empty()) std::memcpy(&bytes[offset], items.data(), items.size_bytes());
    return offset;
}

bool has_writes(const CheckedKernel& kernel, const StorageUse& use) {
    return std::any_of(use.sites.begin(), use.sites.end(),
                       [&](u32 site) { return kernel.sites[site].writes(); });
}

[[noreturn]] void fail_for_room() {
    throw SystemError("the device has no room for the checks' records");
}

}  // namespace

KernelRecords::KernelRecords(Backend& backend, LoadedKernel kernel)
    : backend_(backend), kernel_(std::move(kernel)) {
    const std::size_t count = code().sites.size();
    // Approvals are read by every thread, so they share no cache line with what is written.
    const u64 records = round_up(16 + count * (sizeof(SiteTraits) + sizeof(SiteRecord) +
                                               hits::check_count * sizeof(HitRecord)),
                                 128);
    const u64 approvals = round_up(count * sizeof(Approval), 128);
    if (!memory_.grow(backend, records + approvals_.size() * approvals)) fail_for_room();
    for (u64 start = memory_.address() + records; KeptApprovals & kept : approvals_) {
        kept.memory = {start, start + approvals};
        start += approvals;
    }
    std::vector<SiteTraits> traits;
    for (const KernelSite& site : code().sites) traits.push_back(site.traits);
    backend.write(memory_.address(), std::as_bytes(std::span(traits)));
}

u64 KernelRecords::hit_record(u32 site, Check check) const {
    return sites() + code().sites.size() * sizeof(SiteRecord) +
           (u64{site} * hits::check_count + static_cast<int>(check)) * sizeof(HitRecord);
}

void KernelRecords::reset() {
    backend_.fill(sites(), 0, memory_.address() + memory_.bytes() - sites());
    launches_ = 0;
    for (KeptApprovals& kept : approvals_) kept.tables.clear();
}

u64 KernelRecords::approvals_for(std::span<const std::byte> tables, bool are_kept,
                                 std::vector<AddressRange>& cleared) {
    const auto suit = [&](const KeptApprovals& kept) {
        return are_kept && std::ranges::equal(kept.tables, tables);
    };
    if (!suit(approvals_[0])) std::swap(approvals_[0], approvals_[1]);
    KeptApprovals& kept = approvals_[0];
    if (!suit(kept)) {
        cleared.push_back(kept.memory);
        kept.tables.assign(tables.begin(), are_kept ? tables.end() : tables.begin());
    }
    return kept.memory.start;
}

std::optional<std::vector<u32>> CheckSession::writable_storage(const CheckedKernel& kernel) const {
    if (kernel.traits.has_unknown_writes) return std::nullopt;
    std::vector<u32> ids;
    for (std::size_t i = 0; i < reach_.storages.size(); ++i) {
        if (has_writes(kernel, reach_.uses[i])) ids.push_back(reach_.storages[i].id);
    }
    return ids;
}

void CheckSession::release_scratch() {
    stamps_ = {};
    blocks_ = {};
}

std::vector<StorageRecord> CheckSession::storage_records(const CheckedKernel& kernel,
                                                         DroppedRules& dropped) {
    std::vector<StorageRecord> records;
    written_states_.clear();
    for (std::size_t i = 0; i < reach_.storages.size(); ++i) {
        const Storage& storage = reach_.storages[i];
        const std::vector<u32>& sites = reach_.uses[i].sites;
        const WrittenBytes::State state = sites.empty() ? WrittenBytes::State{0, storage.bytes}
                                                        : written_.prepare(backend_, storage);
        written_states_.push_back(state);
        if (state.lacks_room) dropped.unwritten.push_back(storage.id);
        if (has_writes(kernel, reach_.uses[i])) written_.note_kernel_writes(storage);
        const bool has_gaps = state.first_gap < storage.bytes;
        StorageRecord& record = records.emplace_back(StorageRecord{storage.address, storage.bytes});
        record.written = storage.coverage != 0 ? storage.coverage : state.bitmap;
        record.marks = storage.marks;
        record.id = storage.id;
        record.pitch = static_cast<u32>(storage.pitch);
        record.row_bytes = static_cast<u32>(storage.row_bytes);
        record.level = static_cast<u8>(storage.level);
        record.texel_bytes = static_cast<u8>(storage.texel_bytes);
        record.life = storage.life;
        record.reports_unwritten =
            has_gaps && !kernel.traits.is_library && !kernel.traits.has_unknown_writes;
        record.tracks_writes = has_gaps || storage.coverage != 0 || storage.is_watched;
        record.is_watched = storage.is_watched;
        record.holds_unsigned = storage.holds_unsigned;
    }
    return records;
}

void CheckSession::place_stamps(const CheckedKernel& kernel, const LaunchRequest& request,
                                std::vector<StorageRecord>& storages, DroppedRules& dropped) {
    // Asking the driver is slow, so that is put off until the memory at hand is not enough.
    StampPlan plan = plan_stamps(kernel, request, reach_, [&] { return stamps_.bytes(); });
    if (!plan.left_out.empty())
        plan = plan_stamps(kernel, request, reach_, [&] {
            return std::max(stamps_.bytes(), (stamps_.bytes() + backend_.free_bytes()) / 2);
        });
    dropped.races = plan.left_out;
    if (plan.storages.empty()) return;
    if (!stamps_.grow(backend_, plan.bytes)) {
        for (const StorageStamps& lost : plan.storages)
            dropped.races.push_back(storages[lost.storage].id);
        return;
    }
    // Each launch's stamps are above all earlier ones, so they are cleared only when the range
    // ends.
    const u64 span = u64{1} << plan.widths.bits;
    if (next_floor_ > ~u64{0} - 2 * (span - 1) - 1) {
        backend_.fill(stamps_.address(), 0, stamps_.bytes());
        next_floor_ = 0;
    }
    state_.stamps = plan.widths.layout;
    state_.stamps.floor = std::max(round_up(next_floor_, span), span);
    next_floor_ = state_.stamps.floor + (span - 1);
    for (const StorageStamps& stamps : plan.storages) {
        StorageRecord& record = storages[stamps.storage];
        record.writers = stamps_.address() + stamps.writers;
        record.readers = stamps.readers ? stamps_.address() + *stamps.readers : 0;
        record.granule_shift = stamps.granule_shift;
        record.tracks_writes = true;
    }
}

void CheckSession::place_blocks(const LoadedKernel& loaded, const LaunchShape& shape,
                                DroppedRules& dropped) {
    const CheckedKernel& kernel = *loaded.code;
    const KernelTraits& traits = kernel.traits;
    state_.shared_limit = loaded.static_shared_end + shape.shared_bytes;
    if (!traits.needs_block_records() || traits.is_library) return;
    const auto widths =
        choose_widths(shape.block.volume(), kernel.sites.size(), traits.has_barriers, 24);
    if (widths && traits.has_shared_sites && !traits.has_partial_barriers &&
        traits.unknown_accesses.empty()) {
        u32 granule = widths->largest_granule;
        for (const KernelSite& site : kernel.sites) {
            if (site.role == SiteRole::shared ||
                (site.role == SiteRole::global && site.traits.is_generic))
                granule = std::min(granule, site.bytes);
        }
        state_.shared_stamps = widths->layout;
        state_.shared_stamps.floor = u64{1} << 63;
        state_.shared_granule_shift = static_cast<u8>(std::countr_zero(granule));
        state_.shared_granules = static_cast<u32>(round_up(state_.shared_limit, 16) / granule);
    }
    // A few more than can run at once keep the search for a free one short.
    const u64 resident = loaded.resident_blocks(shape);
    state_.block_count =
        static_cast<u32>(std::min<u64>(shape.grid.volume(), resident + resident / 4 + 1));
    const auto stride = [&] {
        return round_up(sizeof(BlockRecord) + 3 * sizeof(u64) * state_.shared_granules, 128);
    };
    if (stride() * state_.block_count > blocks_.bytes() &&
        stride() * state_.block_count > backend_.free_bytes() / 2) {
        dropped.shared_memory = state_.shared_granules != 0;
        state_.shared_granules = 0;
    }
    state_.block_bytes = stride();
    if (!blocks_.grow(backend_, state_.block_bytes * state_.block_count) ||
        !borrowed_.grow(backend_, shape.grid.volume() * sizeof(u32)))
        fail_for_room();
    if (std::exchange(block_stride_, state_.block_bytes) != state_.block_bytes)
        backend_.fill(blocks_.address(), 0, blocks_.bytes());
    state_.blocks = blocks_.address();
    state_.borrowed = borrowed_.address();
}

std::vector<std::byte> CheckSession::place_tables(const CheckedKernel& kernel,
                                                  const LaunchRequest& request,
                                                  const std::vector<StorageRecord>& storages) {
    std::vector<AddressRange> ranges;
    if (kernel.traits.has_unusual_addresses) {
        ranges = {{0, ~u64{0}}};
    } else if (reach_.has_loose_pointers && request.unknown_ranges) {
        ranges = request.unknown_ranges();
    }
    const u64 spoken = round_up(sizeof(LaunchCounters), 128);
    std::vector<std::byte> bytes(spoken + kernel.sites.size() * sizeof(u32));
    const u64 offsets[] = {append<StorageRecord>(bytes, storages),
                           append<ViewRecord>(bytes, reach_.views),
                           append<AddressRange>(bytes, ranges)};
    if (!tables_.grow(backend_, std::bit_ceil(bytes.size()))) fail_for_room();

    state_.counters = tables_.address();
    state_.spoken_sites = tables_.address() + spoken;
    state_.storages = tables_.address() + offsets[0];
    state_.views = tables_.address() + offsets[1];
    state_.unknown_ranges = tables_.address() + offsets[2];
    state_.memory_count = reach_.memory_count;
    state_.texture_count = reach_.texture_count;
    state_.surface_count = static_cast<u32>(reach_.views.size()) - reach_.texture_count;
    state_.unknown_range_count = static_cast<u32>(ranges.size());
    return bytes;
}

RootRecord CheckSession::root_record(u32 root, const LoadedKernel& kernel,
                                     const std::vector<StorageRecord>& storages) const {
    RootRecord record{kernel.variable_addresses[root]};
    record.storage = reach_.root_storages[root];
    record.row_end = 1;
    if (record.storage == none || storages[record.storage].life != Life::alive) return record;
    const StorageRecord& storage = storages[record.storage];
    record.base = storage.base;
    record.tracked = storage.tracks_writes ? record.storage + 1 : 0;
    if (storage.pitch != 0) {
        record.pitch_inverse = ~u64{0} / storage.pitch + 1;
        record.row_end = record.pitch_inverse * storage.row_bytes;
    }
    const u64 readable = storage.readers != 0 ? 0
                                              : (storage.reports_unwritten
                                                     ? written_states_[record.storage].first_gap
                                                     : storage.bytes);
    const std::vector<u32>& sites = reach_.uses[record.storage].sites;
    const bool has_atomics = std::any_of(sites.begin(), sites.end(), [&](u32 site) {
        return kernel.code->sites[site].kind == AccessKind::atomic;
    });
    const u64 writable =
        !storage.has_simple_writes() ? 0 : (has_atomics ? readable : storage.bytes);
    for (int i = 0; i < std::ssize(record.read_limits); ++i) {
        const u64 reach = (u64{1} << i) - 1;
        record.read_limits[i] = readable - std::min(readable, reach);
        record.write_limits[i] = writable - std::min(writable, reach);
    }
    return record;
}

DroppedRules CheckSession::prepare(KernelRecords& records, const LaunchRequest& request) {
    const LoadedKernel& loaded = records.kernel();
    const CheckedKernel& kernel = *loaded.code;
    written_.release_unused();
    reach_ = find_reach(kernel, request, loaded.variable_addresses);
    threads_ = request.shape.grid.volume() * request.shape.block.volume();
    state_ = {};
    DroppedRules dropped;
    std::vector<StorageRecord> storages = storage_records(kernel, dropped);
    place_blocks(loaded, request.shape, dropped);
    place_stamps(kernel, request, storages, dropped);
    const std::vector<std::byte> tables = place_tables(kernel, request, storages);
    if (request.logs_marks && mark_log_.grow(backend_, mark_log_capacity * sizeof(LoggedMark)))
        state_.mark_log = mark_log_.address();
    std::vector<AddressRange> cleared = request.cleared;
    // A trial must not let through the writes that a real launch has approved.
    state_.approvals =
        records.approvals_for(tables, request.keeps_approvals && !request.is_trial, cleared);
    state_.traits = records.memory_.address();
    state_.sites = records.sites();
    state_.hit_records = records.hit_record(0, Check{});
    state_.last_words = request.last_words;
    state_.history = request.history;
    state_.time_limit_nanoseconds = static_cast<u64>(request.time_limit_seconds * 1e9);
    state_.traced_thread = request.traced_thread;
    state_.watched_offset = request.watched_offset;
    state_.is_first_launch = records.launches_ == 0;
    state_.is_trial = request.is_trial;
    state_.trusts_warps = kernel.traits.has_warp_operations;
    state_.stops_faults = request.stops_faults;
    records.launches_ += request.is_trial ? 0 : 1;

    std::vector<RootRecord> roots;
    for (u32 root = 0; root < kernel.roots.size(); ++root)
        roots.push_back(root_record(root, loaded, storages));
    std::vector<std::byte> constants;
    append<CheckState>(constants, {&state_, 1});
    append<RootRecord>(constants, roots);
    const Upload uploads[] = {{tables_.address(), tables}, {loaded.state_address, constants}};
    backend_.set_up(uploads, cleared, request.scans);
    return dropped;
}

}  // namespace texscope::instrument
