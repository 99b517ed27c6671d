#include "device/cpu/fibers.h"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <deque>

#include "device/cpu/faults.h"

namespace texscope::cpu {
namespace {

namespace context = boost::context;

constexpr std::size_t stack_bytes = 512 << 10;  // a GPU thread's limit for local memory
constexpr int warp_size = 32;

enum class State { ready, at_barrier, at_exchange, asking_active, returned };

struct Thread {
    context::fiber fiber;
    State state = State::returned;
    u32 lanes = 0;  // requested mask while waiting, then the lanes that took part
    u64 value = 0;
    u64* values = nullptr;
};

class Block {
  public:
    void run(int count, void (*body)(int)) {
        body_ = body;
        count_ = count;
        // Fibers are kept from block to block: mapping their stacks costs more than most kernels.
        while (std::ssize(threads_) < count) add_fiber();
        for (int i = 0; i < count; ++i) threads_[i].state = State::ready;
        do {
            for (int first = 0; first < count; first += warp_size)
                run_warp(first, std::min(warp_size, count - first));
        } while (open_barrier());
        running_ = -1;
    }

    Thread& wait(State state, u32 lanes, u64 value, u64* values) {
        if (running_ < 0)
            end_with_fault(
                "waited at a barrier or warp operation that texscope did not see in its source");
        Thread& self = threads_[running_];
        self.state = state;
        self.lanes = lanes;
        self.value = value;
        self.values = values;
        scheduler_ = std::move(scheduler_).resume();
        return self;
    }

    Votes votes() const { return votes_; }

  private:
    void add_fiber() {
        const auto number = static_cast<int>(threads_.size());
        threads_.emplace_back().fiber =
            context::fiber(std::allocator_arg, context::protected_fixedsize_stack(stack_bytes),
                           [this, number](context::fiber&& scheduler) -> context::fiber {
                               scheduler_ = std::move(scheduler);
                               for (;;) {
                                   body_(number);
                                   wait(State::returned, 0, 0, nullptr);
                               }
                           });
    }

    /// Runs the warp until each of its threads has returned or waits at the block's barrier.
    void run_warp(int first, int size) {
        do {
            for (running_ = first; running_ < first + size; ++running_) {
                Thread& thread = threads_[running_];
                if (thread.state == State::ready) thread.fiber = std::move(thread.fiber).resume();
            }
            // A lane that never arrives would hang a GPU; here the other lanes continue without it.
        } while (release(first, size, State::at_exchange, true) ||
                 release(first, size, State::asking_active, false) ||
                 release(first, size, State::at_exchange, false));
    }

    /// Releases each group of lanes waiting in `state`; with `whole`, only complete groups.
    bool release(int first, int size, State state, bool whole) {
        const auto lanes_where = [&](auto test) {
            u32 lanes = 0;
            for (int lane = 0; lane < size; ++lane)
                lanes |= u32{test(threads_[first + lane])} << lane;
            return lanes;
        };
        bool released = false;
        for (int leader = first; leader < first + size; ++leader) {
            if (threads_[leader].state != state) continue;
            const u32 wanted = threads_[leader].lanes;
            const u64 place = threads_[leader].value;
            const u32 group = lanes_where([&](const Thread& other) {
                return other.state == state && other.lanes == wanted &&
                       (state == State::at_exchange || other.value == place);
            });
            const u32 living =
                lanes_where([](const Thread& other) { return other.state != State::returned; });
            if (whole && (wanted & living & ~group) != 0) continue;
            u64 values[warp_size] = {};
            for (int lane = 0; lane < size; ++lane)
                values[lane] = (group >> lane & 1) != 0 ? threads_[first + lane].value : 0;
            for (int lane = 0; lane < size; ++lane) {
                if ((group >> lane & 1) == 0) continue;
                Thread& member = threads_[first + lane];
                if (member.values != nullptr) std::copy_n(values, warp_size, member.values);
                member.lanes = group;
                member.state = State::ready;
            }
            released = true;
        }
        return released;
    }

    bool open_barrier() {
        votes_ = {};
        for (int i = 0; i < count_; ++i) {
            if (threads_[i].state != State::at_barrier) continue;
            threads_[i].state = State::ready;
            ++votes_.threads;
            votes_.in_favour += threads_[i].value != 0 ? 1 : 0;
        }
        return votes_.threads > 0;
    }

    std::deque<Thread> threads_;
    context::fiber scheduler_;
    void (*body_)(int) = nullptr;
    int count_ = 0;
    int running_ = -1;
    Votes votes_{};
};

Block& this_block() {
    // Never destroyed: its fibers do not end, and the worker leaves by _exit.
    thread_local Block* const block = new Block;
    return *block;
}

}  // namespace

void run_fibers(int threads, void (*thread)(int)) { this_block().run(threads, thread); }

Votes barrier(int vote) {
    this_block().wait(State::at_barrier, 0, vote != 0 ? 1 : 0, nullptr);
    return this_block().votes();
}

u32 exchange(u32 lanes, u64 value, u64* values) {
    return this_block().wait(State::at_exchange, lanes, value, values).lanes;
}

u32 active_lanes(u64 place) {
    return this_block().wait(State::asking_active, 0, place, nullptr).lanes;
}

}  // namespace texscope::cpu
