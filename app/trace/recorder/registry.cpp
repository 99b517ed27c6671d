#include "trace/recorder/registry.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {

ArrayInfo Resource::array_info() const {
    return {texel,
            {},
            {description.Width, description.Height, description.Depth},
            static_cast<int>(levels.size()),
            (description.Flags & CUDA_ARRAY3D_LAYERED) != 0,
            (description.Flags & CUDA_ARRAY3D_CUBEMAP) != 0};
}

Registry& Registry::get() {
    static auto& registry = *new Registry;
    return registry;
}

Registry::Key Registry::key_of(Kind kind, u64 handle, CUcontext context) {
    return {kind, handle, kind == Kind::texture || kind == Kind::surface ? context : nullptr};
}

Resource& Registry::add(Kind kind, u64 handle, CUcontext context, Id parent) {
    const Id id = ++last_id_;
    handles_[key_of(kind, handle, context)] = id;
    if (kind == Kind::texture || kind == Kind::surface) destroyed_objects.erase({context, handle});
    if (Resource* registration = find(parent)) {
        registration->children.push_back(id);
        bound.insert(id);
    }
    return resources_[id] = {id, kind, handle, context, parent};
}

void Registry::index_levels(const Resource& array) {
    for (int level = 0; CUarray handle : array.levels) levels_[handle] = {array.id, level++};
}

void Registry::remove(Id id, std::vector<Id>& ended) {
    const auto node = resources_.extract(id);
    if (!node) return;
    const Resource& resource = node.mapped();
    ended.push_back(id);
    bound.erase(id);
    if (const auto found = written.find(resource.context); found != written.end())
        found->second.note_whole(id);
    if (resource.is_object())
        destroyed_objects[{resource.context, resource.handle}] = {resource.kind, id};
    if (resource.kind == Kind::memory) freed_memory[resource.handle] = {id, resource.bytes};
    // The handle may have been reused for a newer resource by now.
    const auto handle = handles_.find(key_of(resource.kind, resource.handle, resource.context));
    if (handle != handles_.end() && handle->second == id) handles_.erase(handle);
    for (CUarray level : resource.levels) {
        const auto found = levels_.find(level);
        if (found != levels_.end() && found->second.first == id) levels_.erase(found);
    }
    if (Resource* registration = find(resource.parent)) std::erase(registration->children, id);
    for (const Id child : resource.children) remove(child, ended);
}

void Registry::remove_context(CUcontext context, std::vector<Id>& ended) {
    std::vector<Id> ids;
    for (const auto& entry : resources_) {
        if (entry.second.context == context) ids.push_back(entry.first);
    }
    for (const Id id : ids) remove(id, ended);
    written.erase(context);
    std::erase_if(destroyed_objects,
                  [&](const auto& entry) { return entry.first.first == context; });
}

Resource* Registry::find(Id id) {
    const auto found = resources_.find(id);
    return found != resources_.end() ? &found->second : nullptr;
}

Resource* Registry::find(Kind kind, u64 handle, CUcontext context) {
    const auto found = handles_.find(key_of(kind, handle, context));
    return found != handles_.end() ? find(found->second) : nullptr;
}

Resource* Registry::memory_holding(u64 address, u64 bytes) {
    const auto after = handles_.lower_bound(key_of(Kind::memory, address + bytes, nullptr));
    Resource* const below = after != handles_.begin() ? find(std::prev(after)->second) : nullptr;
    return below != nullptr && below->kind == Kind::memory && address < below->handle + below->bytes
               ? below
               : nullptr;
}

ArrayLevel Registry::array_level(CUarray handle) {
    const auto found = levels_.find(handle);
    return found != levels_.end() ? ArrayLevel{find(found->second.first), found->second.second}
                                  : ArrayLevel{};
}

bool Registry::is_readable(const Resource& resource) {
    const Resource* const registration = find(resource.parent);
    return resource.is_logged && !resource.is_leaving &&
           (resource.kind == Kind::memory || resource.texel) &&
           (registration == nullptr || (registration->is_mapped && !registration->is_leaving));
}

void Registry::track_writes(const Resource& resource) {
    if (!control().checks_kernels) return;
    if (resource.kind == Kind::memory)
        return written[resource.context].add(resource.id, 0, resource.bytes);
    const ArrayInfo array = resource.array_info();
    for (int level = 0; array.texel && level < array.levels; ++level)
        written[resource.context].add(resource.id, level,
                                      array.size_at(level).texels() * array.texel->bytes());
}

void Registry::note_unseen_writes() {
    for (auto& entry : written) entry.second.note_everything();
}

void Registry::mark_all_stale() {
    for (auto& entry : resources_) entry.second.is_stale = true;
}

}  // namespace texscope::recorder
