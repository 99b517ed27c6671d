// Reading texels from the GPU into the capture's .npy files. The registry is locked for all of it.
#pragma once

#include "trace/recorder/registry.h"

namespace texscope::recorder {

/// Appends to `taken` the keys of a snapshot event for each level that has changed. The resource's
/// context is current, and its work has ended. Returns why it could not, or nothing.
std::string take_snapshots(Resource& resource, std::vector<JsonObject>& taken);

/// A context's stream and pinned memory go with it.
void forget_staging(CUcontext context);

// In snapshot_files.cpp.
/// `shape` is as NumPy has it.
std::string npy_header(TexelLayout texel, const std::vector<u64>& shape);
std::string hash_of(std::string_view file);
/// Unless it is there already. Returns false when there is no room, now and from then on.
bool store_snapshot(const std::string& hash, std::string_view file);

}  // namespace texscope::recorder
