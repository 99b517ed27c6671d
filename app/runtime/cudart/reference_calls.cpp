// The texture and surface references of CUDA 11's runtime.
#include <map>

#include "runtime/cudart/forward.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace texscope::runtime {
namespace {

/// textureReference, which later headers lack.
struct HostReference {
    int normalized;
    CUfilter_mode filter;
    CUaddress_mode address[3];
    cudaChannelFormatDesc format;
    int srgb;
    unsigned anisotropy;
    CUfilter_mode mipmap_filter;
    float level_bias;
    float least_level;
    float most_level;
    int exact_trilinear;
};

struct KnownReference {
    bool normalizes = false;
    /// Null while it is not bound.
    CUtexref bound = nullptr;
    bool holds_integers = false;
    std::size_t offset = 0;
};

struct KnownReferences {
    std::recursive_mutex mutex;
    std::map<const void*, KnownReference> by_host_address;

    static KnownReferences& get() {
        static auto& all = *new KnownReferences;
        return all;
    }
};

void apply_sampler(const HostReference& host, const KnownReference& known) {
    for (int axis = 0; axis < 3; ++axis)
        check(cuTexRefSetAddressMode(known.bound, axis, host.address[axis]));
    check(cuTexRefSetFilterMode(known.bound, host.filter));
    check(cuTexRefSetMipmapFilterMode(known.bound, host.mipmap_filter));
    check(cuTexRefSetMipmapLevelBias(known.bound, host.level_bias));
    check(cuTexRefSetMipmapLevelClamp(known.bound, host.least_level, host.most_level));
    check(cuTexRefSetMaxAnisotropy(known.bound, host.anisotropy));
    check(cuTexRefSetFlags(
        known.bound,
        (host.normalized != 0 ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
            (host.srgb != 0 ? CU_TRSF_SRGB : 0) |
            (host.exact_trilinear != 0 ? CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0) |
            (known.holds_integers && !known.normalizes ? CU_TRSF_READ_AS_INTEGER : 0)));
}

CUtexref driver_reference(const HostReference* host) {
    const auto [module, name] = reference_of(host, cudaErrorInvalidTexture);
    CUtexref reference = nullptr;
    require(cuModuleGetTexRef(&reference, module, name) == CUDA_SUCCESS, cudaErrorInvalidTexture);
    return reference;
}

/// `attach` binds the driver's reference, and returns the offset.
template <class Attach>
void bind_reference(const HostReference* host, const cudaChannelFormatDesc* format,
                    const Attach& attach) {
    CUtexref reference = driver_reference(host);
    const auto [own, channels] = driver_format(out(format));
    const std::lock_guard lock(KnownReferences::get().mutex);
    KnownReference& known = KnownReferences::get().by_host_address[host];
    known.holds_integers = format->f != cudaChannelFormatKindFloat;
    require(host->filter == CU_TR_FILTER_MODE_POINT || !known.holds_integers || known.normalizes,
            cudaErrorInvalidFilterSetting);
    require(!known.normalizes || (known.holds_integers && format->x < 32),
            cudaErrorInvalidNormSetting);
    known.offset = attach(reference);
    check(cuTexRefSetFormat(reference, own, static_cast<int>(channels)));
    known.bound = reference;
}

}  // namespace

void note_reference(const void* host_reference, bool normalizes) {
    const std::lock_guard lock(KnownReferences::get().mutex);
    KnownReferences::get().by_host_address[host_reference] = {normalizes};
}

void apply_references() {
    const std::lock_guard lock(KnownReferences::get().mutex);
    for (const auto& [host, known] : KnownReferences::get().by_host_address) {
        if (known.bound != nullptr) apply_sampler(*static_cast<const HostReference*>(host), known);
    }
}

void forget_references() {
    const std::lock_guard lock(KnownReferences::get().mutex);
    for (auto& entry : KnownReferences::get().by_host_address) entry.second.bound = nullptr;
}

TEXSCOPE_SYMBOL_CALL(bind_linear, "cudaBindTexture", std::size_t* offset, const HostReference* host,
                     CUdeviceptr address, const cudaChannelFormatDesc* format, std::size_t bytes) {
    bind_reference(host, format, [&](CUtexref reference) {
        CUdeviceptr start = 0;
        std::size_t allocated = 0;
        check(cuMemGetAddressRange(&start, &allocated, address));
        // Without a size, it gets the rest of the allocation.
        check(cuTexRefSetAddress(offset, reference, address,
                                 std::min<std::size_t>(bytes, start + allocated - address)));
        return offset != nullptr ? *offset : 0;
    });
}

TEXSCOPE_SYMBOL_CALL(bind_pitched, "cudaBindTexture2D", std::size_t* offset,
                     const HostReference* host, CUdeviceptr address,
                     const cudaChannelFormatDesc* format, std::size_t width, std::size_t height,
                     std::size_t pitch) {
    bind_reference(host, format, [&](CUtexref reference) {
        const auto [own, channels] = driver_format(*format);
        const CUDA_ARRAY_DESCRIPTOR shape{width, height, own, channels};
        check(cuTexRefSetAddress2D(reference, &shape, address, pitch));
        set_if_wanted(offset, 0);
        return 0;
    });
}

TEXSCOPE_SYMBOL_CALL(bind_array, "cudaBindTextureToArray", const HostReference* host, CUarray array,
                     const cudaChannelFormatDesc* format) {
    bind_reference(host, format, [&](CUtexref reference) {
        return check(cuTexRefSetArray(reference, array, CU_TRSA_OVERRIDE_FORMAT)), 0;
    });
}

TEXSCOPE_SYMBOL_CALL(bind_levels, "cudaBindTextureToMipmappedArray", const HostReference* host,
                     CUmipmappedArray levels, const cudaChannelFormatDesc* format) {
    bind_reference(host, format, [&](CUtexref reference) {
        return check(cuTexRefSetMipmappedArray(reference, levels, CU_TRSA_OVERRIDE_FORMAT)), 0;
    });
}

TEXSCOPE_SYMBOL_CALL(unbind, "cudaUnbindTexture", const HostReference* host) {
    check(cuTexRefSetAddress(nullptr, driver_reference(host), 0, 0));
    const std::lock_guard lock(KnownReferences::get().mutex);
    KnownReferences::get().by_host_address[host].bound = nullptr;
}

TEXSCOPE_SYMBOL_CALL(alignment_offset, "cudaGetTextureAlignmentOffset", std::size_t* offset,
                     const HostReference* host) {
    const std::lock_guard lock(KnownReferences::get().mutex);
    const KnownReference& known = KnownReferences::get().by_host_address[host];
    require(known.bound != nullptr, cudaErrorInvalidTextureBinding);
    out(offset) = known.offset;
}

TEXSCOPE_SYMBOL_CALL(texture_reference, "cudaGetTextureReference", const void** found,
                     const void* host) {
    reference_of(host, cudaErrorInvalidTexture);
    out(found) = host;
}
TEXSCOPE_SYMBOL_CALL(surface_reference, "cudaGetSurfaceReference", const void** found,
                     const void* host) {
    reference_of(host, cudaErrorInvalidSurface);
    out(found) = host;
}

TEXSCOPE_SYMBOL_CALL(bind_surface, "cudaBindSurfaceToArray", const void* host, CUarray array) {
    const auto [module, name] = reference_of(host, cudaErrorInvalidSurface);
    CUsurfref reference = nullptr;
    require(cuModuleGetSurfRef(&reference, module, name) == CUDA_SUCCESS, cudaErrorInvalidSurface);
    check(cuSurfRefSetArray(reference, array, 0));
}

}  // namespace texscope::runtime

#pragma GCC diagnostic pop
