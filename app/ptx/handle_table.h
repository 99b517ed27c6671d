// Lets a kernel run with another process's texture and surface handles, wherever it gets them from.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

/// A global variable with `handle_places` HandleEntries for textures, and as many for surfaces.
constexpr std::string_view handle_table_name = "texscope_handles";
/// A handle's entry is at the remainder of dividing it by this.
constexpr u64 handle_places = 4096;

struct HandleEntry {
    u64 given = 0;
    u64 used = 0;
};

/// Each texture and surface instruction looks its handle up, and uses 0 for one that is not listed.
/// A module without such instructions gets no table.
Module with_handle_table(Module module);

}  // namespace texscope::ptx
