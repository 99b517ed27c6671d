// GL registrations, their maps and unmaps, and what is mapped from them.
#include <span>

#include "trace/recorder/call.h"

namespace texscope::recorder {
namespace {

void add_registration(Call& call, const CUgraphicsResource* handle, u32 name, u32 target,
                      unsigned flags) {
    const GlObject object = query_gl_object(name, target);
    const JsonObject json = JsonObject().add("flags", flags).add("gl", to_json(object));
    if (!call.succeeded) {
        call.refused = JsonObject().add("kind", "registration").merge(json);
        return;
    }
    // GL refuses to reallocate a registered texture, and the GL error is the only sign of that.
    listen_for_gl_errors(record_gl_error);
    void* const gl_context = current_gl_context();
    const std::lock_guard lock(Registry::get().mutex);
    Resource& registration =
        Registry::get().add(Kind::registration, address_of(*handle), call.context);
    registration.gl = object;
    registration.gl_context = gl_context;
    call.announce(registration, json);
}

/// Hold the registry's lock. Handles registered from graphics APIs other than GL are skipped.
std::vector<Resource*> registrations(unsigned count, const CUgraphicsResource* handles) {
    std::vector<Resource*> found;
    for (CUgraphicsResource handle : std::span(handles, handles != nullptr ? count : 0)) {
        if (Resource* one = Registry::get().find(Kind::registration, address_of(handle)))
            found.push_back(one);
    }
    return found;
}

std::vector<Id> ids_of(const std::vector<Resource*>& resources) {
    std::vector<Id> ids;
    for (const Resource* resource : resources) ids.push_back(resource->id);
    return ids;
}

void before_map(Call& call, unsigned count, const CUgraphicsResource* handles,
                CUstream /*stream*/) {
    void* const gl_context = current_gl_context();
    std::vector<std::pair<Id, GlObject>> to_check;
    {
        const std::lock_guard lock(Registry::get().mutex);
        for (const Resource* registration : registrations(count, handles)) {
            // In another context the same name may be another object.
            if (registration->gl.exists && registration->gl_context == gl_context)
                to_check.emplace_back(registration->id, registration->gl);
        }
    }
    std::vector<JsonObject> stale;
    for (const auto& then : to_check) {
        const GlObject now = query_gl_object(then.second.name, then.second.target);
        if (now != then.second) stale.emplace_back().add("id", then.first).add("gl", to_json(now));
    }
    call.effects.add_unless_empty("stale", stale);
}

void after_map(Call& call, unsigned count, const CUgraphicsResource* handles, CUstream /*stream*/) {
    const std::lock_guard lock(Registry::get().mutex);
    const std::vector<Resource*> mapped = registrations(count, handles);
    call.effects.add(call.succeeded ? "maps" : "uses", ids_of(mapped));
    for (Resource* registration : mapped) {
        registration->is_mapped = registration->is_mapped || call.succeeded;
        for (const Id child : registration->children) Registry::get().find(child)->is_stale = true;
    }
}

void after_unmap(Call& call, unsigned count, const CUgraphicsResource* handles,
                 CUstream /*stream*/) {
    const std::lock_guard lock(Registry::get().mutex);
    const std::vector<Resource*> unmapped = registrations(count, handles);
    call.effects.add(call.succeeded ? "unmaps" : "uses", ids_of(unmapped));
    for (Resource* registration : unmapped) {
        registration->is_leaving = false;
        registration->is_mapped = registration->is_mapped && !call.succeeded;
    }
}

/// The registration behind `handle`; null if it is unknown or the call failed. Hold the registry's
/// lock.
Resource* source_of_mapping(Call& call, CUgraphicsResource handle) {
    Resource* const registration = Registry::get().find(Kind::registration, address_of(handle));
    if (registration != nullptr) call.uses.push_back(registration->id);
    return call.succeeded ? registration : nullptr;
}

void add_mapped_array(Call& call, Kind kind, const void* array, CUgraphicsResource handle,
                      unsigned layer, unsigned level) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    const Resource* const registration = source_of_mapping(call, handle);
    if (registration == nullptr) return;
    for (const Id id : std::vector(registration->children)) {
        const Resource& child = *registry.find(id);
        if (child.kind != kind || child.mapped_layer != layer || child.mapped_level != level)
            continue;
        if (child.handle == address_of(array)) return call.uses.push_back(id);
        registry.remove(id, call.ends);
    }
    Resource& mapped = add_array(call, kind, address_of(array), registration->id);
    mapped.mapped_layer = layer;
    mapped.mapped_level = level;
}

void add_mapped_pointer(Call& call, const CUdeviceptr* address, const std::size_t* bytes,
                        CUgraphicsResource handle) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    const Resource* const registration = source_of_mapping(call, handle);
    if (registration == nullptr || address == nullptr) return;
    const u64 size = bytes != nullptr ? *bytes : registration->gl.size[0];
    for (const Id id : std::vector(registration->children)) {
        const Resource& child = *registry.find(id);
        if (child.handle == *address && child.bytes == size) return call.uses.push_back(id);
        registry.remove(id, call.ends);
    }
    add_memory(call, *address, size, {}, registration->id);
}

}  // namespace

void hook_interop(HookTable& table) {
    // These two are declared in a header that needs GL's.
    table.after(
        HookTable::Named<void(CUgraphicsResource*, u32, u32, unsigned)>{
            "cuGraphicsGLRegisterImage"},
        add_registration);
    table.after(
        HookTable::Named<void(CUgraphicsResource*, u32, unsigned)>{"cuGraphicsGLRegisterBuffer"},
        [](Call& call, CUgraphicsResource* handle, u32 name, unsigned flags) {
            add_registration(call, handle, name, 0, flags);
        });
    hook_destruction(table, TEXSCOPE_SYMBOL(cuGraphicsUnregisterResource), Kind::registration);
    table.after(TEXSCOPE_NAMED(cuGraphicsResourceSetMapFlags),
                [](Call& call, CUgraphicsResource handle, unsigned flags) {
                    const std::lock_guard lock(Registry::get().mutex);
                    if (source_of_mapping(call, handle) != nullptr)
                        call.effects.add("map_flags", flags);
                });

    table.before(TEXSCOPE_NAMED(cuGraphicsMapResources), before_map);
    table.after(TEXSCOPE_NAMED(cuGraphicsMapResources), after_map);
    table.before(TEXSCOPE_NAMED(cuGraphicsUnmapResources),
                 [](Call& /*call*/, unsigned count, CUgraphicsResource* handles, auto...) {
                     const std::lock_guard lock(Registry::get().mutex);
                     for (Resource* registration : registrations(count, handles))
                         registration->is_leaving = true;
                 });
    table.after(TEXSCOPE_NAMED(cuGraphicsUnmapResources), after_unmap);

    table.after(TEXSCOPE_NAMED(cuGraphicsSubResourceGetMappedArray), [](Call& call, CUarray* array,
                                                                        auto... source) {
        add_mapped_array(call, Kind::array, call.succeeded ? *array : nullptr, source...);
    });
    table.after(TEXSCOPE_NAMED(cuGraphicsResourceGetMappedMipmappedArray),
                [](Call& call, CUmipmappedArray* array, auto handle) {
                    add_mapped_array(call, Kind::mipmapped_array, call.succeeded ? *array : nullptr,
                                     handle, 0, 0);
                });
    table.after(TEXSCOPE_NAMED(cuGraphicsResourceGetMappedPointer), add_mapped_pointer);
}

}  // namespace texscope::recorder
