#include "device/cpu/flow/registers.h"

#include <algorithm>
#include <utility>

#include "device/cpu/abi.h"

namespace texscope::cpu {
namespace {

/// Sorted. Few registers are live at once, so these stay short however long a kernel is.
using RegisterSet = std::vector<u32>;

RegisterSet united(const RegisterSet& a, const RegisterSet& b) {
    RegisterSet both;
    std::ranges::set_union(a, b, std::back_inserter(both));
    return both;
}

bool holds(const RegisterSet& set, u32 number) { return std::ranges::binary_search(set, number); }

bool hides_nan_bits(const ptx::Instruction& instruction) {
    if (instruction.is("tex tld4")) return true;
    if (instruction.is("cvt"))
        return instruction.has("f32") && instruction.modifiers.back() == "f32" &&
               !instruction.has("f64");
    return instruction.is("add sub mul fma mad div rcp sqrt rsqrt ex2 lg2 sin cos min max setp") &&
           instruction.type() == "f32";
}

class Planner {
  public:
    Planner(const FlowGraph& graph, const std::function<bool(const Step&)>& is_lane_dependent)
        : graph_(graph), lives_(graph.blocks.size()) {
        plan_.places.resize(graph.registers.size());
        plan_.blocks.resize(graph.blocks.size());
        for (std::size_t i = 0; i < graph.registers.size(); ++i)
            plan_.places[i].is_varying = plan_.places[i].shows_bits =
                is_interface(static_cast<u32>(i));
        for (const Block& block : graph.blocks) {
            for (const Step& step : block.steps) {
                for (const u32 written : step.writes)
                    plan_.places[written].is_varying |= is_lane_dependent(step);
            }
        }
    }

    RegisterPlan plan() && {
        find_lives();
        find_shown_bits();
        for (bool has_changed = true; has_changed;) {
            has_changed = false;
            for (u32 block = 0; block < graph_.blocks.size(); ++block)
                has_changed = spread_divergence(block) || has_changed;
        }
        std::ranges::copy_if(lives_[0].in, std::back_inserter(plan_.unset),
                             [&](u32 number) { return !is_interface(number); });
        choose_stores();
        choose_offsets();
        return std::move(plan_);
    }

  private:
    struct Lives {
        RegisterSet written, in, out;
    };

    bool is_interface(u32 number) const {
        return graph_.registers[number].interface_word.has_value();
    }

    void find_lives() {
        for (std::size_t i = 0; i < lives_.size(); ++i) {
            const Block& block = graph_.blocks[i];
            std::set<u32> written;
            std::set<u32> needed;
            for (const Step& step : block.steps) {
                for (const u32 read : step.reads) {
                    if (!written.contains(read)) needed.insert(read);
                }
                written.insert(step.writes.begin(), step.writes.end());
            }
            if (block.successors.size() == 2 && !written.contains(block.condition))
                needed.insert(block.condition);
            lives_[i] = {{written.begin(), written.end()}, {needed.begin(), needed.end()}};
        }
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (std::size_t i = lives_.size(); i-- > 0;) {
                Lives& lives = lives_[i];
                const std::size_t known = lives.out.size();
                for (const u32 next : graph_.blocks[i].successors)
                    lives.out = united(lives.out, lives_[next].in);
                if (lives.out.size() == known) continue;
                RegisterSet passing;
                std::ranges::set_difference(lives.out, lives.written, std::back_inserter(passing));
                lives.in = united(lives.in, passing);
                has_changed = true;
            }
        }
    }

    void find_shown_bits() {
        // For each register, those that are copied into it.
        std::vector<std::vector<u32>> sources(graph_.registers.size());
        std::vector<u32> shown;
        for (const Block& block : graph_.blocks) {
            for (const Step& step : block.steps) {
                if (hides_nan_bits(step.instruction)) continue;
                const bool copies = step.instruction.is("mov selp") && step.writes.size() == 1 &&
                                    !is_interface(step.writes[0]);
                std::vector<u32>& list = copies ? sources[step.writes[0]] : shown;
                list.insert(list.end(), step.reads.begin(), step.reads.end());
            }
        }
        while (!shown.empty()) {
            const u32 number = shown.back();
            shown.pop_back();
            if (!std::exchange(plan_.places[number].shows_bits, true))
                shown.insert(shown.end(), sources[number].begin(), sources[number].end());
        }
    }

    /// Whether lanes that wait while the block runs will read the register.
    bool is_awaited(u32 block, u32 number) const {
        return is_interface(number) ||
               std::ranges::any_of(plan_.blocks[block].waiting,
                                   [&](u32 other) { return holds(lives_[other].in, number); });
    }

    /// Returns whether it has found anything new.
    bool spread_divergence(u32 index) {
        const Block& block = graph_.blocks[index];
        const auto is_varying = [&](u32 number) { return plan_.places[number].is_varying; };
        bool has_changed = false;
        for (const Step& step : block.steps) {
            for (const u32 written : step.writes) {
                if (is_varying(written) ||
                    (std::ranges::none_of(step.reads, is_varying) && !is_awaited(index, written)))
                    continue;
                plan_.places[written].is_varying = has_changed = true;
            }
        }
        // Of the blocks that have lanes afterwards, the lowest runs and the others wait.
        const auto hand_on = [&](const std::vector<u32>& taken) {
            std::set<u32> occupied = plan_.blocks[index].waiting;
            occupied.insert(taken.begin(), taken.end());
            const u32 latest = taken.empty() ? no_block : std::ranges::max(taken);
            for (auto next = occupied.begin(); next != occupied.end() && *next <= latest; ++next) {
                std::set<u32>& waiting = plan_.blocks[*next].waiting;
                const std::size_t known = waiting.size();
                waiting.insert(std::next(next), occupied.end());
                has_changed = has_changed || waiting.size() != known;
            }
        };
        if (block.successors.size() < 2 || is_varying(block.condition)) {
            hand_on(block.successors);
        } else {
            for (const u32 next : block.successors) hand_on({next});
        }
        // A call or a wait can end these lanes, or set them aside.
        if (block.yields || (!block.steps.empty() && block.steps.back().phase == Phase::request))
            hand_on({});
        return has_changed;
    }

    void choose_stores() {
        for (u32 block = 0; block < lives_.size(); ++block) {
            for (const u32 number : lives_[block].written) {
                if (holds(lives_[block].out, number) || is_interface(number))
                    plan_.blocks[block].stores.push_back({number, is_awaited(block, number)});
            }
        }
    }

    u32 bytes_of_register(u32 number) const {
        const int bits = graph_.registers[number].bits;
        return plan_.places[number].is_varying && bits > 1 ? std::max(bits / 8 * warp_size, 64) : 8;
    }

    /// Registers whose lives do not overlap share a place, which keeps the Frame in the cache.
    void choose_offsets() {
        std::vector<std::pair<u32, u32>> spans(graph_.registers.size(), {no_block, 0});
        std::vector<u32> first_wait(lives_.size(), no_block);
        const auto extend = [&](const RegisterSet& set, u32 first, u32 last) {
            for (const u32 number : set)
                spans[number] = {std::min(spans[number].first, first),
                                 std::max(spans[number].second, last)};
        };
        for (u32 block = 0; block < lives_.size(); ++block) {
            for (const u32 other : plan_.blocks[block].waiting)
                first_wait[other] = std::min(first_wait[other], block);
            extend(lives_[block].in, std::min(first_wait[block], block), block);
            extend(lives_[block].out, block, block);
        }
        std::vector<std::vector<u32>> starting(lives_.size());
        std::vector<std::vector<u32>> ending(lives_.size());
        u32 end = sizeof(Frame);
        for (u32 number = 0; number < spans.size(); ++number) {
            if (const std::optional<u32> word = graph_.registers[number].interface_word) {
                plan_.places[number].offset = static_cast<u32>(sizeof(Frame) + *word * sizeof(Row));
                end += sizeof(Row);
            } else if (spans[number].first != no_block) {
                starting[spans[number].first].push_back(number);
                ending[spans[number].second].push_back(number);
            }
        }
        std::map<u32, std::vector<u32>> free_offsets;  // by size
        for (std::size_t block = 0; block < lives_.size(); ++block) {
            for (const u32 number : starting[block]) {
                const u32 bytes = bytes_of_register(number);
                std::vector<u32>& free = free_offsets[bytes];
                for (const bool is_empty = free.empty();
                     is_empty && (free.empty() || end % 64 != 0); end += bytes)
                    free.push_back(end);
                plan_.places[number].offset = free.back();
                free.pop_back();
            }
            for (const u32 number : ending[block])
                free_offsets[bytes_of_register(number)].push_back(plan_.places[number].offset);
        }
        plan_.frame_bytes = end;
    }

    const FlowGraph& graph_;
    std::vector<Lives> lives_;
    RegisterPlan plan_;
};

}  // namespace

RegisterPlan plan_registers(const FlowGraph& graph,
                            const std::function<bool(const Step&)>& is_lane_dependent) {
    return Planner(graph, is_lane_dependent).plan();
}

}  // namespace texscope::cpu
