// Texture and surface references. Each is a constant of its module that holds an object's handle.
#include <cstring>

#include "runtime/driver/arrays.h"
#include "runtime/driver/modules.h"
#include "runtime/driver/streams.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace texscope::runtime {
namespace {

auto& references = *new Handles<Reference, void*>;

void* reference_named(CUmodule module, const char* name, bool is_surface) {
    const auto& own = module_of_handle(module).references;
    const auto found = own.find(&out(name));
    require(found != own.end() && found->second->is_surface == is_surface, CUDA_ERROR_NOT_FOUND);
    return references.add(found->second);
}

Reference::Binding& binding_of(void* handle) { return references[handle].binding; }
CUDA_TEXTURE_DESC& sampler_behind(void* handle) { return binding_of(handle).sampler; }

CUDA_RESOURCE_DESC& bind(void* handle, CUresourcetype type) {
    ++binding_of(handle).number;
    return binding_of(handle).resource = {type};
}

void bind_array(void* handle, CUarray array, CUresourcetype type) {
    const CUDA_ARRAY3D_DESCRIPTOR& description = arrays()[array].description;
    bind(handle, type).res.array.hArray = array;
    binding_of(handle).format = description.Format;
    binding_of(handle).channels = description.NumChannels;
}

const CUDA_RESOURCE_DESC& bound_as(void* handle, CUresourcetype type) {
    require(binding_of(handle).resource.resType == type);
    return binding_of(handle).resource;
}

u64 object_for(const Reference& reference) {
    CUDA_RESOURCE_DESC resource = reference.binding.resource;
    const bool is_on_memory = resource.resType >= CU_RESOURCE_TYPE_LINEAR;
    if (is_on_memory ? resource.res.linear.devPtr == 0
                     : !arrays().contains(resource.res.array.hArray))
        return 0;
    if (reference.is_surface) return make_surface_object(resource);
    if (is_on_memory) {
        resource.res.linear.format = reference.binding.format;
        resource.res.linear.numChannels = reference.binding.channels;
    }
    return make_texture_object(resource, reference.binding.sampler);
}

}  // namespace

void update_references(const Module& module) {
    for (const auto& [name, reference] : module.references) {
        if (std::memcmp(&reference->binding, &reference->applied, sizeof reference->applied) == 0)
            continue;
        wait_for_all_work();
        if (reference->object != 0) release_owned(std::exchange(reference->object, 0));
        reference->object = object_for(*reference);
        std::memcpy(&reference->applied, &reference->binding, sizeof reference->applied);
        std::memcpy(own_view_of(module.address_of(*module.layout.find(name))), &reference->object,
                    sizeof(u64));
    }
}

TEXSCOPE_CALL(cuModuleGetTexRef, CUtexref* reference, CUmodule module, const char* name) {
    out(reference) = static_cast<CUtexref>(reference_named(module, name, false));
}
TEXSCOPE_CALL(cuModuleGetSurfRef, CUsurfref* reference, CUmodule module, const char* name) {
    out(reference) = static_cast<CUsurfref>(reference_named(module, name, true));
}

TEXSCOPE_CALL(cuTexRefSetArray, CUtexref reference, CUarray array, unsigned /*flags*/) {
    bind_array(reference, array, CU_RESOURCE_TYPE_ARRAY);
}
TEXSCOPE_CALL(cuTexRefSetMipmappedArray, CUtexref reference, CUmipmappedArray levels,
              unsigned /*flags*/) {
    bind_array(reference, reinterpret_cast<CUarray>(levels), CU_RESOURCE_TYPE_MIPMAPPED_ARRAY);
}
TEXSCOPE_CALL(cuSurfRefSetArray, CUsurfref reference, CUarray array, unsigned /*flags*/) {
    require((arrays()[array].description.Flags & CUDA_ARRAY3D_SURFACE_LDST) != 0);
    bind_array(reference, array, CU_RESOURCE_TYPE_ARRAY);
}

TEXSCOPE_CALL(cuTexRefSetAddress, std::size_t* offset, CUtexref reference, CUdeviceptr address,
              std::size_t bytes) {
    const u64 before = address % texture_alignment;
    require(before == 0 || offset != nullptr);
    set_if_wanted(offset, before);
    auto& line = bind(reference, CU_RESOURCE_TYPE_LINEAR).res.linear;
    line.devPtr = address - before;
    line.sizeInBytes = bytes + before;
}

TEXSCOPE_CALL(cuTexRefSetAddress2D, CUtexref reference, const CUDA_ARRAY_DESCRIPTOR* shape,
              CUdeviceptr address, std::size_t pitch) {
    require(address % texture_alignment == 0 && pitch % 32 == 0 && shape != nullptr);
    bind(reference, CU_RESOURCE_TYPE_PITCH2D).res.pitch2D = {address,       {},   0, shape->Width,
                                                             shape->Height, pitch};
    binding_of(reference).format = shape->Format;
    binding_of(reference).channels = shape->NumChannels;
}

TEXSCOPE_CALL(cuTexRefSetFormat, CUtexref reference, CUarray_format format, int channels) {
    layout_of(format, channels);
    binding_of(reference).format = format;
    binding_of(reference).channels = channels;
}
TEXSCOPE_CALL(cuTexRefGetFormat, CUarray_format* format, int* channels, CUtexref reference) {
    set_if_wanted(format, binding_of(reference).format);
    set_if_wanted(channels, binding_of(reference).channels);
}

TEXSCOPE_CALL(cuTexRefGetArray, CUarray* array, CUtexref reference) {
    out(array) = bound_as(reference, CU_RESOURCE_TYPE_ARRAY).res.array.hArray;
}
TEXSCOPE_CALL(cuSurfRefGetArray, CUarray* array, CUsurfref reference) {
    out(array) = bound_as(reference, CU_RESOURCE_TYPE_ARRAY).res.array.hArray;
}
TEXSCOPE_CALL(cuTexRefGetMipmappedArray, CUmipmappedArray* levels, CUtexref reference) {
    out(levels) = bound_as(reference, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY).res.mipmap.hMipmappedArray;
}
TEXSCOPE_CALL(cuTexRefGetAddress, CUdeviceptr* address, CUtexref reference) {
    require(binding_of(reference).resource.resType >= CU_RESOURCE_TYPE_LINEAR);
    out(address) = binding_of(reference).resource.res.linear.devPtr;
}

TEXSCOPE_CALL(cuTexRefSetAddressMode, CUtexref reference, int axis, CUaddress_mode mode) {
    require(axis >= 0 && axis < 3);
    sampler_behind(reference).addressMode[axis] = mode;
}
TEXSCOPE_CALL(cuTexRefGetAddressMode, CUaddress_mode* mode, CUtexref reference, int axis) {
    require(axis >= 0 && axis < 3);
    out(mode) = sampler_behind(reference).addressMode[axis];
}

TEXSCOPE_CALL(cuTexRefSetBorderColor, CUtexref reference, float* colour) {
    std::copy_n(&out(colour), 4, sampler_behind(reference).borderColor);
}
TEXSCOPE_CALL(cuTexRefGetBorderColor, float* colour, CUtexref reference) {
    std::copy_n(sampler_behind(reference).borderColor, 4, &out(colour));
}

TEXSCOPE_CALL(cuTexRefSetMipmapLevelClamp, CUtexref reference, float least, float most) {
    sampler_behind(reference).minMipmapLevelClamp = least;
    sampler_behind(reference).maxMipmapLevelClamp = most;
}
TEXSCOPE_CALL(cuTexRefGetMipmapLevelClamp, float* least, float* most, CUtexref reference) {
    out(least) = sampler_behind(reference).minMipmapLevelClamp;
    out(most) = sampler_behind(reference).maxMipmapLevelClamp;
}

#define TEXSCOPE_SAMPLER_MEMBER(name, member, Given, Asked)                                 \
    TEXSCOPE_CALL(cuTexRefSet##name, CUtexref reference, Given value) {                     \
        sampler_behind(reference).member = value;                                           \
    }                                                                                       \
    TEXSCOPE_CALL(cuTexRefGet##name, std::add_pointer_t<Asked> value, CUtexref reference) { \
        set_if_wanted(&out(value), sampler_behind(reference).member);                       \
    }

TEXSCOPE_SAMPLER_MEMBER(FilterMode, filterMode, CUfilter_mode, CUfilter_mode)
TEXSCOPE_SAMPLER_MEMBER(MipmapFilterMode, mipmapFilterMode, CUfilter_mode, CUfilter_mode)
TEXSCOPE_SAMPLER_MEMBER(MipmapLevelBias, mipmapLevelBias, float, float)
TEXSCOPE_SAMPLER_MEMBER(MaxAnisotropy, maxAnisotropy, unsigned, int)
TEXSCOPE_SAMPLER_MEMBER(Flags, flags, unsigned, unsigned)

}  // namespace texscope::runtime

#pragma GCC diagnostic pop
