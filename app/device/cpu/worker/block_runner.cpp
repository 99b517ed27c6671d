#include "device/cpu/worker/block_runner.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "device/cpu/natives/natives.h"
#include "device/cpu/sandbox/faults.h"

namespace texscope::cpu {
namespace {

using State = Strand::State;

constexpr u64 gap_bytes = u64{16} << 20;
/// A loop that goes round this often with the same lanes is taken to wait for another thread.
constexpr u32 most_idle_rounds = 256;

u32 first_word(const Row& row, u32 lanes) { return row.lane[std::countr_zero(lanes)]; }

u32 barrier_number(const Row* rows, u32 lanes) { return first_word(rows[0], lanes) % 16; }

u32 named_lanes(const Row& members, u32 lanes) {
    u32 named = 0;
    for_each_lane(lanes, [&](int lane) { named |= members.lane[lane]; });
    return named;
}

}  // namespace

u64 GuardedMemory::reserve(u64 bytes) {
    if (bytes > bytes_ || start_ == nullptr) {
        if (start_ != nullptr) munmap(start_, bytes_ + 2 * gap_bytes);
        bytes_ = bytes;
        void* const memory = mmap(nullptr, bytes + 2 * gap_bytes, PROT_NONE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        start_ = static_cast<u8*>(memory);
        if (memory == MAP_FAILED ||
            mprotect(start_ + gap_bytes, bytes, PROT_READ | PROT_WRITE) != 0)
            end_with_fault("needs more local memory than this machine has");
    }
    return reinterpret_cast<u64>(start_ + gap_bytes);
}

void BlockRunner::start_launch(const LoadedCode& code, const LaunchShape& shape,
                               const Context& common) {
    code_ = &code;
    context_ = common;
    threads_ = static_cast<u32>(shape.block.volume());
    const u32 warps = (threads_ + warp_size - 1) / warp_size;
    thread_indices_.assign(std::size_t{3} * warps, {});
    for (u32 thread = 0; thread < threads_; ++thread) {
        const Dim3 index = shape.block.position_of(thread);
        for (u32 row = thread / warp_size * 3; const u32 value : {index.x, index.y, index.z})
            thread_indices_[row++].lane[thread % warp_size] = value;
    }
    context_.shared = shared_.reserve(shared_memory_bytes);
    context_.local_bytes = u64{code.local_stride} * warps * warp_size;
    context_.local = local_.reserve(context_.local_bytes);
}

Strand& BlockRunner::add_strand() {
    if (spare_.empty()) spare_.push_back(std::make_unique<Strand>());
    strands_.push_back(std::move(spare_.back()));
    spare_.pop_back();
    return *strands_.back();
}

u32 BlockRunner::living_lanes(u32 warp) const {
    u32 lanes = 0;
    for (const auto& strand : strands_) lanes |= strand->warp == warp ? strand->living_lanes() : 0;
    return lanes;
}

void BlockRunner::set_aside(Strand& strand) {
    if (strand.living_lanes() != strand.frame().lanes) strand.split_into(add_strand());
}

void BlockRunner::wait(Strand& strand, State state) {
    set_aside(strand);
    std::copy_n(context_.rows, warp_operand_rows, strand.rows);
    strand.state = state;
}

bool BlockRunner::arrive_at_barrier(Strand& strand) {
    const Frame& frame = strand.frame();
    const u32 number = barrier_number(context_.rows, frame.lanes);
    Barrier& barrier = barriers_[number];
    barrier.expected = first_word(context_.rows[1], frame.lanes);
    const bool waits = static_cast<BarrierKind>(frame.request) != BarrierKind::arrive;
    if (waits) wait(strand, State::at_barrier);
    if (barrier.expected == 0) return !waits;
    // A warp counts as whole, and does so with its lowest lane.
    if ((frame.lanes >> std::countr_zero(living_lanes(strand.warp)) & 1) != 0)
        barrier.arrived += warp_size;
    if (!waits && barrier.arrived >= barrier.expected) release_barrier(number);
    return !waits;
}

bool BlockRunner::arrive_at_warp_operation(Strand& strand) {
    const Frame& frame = strand.frame();
    const u32 absent =
        frame.lanes == all_lanes ? 0 : named_lanes(context_.rows[0], frame.lanes) & ~frame.lanes;
    if (absent != 0 && (absent & living_lanes(strand.warp)) != 0) {
        wait(strand, State::at_warp_operation);
        return false;
    }
    run_warp_operation(static_cast<WarpOperation>(frame.request), frame.lanes, context_.rows);
    return true;
}

bool BlockRunner::keeps_its_turn(Strand& strand) {
    const Frame& frame = strand.frame();
    if (strand.last_yield.block != frame.block || strand.last_yield.lanes != frame.lanes)
        strand.idle_rounds = 0;
    strand.last_yield = {frame.block, frame.lanes};
    if (++strand.idle_rounds < most_idle_rounds) return true;
    strand.idle_rounds = 0;
    set_aside(strand);
    return false;
}

bool BlockRunner::run(Strand& strand) {
    context_.warp = strand.warp;
    context_.thread_index = &thread_indices_[std::size_t{3} * strand.warp];
    if (std::exchange(strand.has_results, false)) std::copy_n(strand.rows, 2, context_.rows);
    for (;;) {
        Frame& frame = *(context_.frame = &strand.frame());
        if (frame.lanes == 0) natives::schedule(context_, 0, 0);
        if (frame.block == no_block) {
            if (!strand.leave_frame()) return false;
            continue;
        }
        switch (code_->chunks[frame.block >> chunk_shift](&context_, &frame)) {
            case Action::go_on: break;
            case Action::call: strand.call(*code_, frame.request); break;
            case Action::exit: strand.exit_lanes(); break;
            case Action::barrier:
                if (!arrive_at_barrier(strand)) return true;
                break;
            case Action::warp_operation:
                if (!arrive_at_warp_operation(strand)) return true;
                break;
            case Action::yield:
                if (!keeps_its_turn(strand)) return true;
        }
    }
}

bool BlockRunner::release_barrier(u32 number) {
    barriers_[number].arrived = 0;
    const auto waits_here = [&](Strand& strand) {
        return strand.state == State::at_barrier &&
               barrier_number(strand.rows, strand.frame().lanes) == number;
    };
    u32 threads = 0;
    u32 votes = 0;
    for (const auto& strand : strands_) {
        if (!waits_here(*strand)) continue;
        threads += std::popcount(strand->frame().lanes);
        if (static_cast<BarrierKind>(strand->frame().request) >= BarrierKind::count)
            for_each_lane(strand->frame().lanes,
                          [&](int lane) { votes += strand->rows[2].lane[lane]; });
    }
    for (const auto& strand : strands_) {
        if (!waits_here(*strand)) continue;
        const auto kind = static_cast<BarrierKind>(strand->frame().request);
        strand->state = State::ready;
        strand->has_results = kind >= BarrierKind::count;
        if (strand->has_results)
            std::ranges::fill(strand->rows[0].lane,
                              kind == BarrierKind::count
                                  ? votes
                                  : (kind == BarrierKind::all ? votes == threads : votes > 0));
    }
    return threads > 0;
}

bool BlockRunner::release_barriers(bool even_if_incomplete) {
    bool has_released = false;
    for (u32 number = 0; number < barriers_.size(); ++number) {
        const Barrier& barrier = barriers_[number];
        const bool is_complete = barrier.expected != 0 && barrier.arrived >= barrier.expected;
        if (is_complete || (even_if_incomplete && !has_released))
            has_released = release_barrier(number) || has_released;
    }
    return has_released;
}

bool BlockRunner::release_warp_operations(bool even_if_incomplete) {
    bool has_released = false;
    for (const auto& leader : strands_) {
        if (leader->state != State::at_warp_operation) continue;
        std::vector<Strand*> group;
        Row rows[warp_operand_rows] = {};
        u32 present = 0;
        for (const auto& other : strands_) {
            if (other->state != State::at_warp_operation || other->warp != leader->warp ||
                other->frame().request != leader->frame().request)
                continue;
            group.push_back(other.get());
            present |= other->frame().lanes;
            for (int row = 0; row < warp_operand_rows; ++row)
                for_each_lane(other->frame().lanes, [&](int lane) {
                    rows[row].lane[lane] = other->rows[row].lane[lane];
                });
        }
        if (!even_if_incomplete &&
            (named_lanes(rows[0], present) & living_lanes(leader->warp) & ~present) != 0)
            continue;
        run_warp_operation(static_cast<WarpOperation>(leader->frame().request), present, rows);
        for (Strand* member : group) {
            std::copy_n(rows, 2, member->rows);
            member->state = State::ready;
            member->has_results = has_released = true;
        }
    }
    return has_released;
}

void BlockRunner::run_and_retire(std::size_t index) {
    while (index < strands_.size()) {
        if (strands_[index]->state != State::ready || run(*strands_[index])) {
            ++index;
            continue;
        }
        spare_.push_back(std::move(strands_[index]));
        strands_.erase(strands_.begin() + static_cast<std::ptrdiff_t>(index));
    }
}

void BlockRunner::start_block(Dim3 index) {
    std::ranges::copy(std::array{index.x, index.y, index.z}, context_.block_index);
    barriers_ = {};
    if (code_->has_block_records != 0) enter_checked_block(context_);
    // A warp that ends hands its stack to the next, which keeps it in the cache.
    for (u32 first = 0; first < threads_; first += warp_size) {
        add_strand().start(*code_, first / warp_size,
                           all_lanes >> (warp_size - std::min<u32>(threads_ - first, warp_size)),
                           context_.local + u64{first} * code_->local_stride);
        run_and_retire(strands_.size() - 1);
    }
}

bool BlockRunner::go_on() {
    if (strands_.empty()) return false;
    const bool has_ready = release_warp_operations(false) || release_barriers(false) ||
                           std::ranges::any_of(strands_, [](const auto& strand) {
                               return strand->state == State::ready;
                           });
    // A lane that never comes to a warp operation would hang a GPU; here the others go on. Once
    // nothing else can run, all threads that have not ended are at a barrier.
    if (!has_ready && !release_warp_operations(true)) release_barriers(true);
    run_and_retire(0);
    return true;
}

}  // namespace texscope::cpu
