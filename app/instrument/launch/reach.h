// What each site of a kernel can reach in one launch.
#pragma once

#include "instrument/launch/request.h"

namespace texscope::instrument {

/// The ids of variables, which are storage too, start here. The root's number is added.
constexpr u32 first_variable_id = 0x80000000;
/// For memory that only the driver knows of. Hits in it are worded like those in variables.
constexpr u32 first_unrecorded_id = 0xc0000000;

struct StorageUse {
    std::vector<u32> sites;
    /// Whether some site is known to go there, and not merely of unknown origin.
    bool is_named = false;
};

struct Reach {
    /// The memory by address, then the arrays.
    std::vector<Storage> storages;
    std::vector<StorageUse> uses;
    u32 memory_count = 0;
    /// The textures by handle, then the surfaces by handle.
    std::vector<ViewRecord> views;
    u32 texture_count = 0;
    /// For each root: its value, and the index of the memory that it points into.
    std::vector<u64> root_values;
    std::vector<u32> root_storages;
    /// Some access may go to memory that is in no storage.
    bool has_loose_pointers = false;
};

/// `variable_addresses` has one for each root, which is 0 unless it is a global variable.
Reach find_reach(const CheckedKernel& kernel, const LaunchRequest& request,
                 const std::vector<u64>& variable_addresses);

/// Whether the sites' positions show that no byte is touched by two threads.
bool threads_stay_apart(const CheckedKernel& kernel, const std::vector<u32>& sites,
                        const std::vector<std::optional<Affine>>& values, const LaunchShape& shape);

}  // namespace texscope::instrument
