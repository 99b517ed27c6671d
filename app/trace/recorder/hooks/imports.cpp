// Memory and semaphores that CUDA imports from Vulkan, with what the layer knows of their other
// side.
#include <cstring>

#include "instrument/cuda/descriptors.h"
#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"
#include "trace/recorder/vulkan/shared_objects.h"

namespace texscope::recorder {
namespace {

using vulkan::SharedObject;
using vulkan::SharedObjects;

/// Nothing if Vulkan did not tell its device's UUID.
std::optional<JsonObject> exporter_json(const SharedObject& shared) {
    if (shared.device_name.empty()) return std::nullopt;
    JsonObject json = JsonObject().add("name", shared.device_name);
    CUdevice current = 0;
    TEXSCOPE_DRIVER(cuCtxGetDevice, &current);
    int count = 0;
    TEXSCOPE_DRIVER(cuDeviceGetCount, &count);
    for (int device = 0; device < count; ++device) {
        CUuuid uuid{};
        TEXSCOPE_DRIVER(cuDeviceGetUuid, &uuid, device);
        if (std::memcmp(uuid.bytes, shared.device_uuid.data(), sizeof uuid.bytes) == 0)
            json.add("cuda_device", device);
    }
    return json.add("current", current)
        .add("bytes", shared.bytes)
        .add("dedicated", shared.is_dedicated);
}

/// `descriptor` is -1 for the other kinds of handle.
void add_import(Call& call, Kind kind, const void* handle, int descriptor, JsonObject json) {
    const std::lock_guard lock(Registry::get().mutex);
    SharedObjects& objects = SharedObjects::get();
    const std::lock_guard objects_lock(objects.mutex);
    const std::shared_ptr<SharedObject> shared = objects.by_descriptor[descriptor];
    if (const auto exporter = shared ? exporter_json(*shared) : std::nullopt)
        json.add("vulkan", *exporter);
    if (!call.succeeded) {
        call.refused = json.add("kind", kind == Kind::imported_memory ? "import" : "semaphore");
        return;
    }
    const Resource& made = Registry::get().add(kind, address_of(handle), call.context);
    call.announce(made, json);
    objects.by_descriptor.erase(descriptor);
    objects.imported[made.id] = shared;
    if (shared) shared->imported_as = made.id;
}

/// Writes what is asked of the memory at this offset, and the image that Vulkan has there. Hold the
/// registry's lock.
void describe_mapping(Call& call, CUexternalMemory memory, u64 offset, JsonObject json) {
    const Resource* const source = Registry::get().find(Kind::imported_memory, address_of(memory));
    if (source == nullptr) return;
    call.uses.push_back(source->id);
    const std::lock_guard lock(SharedObjects::get().mutex);
    if (const auto& shared = SharedObjects::get().imported[source->id];
        shared && shared->images.contains(offset)) {
        const vulkan::SharedImage& image = shared->images[offset];
        json.add("image", JsonObject()
                              .add("format", static_cast<u32>(image.format))
                              .add("size", {image.size.width, image.size.height, image.size.depth})
                              .add("layers", image.layers)
                              .add("levels", image.levels)
                              .add("linear", image.is_linear));
    }
    call.effects.add("mapping", json.add("import", source->id).add("offset", offset));
}

void map_array(Call& call, CUmipmappedArray* array, CUexternalMemory memory,
               const CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC* asked) {
    if (asked == nullptr) return;
    const std::lock_guard lock(Registry::get().mutex);
    if (call.succeeded)
        add_array(call, Kind::mipmapped_array, address_of(*array)).host_writes = true;
    const CUDA_ARRAY3D_DESCRIPTOR& shape = asked->arrayDesc;
    JsonObject json = JsonObject()
                          .add("kind", "array")
                          .add("size", {shape.Width, shape.Height, shape.Depth})
                          .add("levels", asked->numLevels)
                          .add("flags", shape.Flags);
    if (const auto texel = texel_of_array_format(shape.Format, shape.NumChannels))
        json.add("texel", trace::texel_code(*texel));
    describe_mapping(call, memory, asked->offset, json);
}

void map_buffer(Call& call, const CUdeviceptr* address, CUexternalMemory memory,
                const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* asked) {
    if (asked == nullptr) return;
    const std::lock_guard lock(Registry::get().mutex);
    if (call.succeeded) add_memory(call, *address, asked->size).host_writes = true;
    describe_mapping(call, memory, asked->offset,
                     JsonObject().add("kind", "memory").add("bytes", asked->size));
}

template <class Parameters>
void order(Call& call, const CUexternalSemaphore* semaphores, const Parameters* parameters,
           unsigned count, CUstream /*stream*/) {
    constexpr bool waits = std::is_same_v<Parameters, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS>;
    const std::lock_guard lock(Registry::get().mutex);
    const std::lock_guard objects_lock(SharedObjects::get().mutex);
    std::vector<Id> ids;
    bool is_ahead = false;
    for (unsigned i = 0; i < count; ++i) {
        const Resource* const semaphore =
            Registry::get().find(Kind::semaphore, address_of(semaphores[i]));
        if (semaphore == nullptr) continue;
        ids.push_back(semaphore->id);
        SharedObject* const shared = SharedObjects::get().imported[semaphore->id].get();
        // During a stream capture nothing waits yet.
        if (shared == nullptr || !shared->is_timeline || Registry::get().streams_in_capture > 0)
            continue;
        u64& highest = waits ? shared->awaited : shared->signalled;
        highest = std::max<u64>(highest, parameters[i].params.fence.value);
        is_ahead = is_ahead || (waits && shared->awaited > shared->signalled);
    }
    call.effects.add(waits ? "waits" : "signals", ids);
    if (is_ahead) call.effects.add("ahead", true);
}

}  // namespace

void hook_imports(HookTable& table) {
    table.after(
        TEXSCOPE_NAMED(cuImportExternalMemory), [](Call& call, const CUexternalMemory* memory,
                                                   const CUDA_EXTERNAL_MEMORY_HANDLE_DESC* given) {
            if (given == nullptr) return;
            add_import(
                call, Kind::imported_memory, call.succeeded ? *memory : nullptr,
                given->type == CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD ? given->handle.fd : -1,
                JsonObject()
                    .add("bytes", given->size)
                    .add("dedicated", (given->flags & CUDA_EXTERNAL_MEMORY_DEDICATED) != 0));
        });
    table.after(TEXSCOPE_NAMED(cuImportExternalSemaphore),
                [](Call& call, const CUexternalSemaphore* semaphore,
                   const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC* given) {
                    if (given == nullptr) return;
                    const bool has_descriptor =
                        given->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD ||
                        given->type == CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD;
                    add_import(call, Kind::semaphore, call.succeeded ? *semaphore : nullptr,
                               has_descriptor ? given->handle.fd : -1, {});
                });
    hook_destruction(table, TEXSCOPE_SYMBOL(cuDestroyExternalMemory), Kind::imported_memory);
    hook_destruction(table, TEXSCOPE_SYMBOL(cuDestroyExternalSemaphore), Kind::semaphore);
    table.after(TEXSCOPE_NAMED(cuExternalMemoryGetMappedMipmappedArray), map_array);
    table.after(TEXSCOPE_NAMED(cuExternalMemoryGetMappedBuffer), map_buffer);
    table.after_success(TEXSCOPE_NAMED(cuWaitExternalSemaphoresAsync),
                        order<CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS>);
    table.after_success(TEXSCOPE_NAMED(cuSignalExternalSemaphoresAsync),
                        order<CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS>);
    for (const char* symbol : {"cuStreamQuery", "cuEventQuery"}) {
        table.after_success(HookTable::Named<void(void*)>{symbol},
                            [](Call& /*call*/, void* /*handle*/) {
                                const std::lock_guard lock(SharedObjects::get().mutex);
                                SharedObjects::get().has_polled = true;
                            });
    }
}

}  // namespace texscope::recorder
