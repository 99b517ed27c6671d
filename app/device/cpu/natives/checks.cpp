// The bodies of the checks, which a checked kernel calls for one lane after the other.
#include "device/cpu/natives/external_call.h"
#include "device/cpu/natives/launch.h"

#define TEXSCOPE_CUDA_UNIT "instrument/runtime/runtime.cu"
#include "device/cpu/checks/cuda_on_host.h"

/// A copy of the module's own.
alignas(16) unsigned char texscope_state[sizeof(texscope::instrument::CheckState)];

namespace texscope::cpu {
namespace {

namespace checks = instrument;

void stand_in_block(const Context& context) {
    checks::blockIdx = bits_as<checks::Triple<u32>>(context.block_index);
    checks::blockDim = bits_as<checks::Triple<u32>>(context.block_size);
    checks::gridDim = bits_as<checks::Triple<u32>>(context.grid_size);
    checks::shared_window = {context.shared, shared_memory_bytes};
    checks::local_window = {context.local, context.local_bytes};
    checks::constant_window = {context.variables, context.constant_bytes};
    checks::private_window = {context.shared_stamps, context.shared_stamp_bytes};
}

template <auto Body, class Result, class... Parameters>
TEXSCOPE_SHARED void call_each_lane(Context& context, u32 lanes,
                                    Result (* /*type*/)(Parameters...)) {
    stand_in_block(context);
    for_each_lane(lanes, [&](int lane) {
        const Row* const index = context.thread_index;
        checks::threadIdx = {index[0].lane[lane], index[1].lane[lane], index[2].lane[lane]};
        call_for_lane<Parameters...>(context, lane, Body);
    });
}

template <auto Body>
void call_body(Context& context, u32 lanes, u32 /*detail*/) {
    call_each_lane<Body>(context, lanes, Body);
}

/// Every further block would run into the time limit too.
void check_time(Context& context, u32 lanes, u32 detail) {
    call_body<checks::texscope_check_time>(context, lanes, detail);
    for_each_lane(lanes, [&](int lane) {
        if (context.rows[0].lane[lane] != 0) context.launch->is_stopped = true;
    });
}

/// Most writes only have to be noted in a bitmap, where neighbouring lanes share a word.
void track_stores(Context& context, u32 lanes, u32 detail) {
    const int first = std::countr_zero(lanes);
    const u32 tracked = context.rows[1].lane[first];
    const checks::StorageRecord& storage = checks::storage_at(tracked - 1);
    u32 differences = 0;
    for_each_lane(lanes, [&](int lane) { differences |= context.rows[1].lane[lane] ^ tracked; });
    if (differences != 0 || storage.writers != 0)
        return call_body<checks::texscope_track_store>(context, lanes, detail);
    if (storage.written == 0 || checks::state().is_trial) return;

    const u32 bytes = checks::traits_of(context.rows[0].lane[first]).bytes;
    u32* const bitmap = checks::at<u32>(storage.written);
    u64 word = 0;
    u64 bits = 0;
    const auto set_word = [](u32& target, u32 wanted) {
        if (wanted == all_lanes) __atomic_store_n(&target, wanted, __ATOMIC_RELAXED);
        if (wanted != all_lanes && wanted != 0) checks::atomicOr(&target, wanted);
    };
    const auto set_bits = [&] {
        set_word(bitmap[word], static_cast<u32>(bits));
        if (bits >> 32 != 0) set_word(bitmap[word + 1], static_cast<u32>(bits >> 32));
        bits = 0;
    };
    for_each_lane(lanes, [&](int lane) {
        int row = 2;
        const auto offset = take_argument<u64>(context, row, lane);
        if (offset / 32 != word) set_bits();
        word = offset / 32;
        bits |= checks::bitmap_mask(static_cast<i64>(offset), bytes);
    });
    set_bits();
}

void find_traced_lane(Context& context, u32 /*lanes*/, u32 /*detail*/) {
    context.rows[0] = {};
    if (checks::state().traced_thread == hits::unknown_thread) return;
    stand_in_block(context);
    const u64 lane = checks::state().traced_thread -
                     checks::block_number() * checks::block_threads() -
                     u64{context.warp} * warp_size;
    if (lane < warp_size) context.rows[0].lane[lane] = 1;
}

/// enter_checked_block has done it.
void skip_entering(Context& /*context*/, u32 /*lanes*/, u32 /*detail*/) {}

}  // namespace

void start_checked_launch(u64 state) {
    __builtin_memcpy(texscope_state, reinterpret_cast<const void*>(state), sizeof texscope_state);
}

void enter_checked_block(Context& context) {
    if (checks::state().blocks == 0) return;
    stand_in_block(context);

    for (u32 z = 0; z < context.block_size[2]; ++z) {
        for (u32 y = 0; y < context.block_size[1]; ++y) {
            for (u32 x = 0; x < context.block_size[0]; ++x) {
                checks::threadIdx = {x, y, z};
                checks::texscope_enter_block();
            }
        }
    }
    context.shared_stamps = reinterpret_cast<u64>(checks::shared_stamps_of(checks::own_block()));
    context.shared_stamp_bytes = checks::state().block_bytes - sizeof(checks::BlockRecord);
}

std::span<const ExternalFunction> check_functions() {
#define TEXSCOPE_BODY_ROW(name) \
    ExternalFunction { #name, call_body < checks::name> }
    static constexpr ExternalFunction functions[] = {
        TEXSCOPE_BODY_ROW(texscope_check_fetch),   TEXSCOPE_BODY_ROW(texscope_check_surface),
        TEXSCOPE_BODY_ROW(texscope_check_pointer), TEXSCOPE_BODY_ROW(texscope_check_shared),
        TEXSCOPE_BODY_ROW(texscope_report_index),  TEXSCOPE_BODY_ROW(texscope_share_taint),
        TEXSCOPE_BODY_ROW(texscope_trace_access),  TEXSCOPE_BODY_ROW(texscope_before_write),
        TEXSCOPE_BODY_ROW(texscope_after_barrier), TEXSCOPE_BODY_ROW(texscope_leave_block),
        TEXSCOPE_BODY_ROW(texscope_before_fault),  {"texscope_check_time", check_time},
        {"texscope_track_store", track_stores},    {"texscope_is_traced", find_traced_lane},
        {"texscope_enter_block", skip_entering}};
#undef TEXSCOPE_BODY_ROW
    return functions;
}

}  // namespace texscope::cpu
