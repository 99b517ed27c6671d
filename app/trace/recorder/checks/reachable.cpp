#include "trace/recorder/checks/reachable.h"

namespace texscope::recorder {
namespace {

using instrument::Life;

Life life_of(const Resource& texels) {
    const Resource* const registration = Registry::get().find(texels.parent);
    return registration == nullptr || registration->is_mapped ? Life::alive : Life::unmapped;
}

void add_storage(const Resource& resource, std::vector<instrument::Storage>& storages) {
    if (resource.kind == Kind::memory)
        return storages.push_back({resource.id, 0, resource.handle, resource.bytes, resource.pitch,
                                   resource.row_bytes, life_of(resource)});
    const ArrayInfo array = resource.array_info();
    for (int level = 0; array.texel && level < array.levels; ++level)
        storages.push_back({resource.id, static_cast<u32>(level), 0,
                            array.size_at(level).texels() * array.texel->bytes(), 0, 0,
                            life_of(resource), !array.texel->is_signed_integer()});
}

const Resource* texels_of(const Resource& object) {
    Registry& registry = Registry::get();
    if (const Resource* target = registry.find(object.target)) return target;
    // A range from cuMemMap becomes a new resource when it grows, and so does a buffer mapped anew.
    const Resource* const heir =
        object.address != 0 ? registry.memory_holding(object.address) : nullptr;
    return heir != nullptr && (heir->is_mapped_range || heir->parent != 0) ? heir : nullptr;
}

instrument::ObjectView view_of(const Resource& object, CUcontext context) {
    instrument::ObjectView view{{}, object.kind == Kind::surface};
    const bool is_known = object.target != 0 && object.context == context;
    if (const Resource* const texels = is_known ? texels_of(object) : nullptr) {
        View seen = object.view;
        if (seen.memory) seen.memory->offset = object.address - texels->handle;
        view.record = instrument::view_record(seen, {.array = texels->array_info()});
        view.record.levels = object.levels_seen;
        view.record.life = life_of(*texels);
        // These formats are read as floats whatever the sampler says.
        if (view.record.texel.numeric == Numeric::unorm ||
            view.record.texel.numeric == Numeric::snorm)
            view.record.sampler.read_mode = ReadMode::normalized;
        // CUDA lets a texture on memory reach past its allocation, where the checks have no
        // records.
        const bool fits =
            !seen.memory ||
            seen.memory->offset +
                    (std::max<u64>(seen.memory->size.height, 1) - 1) * seen.memory->pitch +
                    seen.memory->size.width * seen.memory->texel.bytes() <=
                texels->bytes;
        if (fits) view.storage = texels->id;
        view.level = seen.level;
    } else if (is_known && Registry::get().find(object.target_parent) == nullptr) {
        view.record.life = Life::freed;
    }
    view.record.handle = object.handle;
    view.record.id = object.id;
    return view;
}

/// For a pointer into none of the registry's memory, such as the address of a variable.
std::optional<instrument::Storage> unrecorded_storage(u64 address,
                                                      const instrument::DriverBackend& backend,
                                                      u32 id) {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    if (!backend.owns(address) &&
        TEXSCOPE_DRIVER(cuMemGetAddressRange, &base, &bytes, address) == CUDA_SUCCESS)
        return instrument::Storage{id, 0, base, bytes};
    const std::map<u64, FreedMemory>& freed = Registry::get().freed_memory;
    const auto after = freed.upper_bound(address);
    if (after == freed.begin()) return std::nullopt;
    const auto& [start, memory] = *std::prev(after);
    if (address - start >= memory.bytes) return std::nullopt;
    return instrument::Storage{memory.id, 0, start, memory.bytes, 0, 0, Life::freed};
}

}  // namespace

instrument::LaunchRequest describe_resources(CUcontext context,
                                             const instrument::DriverBackend& backend) {
    instrument::LaunchRequest request;
    const Registry& registry = Registry::get();
    // Of views with one handle the last counts. Contexts that share their objects are not told from
    // those that do not, so another context's handle is let through.
    for (const auto& [key, object] : registry.destroyed_objects) {
        if (key.first != context) continue;
        instrument::ViewRecord& record =
            request.views
                .emplace_back(instrument::ObjectView{{key.second}, object.first == Kind::surface})
                .record;
        record.id = object.second;
        record.life = Life::destroyed;
    }
    for (const bool is_own : {false, true}) {
        for (const auto& [id, resource] : registry.resources()) {
            if ((resource.context == context) != is_own || resource.kind == Kind::registration)
                continue;
            resource.is_object() ? request.views.push_back(view_of(resource, context))
                                 : add_storage(resource, request.storages);
        }
    }
    request.find_storage = [&backend, id = instrument::first_unrecorded_id](u64 address) mutable {
        return unrecorded_storage(address, backend, id++);
    };
    request.unknown_ranges = [] {
        return instrument::ranges_for_device_memory(
            instrument::device_attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0);
    };
    return request;
}

}  // namespace texscope::recorder
