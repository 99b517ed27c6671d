#include "instrument/launch/stamp_plan.h"

#include <bit>

#include "instrument/launch/backend.h"

namespace texscope::instrument {
namespace {

constexpr int least_epoch_bits = 12;
constexpr int flag_bits = 2;
/// For all the storage that a launch may reach only through pointers of unknown origin.
constexpr u64 budget_for_unnamed = u64{256} << 20;

struct Need {
    u32 storage;
    u32 granule;
    bool has_reads;
};

std::optional<Need> need_of(const CheckedKernel& kernel, const LaunchShape& shape,
                            const StorageUse& use, u32 storage,
                            const std::vector<std::optional<Affine>>& values) {
    Need need{storage, 4, false};
    bool has_writes = false;
    std::vector<u32> sites;
    for (const u32 index : use.sites) {
        const KernelSite& site = kernel.sites[index];
        if (site.traits.may_race) continue;
        sites.push_back(index);
        // Atomics race only with plain writes, just as reads do.
        (site.writes() && site.kind != AccessKind::atomic ? has_writes : need.has_reads) = true;
        need.granule = std::min(need.granule, site.bytes);
    }
    return has_writes && !threads_stay_apart(kernel, sites, values, shape) ? std::optional(need)
                                                                           : std::nullopt;
}

}  // namespace

std::optional<StampWidths> choose_widths(u64 threads, std::size_t sites, bool has_barriers,
                                         int most_epoch_bits) {
    const auto site_bits = static_cast<int>(std::bit_width(std::max<std::size_t>(sites, 1) - 1));
    const int fixed_bits = static_cast<int>(std::bit_width(threads - 1)) + site_bits + flag_bits;
    for (const u32 granule : {4U, 2U, 1U}) {
        const auto value_bits = static_cast<int>(8 * granule);
        const int spare = 63 - fixed_bits - value_bits;
        if (spare < (has_barriers ? least_epoch_bits : 0)) continue;
        const int epoch_bits = has_barriers ? std::min(spare, most_epoch_bits) : 0;
        return StampWidths{{0, static_cast<u8>(site_bits), static_cast<u8>(epoch_bits),
                            static_cast<u8>(value_bits)},
                           fixed_bits + epoch_bits + value_bits,
                           granule};
    }
    return std::nullopt;
}

StampPlan plan_stamps(const CheckedKernel& kernel, const LaunchRequest& request, const Reach& reach,
                      const std::function<u64()>& available_bytes) {
    StampPlan plan;
    if (request.is_trial || kernel.traits.has_own_ordering || kernel.traits.is_library) return plan;
    const auto values = kernel.expressions.evaluate(request.shape, request.arguments);
    std::vector<Need> needs;
    for (u32 i = 0; i < reach.uses.size(); ++i) {
        if (const std::optional<Need> need =
                need_of(kernel, request.shape, reach.uses[i], i, values))
            needs.push_back(*need);
    }
    if (needs.empty()) return plan;
    // A fetch reads single texels, however wide its result is, and each row must start a granule.
    for (Need& need : needs) {
        for (const ViewRecord& view : reach.views) {
            if (view.storage == none || need.storage - view.storage >= view.levels) continue;
            const u32 row_bytes =
                std::max(view.size[0] >> (need.storage - view.storage), 1U) * view.texel.bytes();
            need.granule =
                std::min<u32>(need.granule, need.has_reads ? view.texel.bytes()
                                                           : 1U << std::countr_zero(row_bytes));
        }
    }
    std::stable_partition(needs.begin(), needs.end(),
                          [&](const Need& need) { return reach.uses[need.storage].is_named; });

    const bool stamps_reads =
        std::any_of(needs.begin(), needs.end(), [](const Need& need) { return need.has_reads; });
    const auto sites =
        std::count_if(kernel.sites.begin(), kernel.sites.end(),
                      [&](const KernelSite& site) { return stamps_reads || site.writes(); });
    const auto widths = choose_widths(request.shape.grid.volume() * request.shape.block.volume(),
                                      sites, kernel.traits.has_barriers, 16);
    plan.widths = widths.value_or(StampWidths());
    u64 budget = widths ? available_bytes() : 0;
    for (const Need& need : needs) {
        const Storage& storage = reach.storages[need.storage];
        if (!reach.uses[need.storage].is_named) budget = std::min(budget, budget_for_unnamed);
        const u32 granule = std::clamp(plan.widths.largest_granule, 1U, need.granule);
        const u64 plane = round_up(storage.bytes, 16) / granule * sizeof(u64);
        const u64 bytes = need.has_reads ? 3 * plane : plane;
        if (bytes > budget) {
            plan.left_out.push_back(storage.id);
            continue;
        }
        plan.storages.push_back(
            {need.storage, static_cast<u8>(std::countr_zero(granule)), plan.bytes,
             need.has_reads ? std::optional(plan.bytes + plane) : std::nullopt});
        plan.bytes += bytes;
        budget -= bytes;
    }
    return plan;
}

}  // namespace texscope::instrument
