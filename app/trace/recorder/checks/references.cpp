#include "trace/recorder/checks/references.h"

#include <cstring>

#include "instrument/cuda/driver_backend.h"
#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace texscope::recorder {
namespace {

/// What the driver cannot be asked about a reference to memory.
struct BoundMemory {
    u64 address = 0;
    u64 bytes_or_width = 0;
    u64 height = 0;
    u64 pitch = 0;
};

struct StandIn {
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampler;
    Id object = 0;
};

// By the reference's handle, and under the registry's lock.
auto& bound_memory = *new std::map<void*, BoundMemory>;
auto& stand_ins = *new std::map<void*, StandIn>;

CUDA_TEXTURE_DESC sampler_of_reference(CUtexref reference) {
    CUDA_TEXTURE_DESC sampler{};
    for (int axis = 0; axis < 3; ++axis)
        TEXSCOPE_REQUIRE(cuTexRefGetAddressMode, &sampler.addressMode[axis], reference, axis);
    int anisotropy = 0;
    TEXSCOPE_REQUIRE(cuTexRefGetMaxAnisotropy, &anisotropy, reference);
    sampler.maxAnisotropy = anisotropy;
    TEXSCOPE_REQUIRE(cuTexRefGetFilterMode, &sampler.filterMode, reference);
    TEXSCOPE_REQUIRE(cuTexRefGetFlags, &sampler.flags, reference);
    TEXSCOPE_REQUIRE(cuTexRefGetBorderColor, sampler.borderColor, reference);
    TEXSCOPE_REQUIRE(cuTexRefGetMipmapFilterMode, &sampler.mipmapFilterMode, reference);
    TEXSCOPE_REQUIRE(cuTexRefGetMipmapLevelBias, &sampler.mipmapLevelBias, reference);
    TEXSCOPE_REQUIRE(cuTexRefGetMipmapLevelClamp, &sampler.minMipmapLevelClamp,
                     &sampler.maxMipmapLevelClamp, reference);
    return sampler;
}

/// False if it is not bound. An array must be a living one, as the driver would follow any handle.
bool describe_array(CUarray array, CUmipmappedArray levels, CUDA_RESOURCE_DESC& resource) {
    if (array == nullptr && levels == nullptr) return false;
    Registry& registry = Registry::get();
    if ((levels != nullptr ? registry.find(Kind::mipmapped_array, address_of(levels))
                           : registry.array_level(array).array) == nullptr)
        throw Error("its array was freed");
    resource.resType =
        levels != nullptr ? CU_RESOURCE_TYPE_MIPMAPPED_ARRAY : CU_RESOURCE_TYPE_ARRAY;
    if (levels != nullptr) resource.res.mipmap.hMipmappedArray = levels;
    if (levels == nullptr) resource.res.array.hArray = array;
    return true;
}

bool describe_texture(CUtexref reference, StandIn& wanted) {
    CUarray array = nullptr;
    CUmipmappedArray levels = nullptr;
    CUdeviceptr address = 0;
    // Each fails for the other kinds of binding.
    TEXSCOPE_DRIVER(cuTexRefGetArray, &array, reference);
    TEXSCOPE_DRIVER(cuTexRefGetMipmappedArray, &levels, reference);
    TEXSCOPE_DRIVER(cuTexRefGetAddress, &address, reference);
    const auto memory = bound_memory.find(reference);
    const bool is_on_memory = memory != bound_memory.end() && memory->second.address != 0;
    if (!is_on_memory && !describe_array(array, levels, wanted.resource)) {
        if (address != 0) throw Error("the call that bound it to memory was not seen");
        return false;
    }
    wanted.sampler = sampler_of_reference(reference);
    CUarray_format format{};
    int channels = 0;
    TEXSCOPE_REQUIRE(cuTexRefGetFormat, &format, &channels, reference);
    if (!is_on_memory) return true;
    const auto& [start, extent, height, pitch] = memory->second;
    wanted.resource.resType = height > 0 ? CU_RESOURCE_TYPE_PITCH2D : CU_RESOURCE_TYPE_LINEAR;
    // Linear memory has its size where pitched memory has its width.
    wanted.resource.res.pitch2D = {start,  format, static_cast<unsigned>(channels),
                                   extent, height, pitch};
    return true;
}

bool describe_surface(CUsurfref reference, StandIn& wanted) {
    CUarray array = nullptr;
    TEXSCOPE_DRIVER(cuSurfRefGetArray, &array, reference);
    return describe_array(array, nullptr, wanted.resource);
}

u64 object_for(Call& call, const ModuleReference& reference) {
    Registry& registry = Registry::get();
    StandIn wanted;
    std::memset(static_cast<void*>(&wanted), 0, sizeof wanted);
    if (!(reference.is_surface ? describe_surface(static_cast<CUsurfref>(reference.handle), wanted)
                               : describe_texture(static_cast<CUtexref>(reference.handle), wanted)))
        return 0;
    StandIn& last = stand_ins[reference.handle];
    if (const Resource* const old = registry.find(last.object)) {
        // A new array may have the handle of one that was freed.
        if (std::memcmp(&last, &wanted, offsetof(StandIn, object)) == 0 &&
            registry.find(old->target) != nullptr)
            return old->handle;
        old->kind == Kind::surface ? TEXSCOPE_DRIVER(cuSurfObjectDestroy, old->handle)
                                   : TEXSCOPE_DRIVER(cuTexObjectDestroy, old->handle);
        registry.remove(last.object, call.ends);
    }
    CUtexObject handle = 0;
    if (reference.is_surface) {
        TEXSCOPE_REQUIRE(cuSurfObjectCreate, &handle, &wanted.resource);
    } else {
        TEXSCOPE_REQUIRE(cuTexObjectCreate, &handle, &wanted.resource, &wanted.sampler, nullptr);
    }
    wanted.object = add_stand_in(call, handle, wanted.resource,
                                 reference.is_surface ? nullptr : &wanted.sampler);
    call.creates.back().add("reference", trace::demangle_variable(reference.name));
    std::memcpy(&last, &wanted, sizeof wanted);
    return handle;
}

void note_binding(Call& call, void* reference, const BoundMemory& memory,
                  const void* array = nullptr) {
    Registry& registry = Registry::get();
    const std::lock_guard lock(registry.mutex);
    bound_memory[reference] = memory;
    for (const Resource* target :
         {registry.memory_holding(memory.address), registry.find(Kind::array, address_of(array)),
          registry.find(Kind::mipmapped_array, address_of(array))}) {
        if (target != nullptr) call.uses.push_back(target->id);
    }
}

}  // namespace

std::map<std::string, u64> objects_for_references(Call& call, const TwinCode& twin) {
    std::map<std::string, u64> handles;
    for (const ModuleReference& reference : twin.references) {
        try {
            handles[reference.name] = object_for(call, reference);
        } catch (const Error& error) {
            throw Error(fmt::format("no object can stand for its reference {}: {}",
                                    trace::demangle_variable(reference.name), error.what()));
        }
    }
    return handles;
}

bool find_reference(CUmodule module, ModuleReference& reference) {
    void* const handle = static_cast<void*>(&reference.handle);
    const char* const name = reference.name.c_str();
    return (reference.is_surface
                ? TEXSCOPE_DRIVER(cuModuleGetSurfRef, static_cast<CUsurfref*>(handle), module, name)
                : TEXSCOPE_DRIVER(cuModuleGetTexRef, static_cast<CUtexref*>(handle), module,
                                  name)) == CUDA_SUCCESS;
}

void hook_references(HookTable& table) {
    table.after_success(TEXSCOPE_NAMED(cuTexRefSetAddress),
                        [](Call& call, const std::size_t* offset, CUtexref reference,
                           CUdeviceptr address, u64 bytes) {
                            // The binding starts at the aligned address below.
                            const u64 before = offset != nullptr && address != 0 ? *offset : 0;
                            note_binding(call, reference, {address - before, bytes + before});
                        });
    table.after_success(TEXSCOPE_NAMED(cuTexRefSetAddress2D), [](Call& call, CUtexref reference,
                                                                 const CUDA_ARRAY_DESCRIPTOR* shape,
                                                                 CUdeviceptr address, u64 pitch) {
        note_binding(call, reference,
                     {address, shape->Width, std::max<u64>(shape->Height, 1), pitch});
    });
    const auto to_array = [](Call& call, void* reference, const void* array, auto...) {
        note_binding(call, reference, {}, array);
    };
    table.after_success(TEXSCOPE_NAMED(cuSurfRefSetArray), to_array);
    table.after_success(TEXSCOPE_NAMED(cuTexRefSetArray), to_array);
    table.after_success(TEXSCOPE_NAMED(cuTexRefSetMipmappedArray), to_array);
}

}  // namespace texscope::recorder

#pragma GCC diagnostic pop
