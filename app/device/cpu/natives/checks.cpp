// The bodies of the checks, which a checked kernel calls for one lane after the other.
#include "device/cpu/natives/external_call.h"
#include "device/cpu/natives/launch.h"

#define TEXSCOPE_CUDA_UNIT "instrument/runtime/runtime.cu"
#include <algorithm>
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

/// Most reads of shared memory are of what was written before the last barrier, and has been read
/// by two threads since. The body would find nothing there, and note nothing but the site.
void check_shared(Context& context, u32 lanes, u32 detail) {
    using Stamp = checks::Stamp<true>;
    const checks::CheckState& state = checks::state();
    const u32 site = context.rows[0].lane[std::countr_zero(lanes)];
    const checks::SiteTraits traits = checks::traits_of(site);
    if (traits.kind != AccessKind::load || state.blocks == 0 || state.shared_granules == 0)
        return call_body<checks::texscope_check_shared>(context, lanes, detail);

    const auto* const writers = checks::at<u64>(context.shared_stamps);
    const u64* const readers = writers + state.shared_granules;
    checks::BlockRecord& block = checks::at<checks::BlockRecord>(context.shared_stamps)[-1];
    const int epoch_shift = state.shared_stamps.value_bits + 2;
    const u64 floor = state.shared_stamps.floor;
    const u32 last_epoch = Stamp::last_epoch();
    const u64 when = floor | u64{last_epoch} << epoch_shift;
    const u32 shift = state.shared_granule_shift;
    const u32 limit = state.shared_limit;
    const u32 bytes = traits.bytes;
    u32 settled = 0;
    for_each_lane(lanes, [&](int lane) {
        const u32 thread = context.warp * warp_size + lane;
        const u32 address = context.rows[1].lane[lane];
        const u64 end = u64{address - context.rows[2].lane[lane]} + bytes;
        if (end > context.rows[3].lane[lane] || address >= limit || (address & (bytes - 1)) != 0)
            return;
        const u64 now = floor | u64{std::min(block.epochs[thread], last_epoch)} << epoch_shift;
        u64 doubts = 0;
        for (u32 granule = address >> shift; granule < (address + bytes) >> shift; ++granule) {
            const u64 written = writers[granule] & when;
            doubts |= ((readers[2 * granule] ^ now) | (readers[2 * granule + 1] ^ now)) & when;
            doubts |= written < floor || written == now ? 1 : 0;
        }
        block.last_sites[thread] = site + 1;
        settled |= u32{doubts == 0} << lane;
    });
    call_body<checks::texscope_check_shared>(context, lanes & ~settled, detail);
    for_each_lane(settled, [&](int lane) { context.rows[0].lane[lane] = 1; });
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

    // The first thread borrows the record. The others would each clear a share of it.
    checks::threadIdx = {0, 0, 0};
    checks::texscope_enter_block();
    checks::BlockRecord& block = checks::own_block();
    for (u32* words : {block.epochs, block.last_sites, block.unwritten_sites})
        std::fill_n(words, checks::block_threads(), 0);
    std::fill_n(checks::shared_stamps_of(block), 3 * checks::state().shared_granules, 0);
    context.shared_stamps = reinterpret_cast<u64>(checks::shared_stamps_of(block));
    context.shared_stamp_bytes = checks::state().block_bytes - sizeof(checks::BlockRecord);
}

std::span<const ExternalFunction> check_functions() {
#define TEXSCOPE_BODY_ROW(name) \
    ExternalFunction { #name, call_body < checks::name> }
    static constexpr ExternalFunction functions[] = {
        TEXSCOPE_BODY_ROW(texscope_check_fetch),   TEXSCOPE_BODY_ROW(texscope_check_surface),
        TEXSCOPE_BODY_ROW(texscope_check_pointer), {"texscope_check_shared", check_shared},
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
