// Decides how each register is kept: as one value or one for each lane, and where in the Frame.
#pragma once

#include <set>

#include <functional>
#include "device/cpu/flow/flow_graph.h"

namespace texscope::cpu {

struct RegisterPlan {
    struct Place {
        /// Otherwise all lanes that will read it have the same value.
        bool is_varying = false;
        /// Whether anything but float arithmetic reads it, and so could tell NaNs apart.
        bool shows_bits = false;
        /// Into the Frame. 0 if no value lasts beyond its block.
        u32 offset = 0;
    };
    struct Store {
        u32 target;
        /// Whether lanes that do not run the block still need their old value.
        bool is_masked;
    };
    struct BlockPlan {
        /// The later blocks at which other lanes may be waiting while this one runs.
        std::set<u32> waiting;
        std::vector<Store> stores;
    };

    std::vector<Place> places;
    std::vector<BlockPlan> blocks;
    /// Registers that may be read before they are written. They start as 0, so that runs repeat.
    std::vector<u32> unset;
    u32 frame_bytes = 0;
};

/// The blocks must be in order. `is_lane_dependent` says whether a step's results can differ
/// between lanes whose registers agree.
RegisterPlan plan_registers(const FlowGraph& graph,
                            const std::function<bool(const Step&)>& is_lane_dependent);

}  // namespace texscope::cpu
