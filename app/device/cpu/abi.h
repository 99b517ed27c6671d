// Between translated code and the worker that runs it.
//
// The code runs a warp at a time, a thread to a vector lane. It keeps nothing in the processor's
// registers from one basic block to the next: all is in a Frame. So it can return to the worker
// at a barrier or a call, and be entered again at any block.
#pragma once

#include <bit>
#include <vector>

#include "core/portable.h"

namespace texscope::cpu {

constexpr int warp_size = 32;
constexpr u32 all_lanes = ~0U;
/// Room for the most that a block can have, static and dynamic.
constexpr u32 shared_memory_bytes = 320 << 10;

/// A word for each lane.
struct alignas(64) Row {
    u32 lane[warp_size];
};

template <class Visit>
TEXSCOPE_SHARED void for_each_lane(u32 lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct Context;
struct Frame;
struct Launch;

/// A function of the worker that translated code calls, for the active `lanes`. It finds its
/// operands in Context::rows, and leaves its results there. natives/natives.h lists them.
using Native = void (*)(Context& context, u32 lanes, u32 detail);

constexpr int operand_rows = 16;

/// What one core is running.
struct Context {
    Row rows[operand_rows];
    /// x, y and z of the warp's threads.
    const Row* thread_index;
    u32 block_index[3], block_size[3], grid_size[3];
    u32 warp;
    u32 core;
    u32 dynamic_shared_bytes;
    u32 shared_bytes;  // static and dynamic
    /// Generic addresses are the worker's own. So are those of every state space but shared
    /// memory, where they are offsets from `shared`.
    u64 variables, constant_bytes, arguments, shared, local, local_bytes;
    /// The checks' records that no other core touches while this block runs.
    u64 shared_stamps, shared_stamp_bytes;
    /// For cooperative groups; 0 in an ordinary launch.
    u64 grid_workspace;
    const Native* natives;
    Frame* frame;
    Launch* launch;

    /// A 64-bit operand takes two rows.
    template <class T>
    T* operand(int row) {
        return reinterpret_cast<T*>(&rows[row]);
    }
};

/// Blocks are numbered so that lanes which went apart meet again if the lowest always runs first.
/// The bits from here on choose the chunk: a function in machine code.
constexpr int chunk_shift = 12;
constexpr u32 no_block = ~0U;

/// One call of a function by some lanes of a warp. Its registers follow, and then the next Frame.
/// The first of them are a Row for each word of its results and then of its parameters.
struct alignas(64) Frame {
    /// What runs next. `no_block` once all lanes have returned.
    u32 block;
    u32 lanes;
    /// Says more about the Action that was returned.
    u32 request;
    /// `no_block` if no lanes wait.
    u32 lowest_deferred;
    /// Lane 0's local variables.
    u64 local;
    u32 function;
    u32 deferred_count;
    /// Lanes that wait for their turn, the lowest block last.
    struct Deferred {
        u32 block, lanes;
    } deferred[warp_size];
};

/// Why translated code has returned. Frame::block is where it goes on.
enum class Action : u32 {
    go_on,
    /// request: the function's place in the module.
    call,
    /// The lanes end, although their function is not the kernel.
    exit,
    /// request: a BarrierKind. Rows: its number, the threads to wait for or 0 for all, a predicate.
    barrier,
    /// request: a WarpOperation. Rows: the member mask, then up to three words. It gives a word
    /// and a predicate.
    warp_operation,
    /// A round of a loop that may be waiting for another thread.
    yield,
};

enum class BarrierKind : u32 { sync, arrive, count, all, any };

enum class WarpOperation : u32 {
    sync,
    shuffle_up,
    shuffle_down,
    shuffle_butterfly,
    shuffle_index,
    vote_all,
    vote_any,
    vote_uniform,
    vote_ballot,
    match_any,
    match_all,
    reduce_add,
    reduce_and,
    reduce_or,
    reduce_xor,
    reduce_min_unsigned,
    reduce_max_unsigned,
    reduce_min_signed,
    reduce_max_signed,
    elect,
};

struct FunctionInfo {
    u32 first_block;  // `no_block` for a function that is only declared
    u32 frame_bytes;
    /// With the part of the next Frame through which it passes arguments.
    u32 reach_bytes;
    u32 local_bytes;
};

struct ModuleInfo {
    u32 function_count;
    u32 kernel;
    /// From one thread's local memory to the next one's.
    u32 local_stride;
    /// Whether the checks must set up each block's record before its threads start.
    u32 has_block_records;
};

/// Runs the blocks of one chunk.
using RunFrame = Action (*)(Context*, Frame*);

struct LoadedCode : ModuleInfo {
    std::vector<FunctionInfo> functions;
    std::vector<RunFrame> chunks;
};

}  // namespace texscope::cpu
