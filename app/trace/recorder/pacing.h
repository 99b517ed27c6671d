// Keeps a long run on large textures from spending its time on snapshots that would be thinned out.
// The registry is locked for all of it.
#pragma once

#include "trace/recorder/registry.h"

namespace texscope::recorder {

constexpr const char* skipped_for_speed =
    "the budget was full, and texels this large are then read only now and then";

/// Call after reading texels for so long.
void count_reading_time(i64 nanoseconds);

/// Whether a launch that reaches these is to have no snapshots of its own.
bool is_too_soon_to_read(const std::vector<Resource*>& reached);

/// Reads what such launches have left in the resources of this handle, or with 0 in all. Each
/// snapshot goes to the launch that wrote it last.
void read_skipped(u64 handle = 0);

}  // namespace texscope::recorder
