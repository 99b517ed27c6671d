// Reading texels from the GPU into the capture's .npy files. The registry is locked for all of it.
#pragma once

#include "trace/recorder/checks/twin_code.h"
#include "trace/recorder/registry.h"
#include "trace/recording/snapshot_ledger.h"

namespace texscope::recorder {

/// Appends to `taken` the fields of a snapshot event for each level that has changed. The
/// resource's context must be current and its work finished. Returns the reason for a failure, or
/// an empty string.
std::string take_snapshots(Resource& resource, bool is_after_launch,
                           std::vector<JsonObject>& taken);

/// Appends their events to `lines`.
void write_snapshots(const std::vector<JsonObject>& taken, u64 call, std::string_view when,
                     std::string& lines);

/// Of its first level.
u64 bytes_of(const Resource& resource);

/// The variable's value, for a `start` event. Appends the memory that it points into to `reached`.
JsonObject record_variable(const ModuleVariable& variable, CUcontext context,
                           std::vector<Id>& reached);

/// Call when a context is destroyed, which also frees its staging stream and pinned memory.
void forget_staging(CUcontext context);

// In snapshot_files.cpp.
trace::SnapshotLedger& snapshot_ledger();
/// Whether the budget has been full.
bool has_thinned_out();

/// Writes the snapshot unless it exists, and thins out older ones if the budget is full. Returns
/// false once that makes no room, and on all later calls.
bool store_snapshot(const trace::SnapshotLedger::State& state, std::string_view file);
/// For a variable's value, which is never thinned out. All of them get a quarter of the budget.
bool store_value(const std::string& hash, std::string_view file);

}  // namespace texscope::recorder
