// Texture fetches and surface accesses. A handle is the address of a TextureObject.
#pragma once

#include "core/sampler/surface_address.h"
#include "core/sampler/texture_vector.h"
#include "texscope/cpu/runtime.h"

// Included here because it needs the vector types above.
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
#pragma GCC unroll 4
    for (int c = 0; c < AccessType<T>::channels; ++c)
        __builtin_memcpy(&channels[c], &words.word[c], sizeof(Channel));
    return bits_as<T>(channels);
}

/// The texel under a coordinate that is_inside.
__attribute__((no_sanitize("float-cast-overflow"))) __forceinline__ i64
point_index(const InnerAxis& axis, float at) {
    return static_cast<i64>(at * axis.scale) * axis.factor >> axis.shift >> 9;
}

/// Marked pure, so that the compiler can keep loaded values in registers across a fetch.
inline __attribute__((pure, noinline)) WordLanes fetch_any(const TextureObject* texture, float x,
                                                           float y) {
    return fetchers[texture->fetcher](texture, x, y);
}

/// Point fetches inside a texture of a common format are inlined. All else is a call.
template <class T>
__forceinline__ WordLanes fetch(const TextureObject* texture, float x, float y) {
    constexpr int channels = AccessType<T>::channels;
    constexpr int channel_bytes = sizeof(T) / channels;
    const bool stored =
        texture->shortcut == shortcut_key(Shortcut::stored_bits, channels, channel_bytes);
    const bool bytes = channel_bytes == 4 &&
                       texture->shortcut == shortcut_key(Shortcut::bytes_over_255, channels, 4);
    if (__builtin_expect(
            (stored || bytes) && is_inside(texture->axes[0], x) && is_inside(texture->axes[1], y),
            1)) {
        const u8* const row =
            texture->texels + point_index(texture->axes[1], y) * texture->row_bytes;
        const i64 column = point_index(texture->axes[0], x);
        if (stored)
            return lanes::load_lanes({Numeric::uint, channels, channel_bytes},
                                     row + column * sizeof(T));
        const WordLanes codes =
            lanes::load_lanes({Numeric::unorm, channels, 1}, row + column * channels);
        return bits_as<WordLanes>(lanes::exact_ratios(bits_as<lanes::Ints>(codes), 255));
    }
    return fetch_any(texture, x, y);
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
            __builtin_unreachable();
        case SurfaceOutcome::misaligned:
            services().fault("made a misaligned surface access", x, y);
            __builtin_unreachable();
        case SurfaceOutcome::dropped: break;
    }
    return nullptr;
}

}  // namespace texscope::cpu

template <class T>
__forceinline__ T tex2D(cudaTextureObject_t handle, float x, float y) {
    using namespace texscope::cpu;
    return from_words<T>(texscope::bits_as<texscope::Words>(fetch<T>(object_of(handle), x, y)));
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
