// Between the CPU device's worker and a kernel that the host compiler built.
// Shared with kernels: see portable.h.
#pragma once

#include "core/sampler/texture_inner.h"

namespace texscope::cpu {

/// The point-fetch conversions that are simple enough to inline.
enum class Shortcut : u8 { none, stored_bits, bytes_over_255 };

/// Packs a shortcut and its result type into one word, so that one comparison tests both.
TEXSCOPE_SHARED constexpr u32 shortcut_key(Shortcut shortcut, u32 channels, u32 channel_bytes) {
    return static_cast<u32>(shortcut) << 16 | channels << 8 | channel_bytes;
}

/// What a texture or surface handle points to.
struct TextureObject {
    u8* texels;
    int width, height;
    int row_bytes;
    int fetcher;  // index into Services::fetchers
    TexelLayout layout;
    Sampler sampler;
    u32 shortcut;  // see shortcut_key
    InnerAxis axes[2];
};

/// Words, in a form that is returned in one register.
using WordLanes = u32 __attribute__((vector_size(16)));
using Fetcher = WordLanes (*)(const TextureObject*, float x, float y);

struct Votes {
    int in_favour;
    int threads;
};

struct Services {
    /// Precompiled fetch functions, one per format and filter, which keeps kernel compiles short.
    const Fetcher* fetchers;
    Words (*gather)(const TextureObject*, float x, float y, int channel);
    /// Runs `thread(i)` for each thread of a block, each on a fiber.
    void (*run_fibers)(int threads, void (*thread)(int));
    /// Waits for all of the block's threads that have not returned.
    Votes (*barrier)(int vote);
    /// Waits for the warp's `lanes` and collects each lane's `value` in `values`. Returns the mask
    /// of lanes that took part.
    u32 (*exchange)(u32 lanes, u64 value, u64* values);
    /// The mask of this warp's lanes that wait at the same `place`, once no other lane can run.
    u32 (*active_lanes)(u64 place);
    /// This thread's block of dynamic shared memory. Its address never changes.
    void* (*dynamic_shared)();
    /// Ends the launch as a GPU fault would.
    void (*fault)(const char* what, int x, int y);
    void (*cast_out_of_range)(const char* file, u32 line, double value, const char* type);
};

struct Launch {
    u32 grid_x, grid_y, block_x, block_y;
    void* const* arguments;
    const Services* services;
};

/// A module's one export, named texscope_run: runs `count` blocks from number `first`.
using RunBlocks = void(const Launch* launch, u64 first, u64 count);

}  // namespace texscope::cpu
