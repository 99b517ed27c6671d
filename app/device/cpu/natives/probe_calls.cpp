// What the debugger's probes call. They log one thread, or count and sample all of them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "device/cpu/natives/external_call.h"
#include "device/cpu/natives/launch.h"
#include "device/cpu/probes.h"
#include "device/cpu/sandbox/faults.h"
#include "device/cpu/texture/lane_loops.h"

namespace texscope::cpu {
namespace {

using probes::Event;
using probes::nobody;

template <class T>
T* at_address(u64 address) {
    return reinterpret_cast<T*>(address);
}

u64 wide_operand(const Context& context, int row, int lane) {
    return take_argument<u64>(context, row, lane);
}

struct Spread {
    u64 lowest, highest, joined;
};

/// Of the addresses in the first two rows.
TEXSCOPE_VECTOR_CODE Spread spread_of(const Context& context, u32 lanes) {
    const u64 first = wide_operand(context, 0, std::countr_zero(lanes));
    u64 lowest = first;
    u64 highest = first;
    u64 joined = 0;
    TEXSCOPE_EVERY_LANE(lane) {
        const u64 own = u64{context.rows[1].lane[lane]} << 32 | context.rows[0].lane[lane];
        const u64 address = lane_flag(lanes, lane) != 0 ? own : first;
        lowest = address < lowest ? address : lowest;
        highest = address > highest ? address : highest;
        joined |= address;
    }
    return {lowest, highest, joined};
}

/// One call of a probe by some lanes of a warp.
class ProbeCall {
  public:
    ProbeCall(Context& context, u32 lanes)
        : context_(context),
          lanes_(lanes),
          state_(*context.launch->probes.load(std::memory_order_relaxed)) {
        // The other blocks only ask whether they run, but do so from other cores.
        if (state_.thread == nobody || state_.block != block()) return;
        for (u32 i = 0; i < state_.pending_count; ++i) log_memory(state_.pending[i]);
        state_.pending_count = 0;
        if (state_.thread / warp_size == context.warp &&
            (lanes >> state_.thread % warp_size & 1) != 0)
            followed_ = static_cast<int>(state_.thread % warp_size);
    }

    void begin() {
        const bool runs = (state_.block == nobody || state_.block == block()) &&
                          std::atomic_ref(state_.is_cancelled).load() == 0;
        std::fill_n(context_.rows[0].lane, warp_size, runs);
        if (state_.rules == 0) return;
        if (context_.core >= state_.core_count) end_with_fault("ran on too many cores to debug");
        std::fill_n(lanes_seen(), state_.line_count, 0);
        if (state_.visits != 0) for_each_lane(lanes_, [&](int lane) { thread(lane) = {}; });
    }

    void point() {
        const u32 number = first(0);
        if (followed_ >= 0) log(Event::point, number);
        if (state_.rules == 0) return;
        const probes::PointRule& rule = at_address<probes::PointRule>(state_.rules)[number];
        if (rule.line != nobody) {
            line_counts()[rule.line] += std::popcount(lanes_ & ~lanes_seen()[rule.line]);
            lanes_seen()[rule.line] |= lanes_;
        }
        if (rule.role != probes::PointRule::elsewhere)
            for_each_lane(lanes_, [&](int lane) { pass(number, rule, lane); });
    }

    void value() {
        const u32 slot = first(0);
        if (followed_ >= 0) log(Event::value, slot, wide_operand(context_, 2, followed_));
        const i32 offset = state_.values != 0 ? at_address<i32>(state_.slot_offsets)[slot] : -1;
        if (offset < 0) return;
        const u32 bytes = first(1);
        for_each_lane(lanes_, [&](int lane) {
            const u64 bits = wide_operand(context_, 2, lane);
            std::memcpy(thread(lane).registers + offset, &bits, bytes);
            thread(lane).has_value = true;
        });
    }

    void region() {
        const u32 number = first(0);
        if (followed_ >= 0) {
            const u64 address = wide_operand(context_, 2, followed_);
            log(Event::region, number, address);
            log_memory({address, address + first(1)});
        }
        if (state_.values != 0 && at_address<u8>(state_.region_flags)[number] != 0)
            for_each_lane(lanes_,
                          [&](int lane) { thread(lane).region = wide_operand(context_, 2, lane); });
    }

    /// Gives the address back, or a harmless one in place of one that would fault.
    void access() {
        const u32 flags = first(2);
        const u32 bytes = flags & 255;
        const bool is_safe = (flags & probes::safe) != 0;
        const bool writes = (flags & probes::writes) != 0;
        if (state_.thread == nobody) {
            if (is_safe) return;
            const Spread spread = spread_of(context_, lanes_);
            const probes::Range all{spread.lowest, spread.highest + bytes};
            if (spread.joined % bytes == 0 && all.end > all.start && is_mapped(all) &&
                !overlaps_watched(all))
                return;
        }
        for_each_lane(is_safe ? (followed_ >= 0 ? 1U << followed_ : 0) : lanes_, [&](int lane) {
            const u64 address = wide_operand(context_, 0, lane);
            const probes::Range range{address, address + bytes};
            if (!is_safe && (address % bytes != 0 || !is_mapped(range)))
                return leave_out(range, writes, lane);
            if (writes && overlaps_watched(range) && state_.watched_handles[0] == 0)
                note_writer(lane);
            if (!writes && lane == followed_) log_memory(range);
            const bool is_shared = address - context_.shared < context_.shared_bytes;
            if (writes && state_.thread != nobody && (lane == followed_ || is_shared))
                state_.pending[state_.pending_count++] = range;
        });
    }

    /// The ImageEvent's words are in the rows from 2 on. Row 1 has the bytes of a surface write.
    void image() {
        if (followed_ >= 0) {
            int row = 2;
            log(Event::image, first(0),
                take_argument<probes::ImageEvent>(context_, row, followed_));
        }
        const u32 bytes = first(1);
        if (bytes == 0 || state_.watched_handles[0] == 0) return;
        for_each_lane(lanes_, [&](int lane) {
            int row = 2;
            const auto event = take_argument<probes::ImageEvent>(context_, row, lane);
            const u64 x = event.coordinates[0];
            const u64 handle = wide_operand(context_, 2, lane);
            if (event.coordinates[1] == state_.watched_row && overlaps_watched({x, x + bytes}) &&
                event.coordinates[2] + event.layer == state_.watched_slice && handle != 0 &&
                std::ranges::count(state_.watched_handles, handle) > 0)
                note_writer(lane);
        });
    }

  private:
    u32 first(int row) const { return context_.rows[row].lane[std::countr_zero(lanes_)]; }
    u64 block() const {
        const u32* const index = context_.block_index;
        return (u64{index[2]} * context_.grid_size[1] + index[1]) * context_.grid_size[0] +
               index[0];
    }
    u64 number_in_grid(int lane) const {
        const u32* const size = context_.block_size;
        return block() * size[0] * size[1] * size[2] + u64{context_.warp} * warp_size + lane;
    }

    probes::CoreState& core() const {
        return *at_address<probes::CoreState>(state_.cores + context_.core * state_.core_bytes);
    }
    probes::WatchingThread& thread(int lane) const {
        return core().threads[context_.warp * warp_size + lane];
    }
    u64* line_counts() const { return reinterpret_cast<u64*>(&core() + 1); }
    u32* lanes_seen() const {
        return reinterpret_cast<u32*>(line_counts() + state_.line_count) +
               u64{context_.warp} * state_.line_count;
    }

    u32* reserve(Event kind, u32 number, u64 bytes) {
        const u64 words = 1 + (bytes + 3) / 4;
        if (state_.log_words + words > state_.log_capacity) {
            state_.is_cut = 1;
            end_with_fault("has filled the debugger's log");
        }
        u32* const start = at_address<u32>(state_.log) + state_.log_words;
        state_.log_words += words;
        *start = number << probes::kind_bits | static_cast<u32>(kind);
        return start + 1;
    }
    void log(Event kind, u32 number) { reserve(kind, number, 0); }
    template <class Payload>
    void log(Event kind, u32 number, const Payload& payload) {
        std::memcpy(reserve(kind, number, sizeof payload), &payload, sizeof payload);
    }
    void log_memory(probes::Range range) {
        const auto bytes = static_cast<u32>(range.end - range.start);
        if (bytes == 0) return;
        u32* const words = reserve(Event::memory, bytes, sizeof(u64) + bytes);
        std::memcpy(words, &range.start, sizeof(u64));
        std::memcpy(words + 2, at_address<u8>(range.start), bytes);
    }

    bool is_mapped(probes::Range range) {
        constexpr u64 most_argument_bytes = 32 << 10;
        const auto holds = [&](probes::Range room) {
            return range.start >= room.start && range.start < room.end && range.end <= room.end;
        };
        if (holds(last_range_)) return true;
        const auto finds = [&](probes::Range room) { return holds(last_range_ = room); };
        const probes::Range* const all = at_address<probes::Range>(state_.ranges);
        return finds({context_.local, context_.local + context_.local_bytes}) ||
               finds({context_.shared, context_.shared + context_.shared_bytes}) ||
               std::any_of(all, all + state_.range_count, finds) ||
               finds({context_.arguments, context_.arguments + most_argument_bytes});
    }

    void leave_out(probes::Range range, bool writes, int lane) {
        alignas(64) static u8 zeros_and_waste[2][64];
        if (lane == followed_)
            log(Event::stray, static_cast<u32>(range.end - range.start), range.start);
        const auto instead = reinterpret_cast<u64>(zeros_and_waste[writes ? 1 : 0]);
        context_.rows[0].lane[lane] = static_cast<u32>(instead);
        context_.rows[1].lane[lane] = static_cast<u32>(instead >> 32);
    }

    bool overlaps_watched(probes::Range range) const {
        return range.start < state_.watched.end && range.end > state_.watched.start;
    }
    void note_writer(int lane) {
        if (lane == followed_) log(Event::watched, 0);
        const std::lock_guard lock(context_.launch->mutex);
        state_.lowest_writer = std::min(state_.lowest_writer, number_in_grid(lane));
    }

    void pass(u32 point, const probes::PointRule& rule, int lane) {
        probes::WatchingThread& own = thread(lane);
        const bool stays = rule.role == probes::PointRule::on_line;
        if (own.is_on_line && (!stays || own.loop_head == point)) end_visit(own, lane);
        if (!stays) return;
        if (!std::exchange(own.is_on_line, true)) own.loop_head = nobody;
        if (rule.is_loop_head) own.loop_head = point;
        own.offset = rule.offset;
    }

    void end_visit(probes::WatchingThread& own, int lane) {
        own.is_on_line = false;
        const bool is_wanted = state_.visit == nobody || state_.visit == own.visits;
        core().most_visits = std::max(core().most_visits, ++own.visits);
        if (!is_wanted || (state_.values != 0 && own.offset < 0 && !own.has_value)) return;
        at_address<u32>(state_.visits)[number_in_grid(lane)] = own.visits;
        if (state_.values == 0) return;
        const u8* const variable =
            own.offset < 0 ? own.registers : at_address<u8>(own.region) + own.offset;
        std::memcpy(at_address<u8>(state_.values) + number_in_grid(lane) * state_.part_bytes,
                    variable + state_.part_offset, state_.part_bytes);
    }

    Context& context_;
    u32 lanes_;
    probes::State& state_;
    /// The lane of the thread that is logged, if it is among these.
    int followed_ = -1;
    probes::Range last_range_{};
};

template <void (ProbeCall::*Body)()>
void probe(Context& context, u32 lanes, u32 /*detail*/) {
    ProbeCall call(context, lanes);
    (call.*Body)();
}

void begin_probes(Context& context, u32 lanes, u32 /*detail*/) {
    auto* const state =
        at_address<probes::State>(wide_operand(context, 0, std::countr_zero(lanes)));
    if (context.launch->probes.load() != state) context.launch->probes = state;
    ProbeCall(context, lanes).begin();
}

}  // namespace

std::span<const ExternalFunction> probe_functions() {
    static constexpr ExternalFunction functions[] = {
        {"texscope_probe_begin", begin_probes},
        {"texscope_probe_point", probe<&ProbeCall::point>},
        {"texscope_probe_value", probe<&ProbeCall::value>},
        {"texscope_probe_region", probe<&ProbeCall::region>},
        {"texscope_probe_access", probe<&ProbeCall::access>},
        {"texscope_probe_image", probe<&ProbeCall::image>}};
    return functions;
}

}  // namespace texscope::cpu
