// Sets up the launches of checked kernels on one device, and reads what they found. The caller
// makes the launch itself. One launch has to end before the next is prepared, unless the backend's
// calls are in order with the launches.
#pragma once

#include "instrument/launch/stamp_plan.h"
#include "instrument/launch/written_bytes.h"

namespace texscope::instrument {

/// A checked kernel in a loaded module.
struct LoadedKernel {
    std::shared_ptr<const CheckedKernel> code;
    u64 state_address = 0;
    /// One for each root, which is 0 unless it is a global variable.
    std::vector<u64> variable_addresses;
    /// Where dynamic shared memory starts at the latest.
    u32 static_shared_end = 0;
    /// How many blocks of a launch can run at once.
    std::function<u32(const LaunchShape&)> resident_blocks;
};

/// A kernel's hits so far, on the device.
class KernelRecords {
  public:
    /// Throws SystemError if there is no room.
    KernelRecords(Backend& backend, LoadedKernel kernel);

    const LoadedKernel& kernel() const { return kernel_; }
    const CheckedKernel& code() const { return *kernel_.code; }
    /// Forgets the hits, and the coordinates that were seen.
    void reset();

  private:
    friend class CheckSession;
    u64 sites() const { return memory_.address() + code().sites.size() * sizeof(SiteTraits); }
    u64 hit_record(u32 site, Check check) const;
    /// With `are_kept`, the approvals that an earlier launch with the same tables has left.
    /// Otherwise ones that are added to `cleared`.
    u64 approvals_for(std::span<const std::byte> tables, bool are_kept,
                      std::vector<AddressRange>& cleared);

    /// Without approvals, a launch's first threads all take the slow way, which is most of a small
    /// launch's time. Two sets are kept, as textures swap.
    struct KeptApprovals {
        AddressRange memory;
        /// Empty if no launch can use them again.
        std::vector<std::byte> tables;
    };

    Backend& backend_;
    LoadedKernel kernel_;
    Allocation memory_;
    /// The one that was used last comes first.
    std::array<KeptApprovals, 2> approvals_;
    u64 launches_ = 0;
};

struct CheckResults {
    bool has_run = false;
    std::vector<Hit> hits;
    /// The same number as `hits`, if the request asked for them.
    std::vector<std::vector<MarkedRun>> marks;
    /// For each site: hits::Seen.
    std::vector<u32> seen;
};

/// The rules that a launch had to go without, for lack of device memory.
struct DroppedRules {
    std::vector<u32> races;      // the ids of the storage
    std::vector<u32> unwritten;  // likewise
    bool shared_memory = false;
};

class CheckSession {
  public:
    CheckSession(Backend& backend, WrittenBytes& written) : backend_(backend), written_(written) {}

    /// Throws SystemError.
    DroppedRules prepare(KernelRecords& records, const LaunchRequest& request);
    /// The ids of the storage that the launch prepared last can write, strays aside. Nothing if
    /// that is not known.
    std::optional<std::vector<u32>> writable_storage(const CheckedKernel& kernel) const;
    /// After the launch that was prepared last has ended. With `forgets`, the next launch starts
    /// without these hits; otherwise they add up.
    CheckResults collect(KernelRecords& records, bool forgets);
    /// Gives the memory for stamps back, for when the program needs it.
    void release_scratch();
    u64 scratch_bytes() const { return stamps_.bytes() + blocks_.bytes(); }

  private:
    std::vector<StorageRecord> storage_records(const CheckedKernel& kernel, DroppedRules& dropped);
    void place_stamps(const CheckedKernel& kernel, const LaunchRequest& request,
                      std::vector<StorageRecord>& storages, DroppedRules& dropped);
    void place_blocks(const LoadedKernel& loaded, const LaunchShape& shape, DroppedRules& dropped);
    /// Returns the bytes for `tables_`.
    std::vector<std::byte> place_tables(const CheckedKernel& kernel, const LaunchRequest& request,
                                        const std::vector<StorageRecord>& storages);
    RootRecord root_record(u32 root, const LoadedKernel& kernel,
                           const std::vector<StorageRecord>& storages) const;
    std::vector<std::vector<MarkedRun>> read_marks(const CheckedKernel& kernel,
                                                   const std::vector<Hit>& hits, u32 count);

    Backend& backend_;
    WrittenBytes& written_;
    Allocation tables_, stamps_, blocks_, borrowed_, mark_log_;
    u64 next_floor_ = 0;
    u64 block_stride_ = 0;

    // Of the launch that was prepared last.
    CheckState state_{};
    Reach reach_;
    std::vector<WrittenBytes::State> written_states_;
    u64 threads_ = 0;
};

/// What a launch as a whole says about its hits.
struct LaunchFacts {
    const CheckedKernel& kernel;
    const Reach& reach;
    const std::vector<WrittenBytes::State>& written;
    u64 threads;
};

struct RawHit {
    Hit hit;
    u64 last_offset = 0;
};

/// Drops the hits that belong to an idiom or repeat another, and marks those that are mild.
std::vector<Hit> judge_hits(const LaunchFacts& launch, const std::vector<RawHit>& raw);

}  // namespace texscope::instrument
