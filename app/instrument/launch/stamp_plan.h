// Chooses which storage gets stamps in a launch, and how a stamp's bits are shared out.
#pragma once

#include "instrument/launch/reach.h"

namespace texscope::instrument {

struct StampWidths {
    StampLayout layout{};
    /// Of all that a stamp holds beside the floor.
    int bits = 0;
    u32 largest_granule = 0;
};

/// Nothing if the launch has too many threads and sites for even one byte of value.
std::optional<StampWidths> choose_widths(u64 threads, std::size_t sites, bool has_barriers,
                                         int most_epoch_bits);

struct StorageStamps {
    u32 storage = 0;
    u8 granule_shift = 0;
    /// Offsets into the launch's memory for stamps.
    u64 writers = 0;
    std::optional<u64> readers;
};

struct StampPlan {
    StampWidths widths;
    std::vector<StorageStamps> storages;
    u64 bytes = 0;
    /// The ids of the storage that should have had stamps, and has none for lack of room.
    std::vector<u32> left_out;
};

StampPlan plan_stamps(const CheckedKernel& kernel, const LaunchRequest& request, const Reach& reach,
                      const std::function<u64()>& available_bytes);

}  // namespace texscope::instrument
