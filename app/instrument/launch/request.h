// A launch, and all that its kernel could reach, as the workbench and the recorder describe it.
#pragma once

#include "instrument/checked_kernel.h"

namespace texscope::instrument {

/// An allocation, or one level of an array. The levels of an array follow each other.
struct Storage {
    u32 id = 0;
    u32 level = 0;
    u64 address = 0;  // 0 for an array
    u64 bytes = 0;
    u64 pitch = 0;  // 0 unless rows end in padding
    u64 row_bytes = 0;
    Life life = Life::alive;
    bool holds_unsigned = false;

    /// For the workbench: a bitmap for the bytes that this launch writes, and a Mark for each
    /// texel.
    u64 coverage = 0;
    u64 marks = 0;
    u32 texel_bytes = 1;
    bool is_watched = false;
};

/// `storage` and `level` say which Storage it starts at. Without one, only its handle is checked.
struct ObjectView {
    ViewRecord record{};
    bool is_surface = false;
    std::optional<u32> storage;
    u32 level = 0;
};

/// What a texture or surface object on that array or memory is to the checks.
ViewRecord view_record(const View& view, const Resource& target);

struct LaunchRequest {
    LaunchShape shape;
    std::vector<std::string> arguments;
    std::vector<Storage> storages;
    std::vector<ObjectView> views;
    /// Asked about a pointer argument that is in none of `storages`. May be empty.
    std::function<std::optional<Storage>(u64 address)> find_storage;
    /// Where memory may be that no Storage describes, in order. An access anywhere else is skipped.
    std::function<std::vector<AddressRange>()> unknown_ranges;

    /// Set to zeros before the launch.
    std::vector<AddressRange> cleared;
    /// Of the launch before. They must not mark what is cleared.
    std::vector<CoverageScan> scans;
    double time_limit_seconds = 0;
    bool logs_marks = false;
    /// See CheckState for these.
    bool stops_faults = false;
    bool is_trial = false;
    /// Whether it may start with an earlier launch's approvals. Not if hits are collected with
    /// `forgets`.
    bool keeps_approvals = false;
    u64 last_words = 0;
    u64 history = 0;
    u64 traced_thread = hits::unknown_thread;
    u64 watched_offset = 0;
};

/// The ranges of this process's address space that a GPU can have memory in. With
/// `reaches_host_memory`, as under HMM, that is all that is mapped.
std::vector<AddressRange> ranges_for_device_memory(bool reaches_host_memory);

}  // namespace texscope::instrument
