#include "debug/thread_trace.h"

#include <fmt/format.h>

#include <cstring>

#include "device/cpu/probes.h"

namespace texscope::debug {
namespace {

using cpu::probes::Event;

/// The log is written by a process that ran the user's kernel, so no number in it is trusted.
class LogReader {
  public:
    LogReader(ThreadTrace& trace, std::span<const u32> words)
        : trace_(trace), code_(*trace.code), rest_(words) {}

    void read() {
        while (!rest_.empty() && trace_.steps.size() <= most_steps) {
            const u32 head = take<u32>();
            read_event(static_cast<Event>(head % (1 << cpu::probes::kind_bits)),
                       head >> cpu::probes::kind_bits);
            ++trace_.end_time;
        }
    }

  private:
    struct Active {
        u32 frame;
        u16 depth;
        /// The last step at each depth of inlining, and the loop head that the newest has passed.
        std::vector<u32> last_steps;
        u32 loop_head = none;
    };

    std::span<const u8> take_bytes(u64 count) {
        const u64 words = (count + 3) / 4;
        if (words > rest_.size())
            throw SystemError("the kernel has overwritten the debugger's log");
        const std::span<const u8> bytes(reinterpret_cast<const u8*>(rest_.data()), count);
        rest_ = rest_.subspan(words);
        return bytes;
    }
    template <class T>
    T take() {
        T value;
        std::memcpy(&value, take_bytes(sizeof value).data(), sizeof value);
        return value;
    }
    u32 step() const { return static_cast<u32>(std::max<std::size_t>(trace_.steps.size(), 1) - 1); }

    void read_event(Event kind, u32 number) {
        const u32 time = trace_.end_time;
        if (kind == Event::point) return pass(number);
        if (kind == Event::watched) trace_.writing_step = step();
        if (kind == Event::stray) trace_.strays.push_back({step(), take<u64>()});
        if (kind == Event::image) add_access(number, take<cpu::probes::ImageEvent>());
        if (kind == Event::region) add_region(number, take<u64>());
        if (kind == Event::memory) {
            const u64 address = take<u64>();
            trace_.memory.write(address, take_bytes(number), time);
        }
        if (kind == Event::value) {
            const Slot& slot = code_.slots.at(number);
            trace_.memory.write(
                register_address(static_cast<u32>(stack_.size()), slot.variable) + slot.offset,
                take_bytes(sizeof(u64)).first(slot.bytes), time);
        }
    }

    void add_region(u32 number, u64 address) {
        if (!code_.regions.at(number).second) return void(trace_.module_regions[number] = address);
        trace_.regions.emplace_back(number, address);
        ++trace_.frames.at(trace_.frames.size() - 1).region_count;
    }

    void add_access(u32 number, const cpu::probes::ImageEvent& event) {
        const ImageSite& site = code_.sites.at(number);
        const bool has_floats =
            site.kind <= AccessKind::gather && site.geometry != Geometry::linear_memory;
        const auto axis = [&](int i) {
            return has_floats ? bits_as<float>(event.coordinates[i])
                              : static_cast<float>(static_cast<i32>(event.coordinates[i]));
        };
        const u32 layer =
            site.geometry == Geometry::linear_memory ? event.coordinates[0] : event.layer;
        trace_.accesses.push_back(
            {step(),
             number,
             bits_as<u64>(event.handle),
             {axis(0), axis(1), axis(2), static_cast<int>(layer), bits_as<float>(event.level)},
             bits_as<Words>(event.data)});
    }

    u32 inlining_depth(u32 scope) const {
        u32 depth = 0;
        for (; code_.info.scopes[scope].parent != none; scope = code_.info.scopes[scope].parent)
            depth += code_.info.scopes[scope].routine.empty() ? 0 : 1;
        return depth;
    }

    void pass(u32 number) {
        const CodePoint& point = code_.points.at(number);
        std::vector<Step>& steps = trace_.steps;
        if (point.kind == CodePoint::Kind::enter) {
            const u32 caller = stack_.empty() || stack_.back().last_steps.empty()
                                   ? none
                                   : stack_.back().last_steps.back();
            stack_.push_back({static_cast<u32>(trace_.frames.size()),
                              static_cast<u16>(caller == none ? 0 : steps[caller].depth + 1)});
            trace_.frames.push_back({caller, trace_.end_time, static_cast<u32>(stack_.size()),
                                     static_cast<u32>(trace_.regions.size())});
            return;
        }
        if (stack_.empty()) return;
        if (point.kind == CodePoint::Kind::leave) return stack_.pop_back();
        Active& active = stack_.back();
        const u32 inlined = inlining_depth(point.scope);
        active.last_steps.resize(inlined + 1, none);
        u32& last = active.last_steps.back();
        const bool is_same_visit =
            last != none && trace_.point(last).line == point.line && active.loop_head != number;
        if (!is_same_visit) active.loop_head = none;
        if (point.is_loop_head) active.loop_head = number;
        if (is_same_visit && last == step()) return;
        last = static_cast<u32>(steps.size());
        steps.push_back({number, active.frame, trace_.end_time,
                         static_cast<u16>(active.depth + inlined), is_same_visit});
    }

    ThreadTrace& trace_;
    const ProbedCode& code_;
    std::span<const u32> rest_;
    std::vector<Active> stack_;
};

}  // namespace

void MemoryHistory::write(u64 address, std::span<const u8> bytes, u32 time) {
    while (!bytes.empty()) {
        const u64 first = address % 4;
        const u64 count = std::min<u64>(4 - first, bytes.size());
        u32 bits = 0;
        std::memcpy(&bits, bytes.data(), count);
        words_[address / 4].push_back(
            {time, bits << 8 * first, static_cast<u8>(((1 << count) - 1) << first)});
        address += count;
        bytes = bytes.subspan(count);
    }
}

std::span<const MemoryHistory::Write> MemoryHistory::writes_of(u64 word, u32 time) const {
    const auto found = words_.find(word);
    if (found == words_.end()) return {};
    return {found->second.begin(), std::ranges::lower_bound(found->second, time, {}, &Write::time)};
}

std::optional<u64> MemoryHistory::read(u64 address, u64 bytes, u32 since, u32 time) const {
    u64 value = 0;
    for (u64 i = 0; i < std::min<u64>(bytes, sizeof value); ++i) {
        const u64 place = (address + i) % 4;
        const std::span<const Write> writes = writes_of((address + i) / 4, time);
        const auto last = std::find_if(writes.rbegin(), writes.rend(), [&](const Write& one) {
            return (one.byte_mask >> place & 1) != 0 || one.time < since;
        });
        if (last == writes.rend() || last->time < since) return std::nullopt;
        value |= u64{last->bits >> 8 * place & 255} << 8 * i;
    }
    return value;
}

bool MemoryHistory::is_written(u64 address, u64 bytes, u32 since, u32 time) const {
    for (u64 word = address / 4; word < (address + bytes + 3) / 4; ++word) {
        const std::span<const Write> writes = writes_of(word, time);
        for (auto one = writes.rbegin(); one != writes.rend() && one->time >= since; ++one) {
            for (u64 byte = std::max(address, 4 * word);
                 byte < std::min(address + bytes, 4 * word + 4); ++byte) {
                if ((one->byte_mask >> byte % 4 & 1) != 0) return true;
            }
        }
    }
    return false;
}

u32 ThreadTrace::time_after(u32 step) const {
    u32 next = step + 1;
    while (next < steps.size() &&
           (steps[next].depth > steps[step].depth ||
            (steps[next].depth == steps[step].depth && steps[next].is_resumed)))
        ++next;
    return next < steps.size() ? steps[next].time : end_time;
}

void ThreadTrace::read_log(std::span<const u32> words) {
    LogReader(*this, words).read();
    if (steps.size() <= most_steps) return;
    end_time = steps.back().time;
    steps.pop_back();
    writing_step = writing_step < most_steps ? writing_step : std::nullopt;
    cut = fmt::format("the debugger holds {} steps of a thread, and this one goes on",
                      with_commas(most_steps));
}

}  // namespace texscope::debug
