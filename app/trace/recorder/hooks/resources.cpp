// The making and freeing of arrays and memory.
#include <utility>

#include "instrument/cuda/descriptors.h"
#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"

namespace texscope::recorder {
namespace {

constexpr unsigned most_levels = 17;
// A sparse or deferred-mapping array may have no memory behind it.
constexpr unsigned unbacked_flags = CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING;

std::string format_name(CUarray_format format) {
    if (format >= CU_AD_FORMAT_BC1_UNORM && format <= CU_AD_FORMAT_BC7_UNORM_SRGB)
        return "block-compressed";
    return "CUarray_format " + hexadecimal(format);
}

void add_device_memory(Call& call, u64 address, u64 bytes, u64 pitch = 0, u64 row_bytes = 0) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    Resource& memory = add_memory(
        call, address, bytes,
        pitch == 0 ? JsonObject() : JsonObject().add("pitch", pitch).add("row_bytes", row_bytes));
    registry.track_writes(memory);
    if (pitch == row_bytes) return;
    memory.pitch = pitch;
    memory.row_bytes = row_bytes;
    registry.has_padded_memory = true;
}

void add_host_visible(Call& call, u64 address, u64 bytes) {
    const std::lock_guard lock(Registry::get().mutex);
    add_memory(call, address, bytes).host_writes = true;
}

/// Memory that is allocated during stream capture exists only while the graph runs.
void add_in_stream_order(Call& call, u64 address, u64 bytes, CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const std::lock_guard lock(Registry::get().mutex);
    if (Registry::get().streams_in_capture > 0 && call.resolve(stream) != nullptr)
        TEXSCOPE_DRIVER(cuStreamIsCapturing, call.resolve(stream), &status);
    if (status == CU_STREAM_CAPTURE_STATUS_NONE)
        Registry::get().track_writes(add_memory(call, address, bytes));
}

void begin_destruction(Call& call, Kind kind, u64 handle) {
    const std::lock_guard lock(Registry::get().mutex);
    Resource* const resource = Registry::get().find(kind, handle, call.context);
    if (resource == nullptr) return;
    resource->is_leaving = true;
    // By the time that the call returns, another thread may have been given the same handle.
    call.uses.push_back(resource->id);
}

void finish_destruction(Call& call) {
    const std::lock_guard lock(Registry::get().mutex);
    Resource* const resource = call.uses.empty() ? nullptr : Registry::get().find(call.uses.back());
    if (resource == nullptr || !std::exchange(resource->is_leaving, false) || !call.succeeded)
        return;
    call.uses.pop_back();
    Registry::get().remove(resource->id, call.ends);
}

}  // namespace

void Call::announce(const Resource& resource, const JsonObject& json) {
    constexpr const char* kinds[] = {"array",   "array",        "memory", "texture",
                                     "surface", "registration", "import", "semaphore"};
    JsonObject& description = creates.emplace_back();
    description.add("id", resource.id)
        .add("kind", kinds[static_cast<int>(resource.kind)])
        .add("handle", hexadecimal(resource.handle));
    if (resource.parent != 0) description.add("parent", resource.parent);
    description.merge(json);
    created.push_back(resource.id);
}

Resource& add_array(Call& call, Kind kind, u64 handle, Id parent) {
    Resource& array = Registry::get().add(kind, handle, call.context, parent);
    if (kind == Kind::array) array.levels = {reinterpret_cast<CUarray>(handle)};
    for (unsigned level = 0; kind == Kind::mipmapped_array && level < most_levels; ++level) {
        CUarray found = nullptr;
        if (TEXSCOPE_DRIVER(cuMipmappedArrayGetLevel, &found,
                            reinterpret_cast<CUmipmappedArray>(handle), level) != CUDA_SUCCESS)
            break;
        array.levels.push_back(found);
    }
    Registry::get().index_levels(array);
    CUDA_ARRAY3D_DESCRIPTOR& description = array.description;
    if (!array.levels.empty())
        TEXSCOPE_DRIVER(cuArray3DGetDescriptor, &description, array.levels[0]);
    if ((description.Flags & unbacked_flags) == 0 && description.Width > 0)
        array.texel = texel_of_array_format(description.Format, description.NumChannels);
    // An array with this flag can be written through a surface reference, with no surface object.
    array.kernels_write = parent != 0 || (description.Flags & CUDA_ARRAY3D_SURFACE_LDST) != 0;
    if (array.kernels_write) Registry::get().bound.insert(array.id);

    JsonObject json;
    if (array.texel) json.add("texel", trace::texel_code(*array.texel));
    if (!array.texel) json.add("format", format_name(description.Format));
    json.add("size", {description.Width, description.Height, description.Depth});
    call.announce(array, json.add("levels", array.levels.size()).add("flags", description.Flags));
    return array;
}

Resource& add_memory(Call& call, u64 address, u64 bytes, const JsonObject& more, Id parent) {
    Registry& registry = Registry::get();
    // Remove older resources at these addresses: an unmapped GL buffer's range can be reused.
    while (const Resource* old = registry.memory_holding(address, bytes))
        registry.remove(old->id, call.ends);
    for (auto next = registry.freed_memory.lower_bound(address + bytes);
         next != registry.freed_memory.begin() &&
         std::prev(next)->first + std::prev(next)->second.bytes > address;)
        registry.freed_memory.erase(std::prev(next));
    Resource& memory = registry.add(Kind::memory, address, call.context, parent);
    memory.bytes = bytes;
    memory.kernels_write = true;
    call.announce(memory, JsonObject().add("bytes", bytes).merge(more));
    return memory;
}

void hook_destruction(HookTable& table, const char* symbol, Kind kind) {
    const HookTable::Named<void(u64)> function{symbol};
    table.before(function,
                 [kind](Call& call, u64 handle) { begin_destruction(call, kind, handle); });
    table.after(function, [](Call& call, u64 /*handle*/) { finish_destruction(call); });
}

void hook_resources(HookTable& table) {
    const auto array_made = [](Kind kind) {
        return [kind](Call& call, auto* handle, auto...) {
            const std::lock_guard lock(Registry::get().mutex);
            Registry::get().track_writes(add_array(call, kind, address_of(*handle)));
        };
    };
    table.after_success(TEXSCOPE_NAMED(cuArrayCreate), array_made(Kind::array));
    table.after_success(TEXSCOPE_NAMED(cuArray3DCreate), array_made(Kind::array));
    table.after_success(TEXSCOPE_NAMED(cuMipmappedArrayCreate), array_made(Kind::mipmapped_array));

    table.after_success(TEXSCOPE_NAMED(cuMipmappedArrayGetLevel),
                        [](Call& call, CUarray* level, auto...) {
                            const std::lock_guard lock(Registry::get().mutex);
                            if (const Resource* array = Registry::get().array_level(*level).array)
                                call.uses.push_back(array->id);
                        });

    table.after_success(TEXSCOPE_NAMED(cuMemAlloc),
                        [](Call& call, CUdeviceptr* address, u64 bytes) {
                            add_device_memory(call, *address, bytes);
                        });
    table.after_success(
        TEXSCOPE_NAMED(cuMemAllocPitch),
        [](Call& call, CUdeviceptr* address, std::size_t* pitch, u64 row_bytes, u64 rows, auto...) {
            add_device_memory(call, *address, *pitch * rows, *pitch, row_bytes);
        });

    table.after_success(TEXSCOPE_NAMED(cuMemAllocManaged),
                        [](Call& call, CUdeviceptr* address, u64 bytes, auto...) {
                            add_host_visible(call, *address, bytes);
                        });
    // With unified addressing, kernels reach all pinned memory, whatever its flags.
    const auto pinned = [](Call& call, void** address, u64 bytes, auto...) {
        add_host_visible(call, address_of(*address), bytes);
    };
    table.after_success(TEXSCOPE_NAMED(cuMemHostAlloc), pinned);
    table.after_success(TEXSCOPE_NAMED(cuMemAllocHost), pinned);
    table.after_success(TEXSCOPE_NAMED(cuMemHostRegister),
                        [](Call& call, void* host, u64 bytes, auto...) {
                            CUdeviceptr address = address_of(host);
                            TEXSCOPE_DRIVER(cuMemHostGetDevicePointer, &address, host, 0);
                            add_host_visible(call, address, bytes);
                        });
    table.before(TEXSCOPE_NAMED(cuMemHostUnregister), [](Call& call, void* host) {
        CUdeviceptr address = address_of(host);
        TEXSCOPE_DRIVER(cuMemHostGetDevicePointer, &address, host, 0);
        begin_destruction(call, Kind::memory, address);
    });
    table.after(TEXSCOPE_NAMED(cuMemHostUnregister),
                [](Call& call, auto /*host*/) { finish_destruction(call); });
    // Another process may write these at any time.
    const auto imported = [](Call& call, CUdeviceptr* address, auto...) {
        CUdeviceptr base = 0;
        std::size_t bytes = 0;
        if (TEXSCOPE_DRIVER(cuMemGetAddressRange, &base, &bytes, *address) == CUDA_SUCCESS)
            add_host_visible(call, *address, base + bytes - *address);
    };
    table.after_success(TEXSCOPE_NAMED(cuIpcOpenMemHandle), imported);
    for (const char* symbol : {"cuIpcGetMemHandle", "cuMemPoolExportPointer"}) {
        table.after_success(
            HookTable::Named<void(void*, u64)>{symbol},
            [](Call& /*call*/, void* /*handle*/, u64 address) {
                const std::lock_guard lock(Registry::get().mutex);
                if (const Resource* exported = Registry::get().memory_holding(address))
                    Registry::get().written[exported->context].note_whole(exported->id);
            });
    }
    table.after_success(TEXSCOPE_NAMED(cuMemPoolImportPointer), imported);

    table.after_success(TEXSCOPE_NAMED(cuMemAllocAsync),
                        [](Call& call, CUdeviceptr* address, u64 bytes, CUstream stream) {
                            add_in_stream_order(call, *address, bytes, stream);
                        });
    table.after_success(
        TEXSCOPE_NAMED(cuMemAllocFromPoolAsync),
        [](Call& call, CUdeviceptr* address, u64 bytes, auto /*pool*/, CUstream stream) {
            add_in_stream_order(call, *address, bytes, stream);
        });

    hook_destruction(table, TEXSCOPE_SYMBOL(cuArrayDestroy), Kind::array);
    hook_destruction(table, TEXSCOPE_SYMBOL(cuMipmappedArrayDestroy), Kind::mipmapped_array);
    for (const char* symbol :
         {TEXSCOPE_SYMBOL(cuMemFree), TEXSCOPE_SYMBOL(cuMemFreeAsync),
          TEXSCOPE_SYMBOL(cuMemFreeHost), TEXSCOPE_SYMBOL(cuIpcCloseMemHandle)})
        hook_destruction(table, symbol, Kind::memory);
}

}  // namespace texscope::recorder
