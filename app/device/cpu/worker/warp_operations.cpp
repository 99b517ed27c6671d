#include "device/cpu/worker/warp_operations.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace texscope::cpu {
namespace {

using enum WarpOperation;

/// The lane to read from; nothing if that is out of range.
std::optional<u32> shuffle_source(WarpOperation operation, int lane, u32 offset, u32 control) {
    const int amount = static_cast<int>(offset & 31);
    const int segment = static_cast<int>(control >> 8 & 31);
    const int limit = (lane & segment) | (static_cast<int>(control & 31) & ~segment);
    int source = (lane & segment) | (amount & ~segment);
    if (operation == shuffle_up) source = lane - amount;
    if (operation == shuffle_down) source = lane + amount;
    if (operation == shuffle_butterfly) source = lane ^ amount;
    if (operation == shuffle_up ? source < limit : source > limit) return std::nullopt;
    return source;
}

u32 reduce(WarpOperation operation, u32 a, u32 b) {
    switch (operation) {
        case reduce_add: return a + b;
        case reduce_and: return a & b;
        case reduce_or: return a | b;
        case reduce_xor: return a ^ b;
        case reduce_min_unsigned: return std::min(a, b);
        case reduce_max_unsigned: return std::max(a, b);
        case reduce_min_signed: return std::min<i32>(static_cast<i32>(a), static_cast<i32>(b));
        default: return std::max<i32>(static_cast<i32>(a), static_cast<i32>(b));
    }
}

struct Outcome {
    u32 word;
    bool holds;
};

/// `members` have all arrived, and `lane` is one of them.
Outcome outcome_among(WarpOperation operation, u32 members, int lane, const Row* rows) {
    const u32* const values = rows[1].lane;
    const auto members_where = [&](const auto& holds) {
        u32 found = 0;
        for_each_lane(members, [&](int other) { found |= u32{holds(other)} << other; });
        return found;
    };
    if (operation == elect)
        return {static_cast<u32>(std::countr_zero(members)), lane == std::countr_zero(members)};
    if (operation == match_any || operation == match_all) {
        const u32 alike = members_where([&](int other) {
            return values[other] == values[lane] && rows[2].lane[other] == rows[2].lane[lane];
        });
        return {operation == match_any || alike == members ? alike : 0, alike == members};
    }
    if (operation >= reduce_add) {
        u32 total = values[lane];
        for_each_lane(members & ~(1U << lane),
                      [&](int other) { total = reduce(operation, total, values[other]); });
        return {total, false};
    }
    const u32 votes = members_where([&](int other) { return values[other] != 0; });
    if (operation == vote_ballot) return {votes, false};
    return {operation == vote_any ? votes != 0
                                  : votes == members || (operation == vote_uniform && votes == 0),
            false};
}

}  // namespace

void run_warp_operation(WarpOperation operation, u32 lanes, Row* rows) {
    if (operation == sync) return;
    Row words{};
    Row predicates{};
    const bool depends_on_lane = operation == match_any || operation == elect;
    u32 last_members = 0;
    Outcome outcome{};
    for_each_lane(lanes, [&](int lane) {
        const u32 members = (rows[0].lane[lane] & lanes) | 1U << lane;
        if (operation <= shuffle_index) {
            const std::optional<u32> source =
                shuffle_source(operation, lane, rows[2].lane[lane], rows[3].lane[lane]);
            // What a lane gets from one that takes no part is not defined.
            outcome = {
                (lanes >> source.value_or(lane) & 1) != 0 ? rows[1].lane[source.value_or(lane)] : 0,
                source.has_value()};
        } else if (std::exchange(last_members, members) != members || depends_on_lane) {
            outcome = outcome_among(operation, members, lane, rows);
        }
        words.lane[lane] = outcome.word;
        predicates.lane[lane] = outcome.holds ? 1 : 0;
    });
    rows[0] = words;
    rows[1] = predicates;
}

}  // namespace texscope::cpu
