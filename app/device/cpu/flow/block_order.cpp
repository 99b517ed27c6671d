// A loop is a strongly connected component. Without the branches back to its header it falls
// apart into smaller ones, which are ordered in the same way.
#include <algorithm>
#include <numeric>
#include <queue>

#include <utility>
#include "device/cpu/flow/flow_graph.h"

namespace texscope::cpu {
namespace {

constexpr u32 unvisited = ~0U;
constexpr int deepest_loop = 200;

/// The registers that depend on what another thread may be about to write.
std::vector<bool> find_polled_registers(const FlowGraph& graph) {
    std::vector<bool> is_polled(graph.registers.size());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
        for (const Block& block : graph.blocks) {
            for (const Step& step : block.steps) {
                const bool polls =
                    step.instruction.is("atom") || step.phase == Phase::result ||
                    !step.instruction.modifier_among("volatile relaxed acquire cv cg").empty() ||
                    std::ranges::any_of(step.reads, [&](u32 read) { return is_polled[read]; });
                for (const u32 written : step.writes) {
                    has_changed = has_changed || (polls && !is_polled[written]);
                    is_polled[written] = is_polled[written] || polls;
                }
            }
        }
    }
    return is_polled;
}

class Ordering {
  public:
    explicit Ordering(FlowGraph& graph)
        : blocks_(graph.blocks), is_polled_(find_polled_registers(graph)) {}

    /// Orders the blocks among `members` that can be reached from the first of them.
    void order(const std::vector<u32>& members, int depth) {
        if (depth > deepest_loop) throw ptx::PtxError("its loops are nested too deeply");
        std::unordered_map<u32, u32> component_of;
        const std::vector<std::vector<u32>> components = find_components(members, component_of);
        const auto for_each_exit = [&](u32 component, const auto& visit) {
            for (const u32 block : components[component]) {
                for (const u32 next : blocks_[block].successors) {
                    const auto found = component_of.find(next);
                    if (found != component_of.end() && found->second != component)
                        visit(found->second, next);
                }
            }
        };
        std::vector<u32> entries(components.size());
        std::vector<u32> headers(components.size(), unvisited);
        headers[component_of[members[0]]] = members[0];
        for (u32 component = 0; component < components.size(); ++component) {
            for_each_exit(component, [&](u32 entered, u32 block) {
                ++entries[entered];
                headers[entered] = std::min(headers[entered], block);
            });
        }
        // Where there is a choice, the order of the PTX is kept.
        std::priority_queue<u32, std::vector<u32>, std::greater<>> ready;
        for (ready.push(members[0]); !ready.empty();) {
            const u32 header = ready.top();
            const u32 component = component_of[header];
            ready.pop();
            for_each_exit(component, [&](u32 entered, u32 /*block*/) {
                if (--entries[entered] == 0) ready.push(headers[entered]);
            });
            add_component(components[component], header, depth);
        }
    }

    std::vector<u32> result;

  private:
    /// Tarjan's algorithm, without recursion. Each component is sorted.
    std::vector<std::vector<u32>> find_components(
        const std::vector<u32>& members, std::unordered_map<u32, u32>& component_of) const {
        struct Mark {
            u32 visit = unvisited, lowest = 0;
        };
        std::unordered_map<u32, Mark> marks;
        for (const u32 member : members) marks[member] = {};
        std::vector<std::vector<u32>> components;
        std::vector<u32> open;
        std::vector<std::pair<u32, std::size_t>> path;
        u32 visits = 0;
        const auto enter = [&](u32 block) {
            marks[block] = {visits, visits};
            ++visits;
            open.push_back(block);
            path.emplace_back(block, 0);
        };
        for (enter(members[0]); !path.empty();) {
            const u32 block = path.back().first;
            Mark& own = marks[block];
            if (path.back().second < blocks_[block].successors.size()) {
                const u32 next = blocks_[block].successors[path.back().second++];
                if (!marks.contains(next) || component_of.contains(next)) continue;
                if (marks[next].visit == unvisited) enter(next);
                own.lowest = std::min(own.lowest, marks[next].visit);
                continue;
            }
            path.pop_back();
            if (!path.empty())
                marks[path.back().first].lowest =
                    std::min(marks[path.back().first].lowest, own.lowest);
            if (own.lowest != own.visit) continue;
            for (components.emplace_back(); !component_of.contains(block); open.pop_back()) {
                component_of[open.back()] = static_cast<u32>(components.size() - 1);
                components.back().push_back(open.back());
            }
            std::ranges::sort(components.back());
        }
        return components;
    }

    void add_component(std::vector<u32> members, u32 header, int depth) {
        if (members.size() == 1 && std::ranges::count(blocks_[header].successors, header) == 0)
            return result.push_back(header);
        const auto latch = static_cast<u32>(blocks_.size());
        bool yields = false;
        for (const u32 member : members) {
            Block& block = blocks_[member];
            for (u32& next : block.successors) {
                yields = yields || (!std::ranges::binary_search(members, next) &&
                                    block.successors.size() == 2 && is_polled_[block.condition]);
                if (next == header) next = latch;
            }
        }
        blocks_.push_back({{}, {header}, 0, yields});
        std::iter_swap(members.begin(), std::ranges::find(members, header));
        order(members, depth + 1);
        result.push_back(latch);
    }

    std::vector<Block>& blocks_;
    std::vector<bool> is_polled_;
};

}  // namespace

void order_blocks(FlowGraph& graph) {
    std::vector<u32> all(graph.blocks.size());
    std::iota(all.begin(), all.end(), 0);
    Ordering ordering(graph);
    ordering.order(all, 0);

    std::vector<u32> places(graph.blocks.size());
    std::vector<Block> ordered;
    for (const u32 block : ordering.result) {
        places[block] = static_cast<u32>(ordered.size());
        ordered.push_back(std::move(graph.blocks[block]));
    }
    for (Block& block : ordered) {
        for (u32& next : block.successors) next = places[next];
    }
    graph.blocks = std::move(ordered);
}

}  // namespace texscope::cpu
