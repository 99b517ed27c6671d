#include "instrument/launch/reach.h"

#include <cstring>
#include <numeric>

namespace texscope::instrument {
namespace {

/// A pointer just past the end belongs to its allocation, unless another starts there.
u32 memory_with(const std::vector<Storage>& storages, u64 address) {
    u32 found = none;
    for (u32 i = 0; i < storages.size(); ++i) {
        if (storages[i].address == 0 || address < storages[i].address) continue;
        if (address - storages[i].address < storages[i].bytes) return i;
        if (address - storages[i].address == storages[i].bytes) found = i;
    }
    return found;
}

void gather_storages(const CheckedKernel& kernel, const LaunchRequest& request,
                     const std::vector<u64>& variable_addresses, Reach& reach) {
    reach.storages = request.storages;
    reach.root_values = variable_addresses;
    std::set<u32> pointer_roots;
    for (const KernelSite& site : kernel.sites) {
        if (site.role == SiteRole::global)
            pointer_roots.insert(site.origin.roots.begin(), site.origin.roots.end());
    }
    for (u32 i = 0; i < kernel.roots.size(); ++i) {
        const Root& root = kernel.roots[i];
        u64& value = reach.root_values[i];
        if (value != 0 && memory_with(reach.storages, value + 1) == none)
            reach.storages.push_back({first_variable_id + i, 0, value, root.bytes});
        if (!root.is_argument() || root.argument >= request.arguments.size() ||
            root.offset + sizeof value > request.arguments[root.argument].size())
            continue;
        std::memcpy(&value, &request.arguments[root.argument][root.offset], sizeof value);
    }
    for (const u32 root : pointer_roots) {
        const u64 value = reach.root_values[root];
        if (!request.find_storage || value == 0 || memory_with(reach.storages, value) != none)
            continue;
        if (const std::optional<Storage> found = request.find_storage(value))
            reach.storages.push_back(*found);
    }
    // An array's address of 0 wraps around, and so sorts last.
    std::stable_sort(
        reach.storages.begin(), reach.storages.end(),
        [](const Storage& a, const Storage& b) { return a.address - 1 < b.address - 1; });
    for (const Storage& storage : reach.storages)
        reach.memory_count += storage.address != 0 ? 1 : 0;
    for (u32 i = 0; i < kernel.roots.size(); ++i)
        reach.root_storages.push_back(
            pointer_roots.contains(i) ? memory_with(reach.storages, reach.root_values[i]) : none);
}

void gather_views(const LaunchRequest& request, Reach& reach) {
    std::map<std::pair<u32, u32>, u32> indices;
    for (u32 i = 0; i < reach.storages.size(); ++i)
        indices[{reach.storages[i].id, reach.storages[i].level}] = i;
    std::map<std::pair<bool, u64>, ViewRecord> sorted;
    for (const ObjectView& view : request.views) {
        ViewRecord& record = sorted[{view.is_surface, view.record.handle}] = view.record;
        const auto found = indices.find({view.storage.value_or(none), view.level});
        record.storage = found != indices.end() ? found->second : none;
    }
    for (const auto& [key, record] : sorted) {
        reach.views.push_back(record);
        reach.texture_count += key.first ? 0 : 1;
    }
}

void add_use(Reach& reach, u32 storage, u32 site, bool is_named) {
    StorageUse& use = reach.uses[storage];
    if (use.sites.empty() || use.sites.back() != site) use.sites.push_back(site);
    use.is_named = use.is_named || is_named;
}

void add_pointer_uses(const KernelSite& site, u32 index, Reach& reach) {
    bool is_placed = false;
    for (const u32 root : site.origin.roots) {
        if (reach.root_storages[root] != none)
            add_use(reach, reach.root_storages[root], index, true);
        is_placed = is_placed || reach.root_storages[root] != none || reach.root_values[root] == 0;
    }
    const std::optional<u32> root = site.origin.only_root();
    reach.has_loose_pointers =
        reach.has_loose_pointers || !root || reach.root_storages[*root] == none;
    for (u32 i = 0; i < reach.memory_count && (!is_placed || site.origin.has_unknown); ++i)
        add_use(reach, i, index, false);
}

void add_object_uses(const KernelSite& site, u32 index, Reach& reach) {
    for (u32 i = 0; i < reach.views.size(); ++i) {
        const ViewRecord& view = reach.views[i];
        if (view.storage == none || (i >= reach.texture_count) != (site.role == SiteRole::surface))
            continue;
        const bool is_named =
            std::any_of(site.origin.roots.begin(), site.origin.roots.end(),
                        [&](u32 root) { return reach.root_values[root] == view.handle; });
        // Arithmetic on handles is rare, but then the root's value is not the handle.
        const bool may_reach = is_named || !site.origin.is_known();
        for (u32 level = 0; may_reach && level < view.levels; ++level)
            add_use(reach, view.storage + level, index, is_named);
    }
}

/// A surface's coordinates become one number, with room for the largest array along each.
std::optional<Affine> position_of(const KernelSite& site,
                                  const std::vector<std::optional<Affine>>& values,
                                  const LaunchShape& shape) {
    constexpr i64 axis_span = 1 << 21;
    if (site.position.empty()) return std::nullopt;
    if (site.role == SiteRole::global) return values[site.position[0]];
    Affine position;
    for (auto axis = site.position.rbegin(); axis != site.position.rend(); ++axis) {
        const std::optional<Affine>& part = values[*axis];
        if (!part || range_of(*part, shape).first < 0 ||
            range_of(*part, shape).second >= axis_span / 2)
            return std::nullopt;
        position.constant = position.constant * axis_span + part->constant;
        for (std::size_t i = 0; i < position.strides.size(); ++i)
            position.strides[i] = position.strides[i] * axis_span +
                                  (index_counts(shape)[i] > 1 ? part->strides[i] : 0);
    }
    return position;
}

}  // namespace

Reach find_reach(const CheckedKernel& kernel, const LaunchRequest& request,
                 const std::vector<u64>& variable_addresses) {
    Reach reach;
    gather_storages(kernel, request, variable_addresses, reach);
    gather_views(request, reach);
    reach.uses.resize(reach.storages.size());
    for (u32 i = 0; i < kernel.sites.size(); ++i) {
        const KernelSite& site = kernel.sites[i];
        if (site.role == SiteRole::global) add_pointer_uses(site, i, reach);
        if (site.role == SiteRole::fetch || site.role == SiteRole::surface)
            add_object_uses(site, i, reach);
    }
    return reach;
}

bool threads_stay_apart(const CheckedKernel& kernel, const std::vector<u32>& sites,
                        const std::vector<std::optional<Affine>>& values,
                        const LaunchShape& shape) {
    std::optional<Affine> first;
    i64 end = 0;
    for (const u32 index : sites) {
        const KernelSite& site = kernel.sites[index];
        const std::optional<Affine> position = position_of(site, values, shape);
        if (!position || (first && first->strides != position->strides)) return false;
        end = first ? std::max(end, position->constant + site.bytes)
                    : position->constant + site.bytes;
        if (!first || position->constant < first->constant) first = position;
    }
    return first && keeps_threads_apart(*first, end - first->constant, shape);
}

}  // namespace texscope::instrument
