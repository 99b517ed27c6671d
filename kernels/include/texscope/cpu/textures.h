// Texture fetches and surface accesses. A handle is the address of a TextureObject.
#pragma once

#include "core/surface_address.h"
#include "texscope/cpu/runtime.h"

// After the vector types that it describes.
#include "texscope/access_type.h"

using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace texscope::cpu {

inline const TextureObject* object_of(unsigned long long handle) {
    return reinterpret_cast<const TextureObject*>(handle);
}

/// The hardware returns four words whatever the type; each channel keeps the low bits of its own.
template <class T>
__forceinline__ T from_words(const Words& words) {
    using Channel = typename AccessType<T>::Channel;
    static_assert(sizeof(Channel) <= 4, "textures have no 64-bit channels");
    Channel channels[AccessType<T>::channels];
    for (int c = 0; c < AccessType<T>::channels; ++c)
        __builtin_memcpy(&channels[c], &words.word[c], sizeof(Channel));
    return bits_as<T>(channels);
}

/// Null if the access is dropped.
template <class T>
__forceinline__ u8* surface_address(cudaSurfaceObject_t handle, int x, int y,
                                    cudaSurfaceBoundaryMode mode) {
    static_assert(AccessType<T>::channels > 0);
    const TextureObject& surface = *object_of(handle);
    switch (place_surface_access(x, y, sizeof(T), surface.row_bytes, surface.height,
                                 static_cast<Boundary>(mode))) {
        case SurfaceOutcome::inside: return surface.texels + i64{y} * surface.row_bytes + x;
        case SurfaceOutcome::trapped:
            services().fault("made a surface access outside the array", x, y);
            break;
        case SurfaceOutcome::misaligned:
            services().fault("made a misaligned surface access", x, y);
            break;
        case SurfaceOutcome::dropped: break;
    }
    return nullptr;
}

}  // namespace texscope::cpu

template <class T>
__forceinline__ T tex2D(cudaTextureObject_t handle, float x, float y) {
    using namespace texscope::cpu;
    return from_words<T>(services().fetchers[object_of(handle)->fetcher](object_of(handle), x, y));
}

template <class T>
T tex2Dgather(cudaTextureObject_t handle, float x, float y, int channel = 0) {
    using namespace texscope::cpu;
    return from_words<T>(services().gather(object_of(handle), x, y, channel & 3));
}

// The arrays have one level, so the level of detail changes nothing.
template <class T>
T tex2DLod(cudaTextureObject_t handle, float x, float y, float) {
    return tex2D<T>(handle, x, y);
}
template <class T>
T tex2DGrad(cudaTextureObject_t handle, float x, float y, float2, float2) {
    return tex2D<T>(handle, x, y);
}

#define TEXSCOPE_FETCH_INTO(name)                                      \
    template <class T, class... Where>                                 \
    void name(T* result, cudaTextureObject_t handle, Where... where) { \
        *result = name<T>(handle, where...);                           \
    }
TEXSCOPE_FETCH_INTO(tex2D)
TEXSCOPE_FETCH_INTO(tex2Dgather)
TEXSCOPE_FETCH_INTO(tex2DLod)
TEXSCOPE_FETCH_INTO(tex2DGrad)
#undef TEXSCOPE_FETCH_INTO

template <class T>
__forceinline__ T surf2Dread(cudaSurfaceObject_t handle, int x, int y,
                             cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
    T value{};
    if (const auto* address = texscope::cpu::surface_address<T>(handle, x, y, mode))
        __builtin_memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
__forceinline__ void surf2Dread(T* value, cudaSurfaceObject_t handle, int x, int y,
                                cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
    *value = surf2Dread<T>(handle, x, y, mode);
}

template <class T>
__forceinline__ void surf2Dwrite(T value, cudaSurfaceObject_t handle, int x, int y,
                                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
    if (auto* address = texscope::cpu::surface_address<T>(handle, x, y, mode))
        __builtin_memcpy(address, &value, sizeof value);
}
