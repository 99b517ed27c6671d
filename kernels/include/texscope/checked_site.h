// The CPU device's texture and surface functions with checks on. The compile step turns
// `tex2D<float>(...)` into
// `::texscope::CheckedSite(7).tex2D<float>(...)`, which makes the real call and checks it.
#pragma once

#include "texscope/access_type.h"
#include "texscope/barriers.h"
#include "texscope/fast_path.h"

#include "texscope/fetch_checks.h"
#include "texscope/surface_checks.h"

// The form of a fetch or read that returns its result through a pointer.
#define TEXSCOPE_INTO_POINTER(name)                                          \
    template <class T, class... Where>                                       \
    TEXSCOPE_INLINE void name(T* result, u64 handle, Where... where) const { \
        *result = name<T>(handle, where...);                                 \
    }

// Every array here is 2D. These calls are undefined on a 2D array, so they are reported and
// skipped.
#define TEXSCOPE_OTHER_FETCH(name)                                      \
    template <class T, class... Rest>                                   \
    TEXSCOPE_INLINE T name(u64 handle, float x, Rest...) const {        \
        report_fetch_dimension(site, AccessType<T>::packed, handle, x); \
        return T{};                                                     \
    }                                                                   \
    TEXSCOPE_INTO_POINTER(name)
#define TEXSCOPE_OTHER_SURFACE(name)                                        \
    template <class T, class... Rest>                                       \
    TEXSCOPE_INLINE T name##read(u64 handle, int x, Rest...) const {        \
        report_surface_dimension(site, AccessType<T>::packed, handle, x);   \
        return T{};                                                         \
    }                                                                       \
    TEXSCOPE_INTO_POINTER(name##read)                                       \
    template <class T, class... Rest>                                       \
    TEXSCOPE_INLINE void name##write(T, u64 handle, int x, Rest...) const { \
        report_surface_dimension(site, AccessType<T>::packed, handle, x);   \
    }

namespace texscope {

struct CheckedSite {
    u32 site;
    TEXSCOPE_INLINE explicit CheckedSite(u32 number) : site(number) {}

    template <bool Gathers, class T>
    TEXSCOPE_INLINE T checked(T value, u64 handle, float x, float y) const {
        constexpr u32 type = AccessType<T>::packed;
        if (__builtin_expect(!passes_fetch<type>(site, handle, x, y, words_of(value)), 0))
            check_fetch(site, type, Gathers, handle, x, y, words_of(value));
        return value;
    }

    template <class T>
    TEXSCOPE_INLINE T tex2D(u64 handle, float x, float y) const {
        return checked<false>(::tex2D<T>(handle, x, y), handle, x, y);
    }
    template <class T>
    TEXSCOPE_INLINE T tex2DLod(u64 handle, float x, float y, float level) const {
        return checked<false>(::tex2DLod<T>(handle, x, y, level), handle, x, y);
    }
    template <class T>
    TEXSCOPE_INLINE T tex2DGrad(u64 handle, float x, float y, float2 across, float2 down) const {
        return checked<false>(::tex2DGrad<T>(handle, x, y, across, down), handle, x, y);
    }
    template <class T>
    TEXSCOPE_INLINE T tex2Dgather(u64 handle, float x, float y, int channel = 0) const {
        return checked<true>(::tex2Dgather<T>(handle, x, y, channel), handle, x, y);
    }

    template <class T>
    TEXSCOPE_INLINE T surf2Dread(u64 handle, int x, int y,
                                 cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) const {
        constexpr u32 type = AccessType<T>::packed;
        const auto boundary = static_cast<Boundary>(mode);
        const PlainSurfaceAccess<type> access(handle, x, y);
        if (__builtin_expect(!access.is_one_texel, 0) &&
            !admit_read(site, type, handle, x, y, boundary))
            return T{};
        const T value = ::surf2Dread<T>(handle, x, y, mode);
        if (__builtin_expect(!(access.is_one_texel & access.is_finite(words_of(value))), 0))
            check_read(site, type, handle, x, y, boundary, words_of(value));
        return value;
    }

    template <class T>
    TEXSCOPE_INLINE void surf2Dwrite(T value, u64 handle, int x, int y,
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) const {
        constexpr u32 type = AccessType<T>::packed;
        if (__builtin_expect(
                PlainSurfaceAccess<type>(handle, x, y).note_own_write(site, words_of(value)), 1) ||
            check_write(site, type, handle, x, y, static_cast<Boundary>(mode), words_of(value)))
            ::surf2Dwrite<T>(value, handle, x, y, mode);
    }

    // clang-format off
    TEXSCOPE_INTO_POINTER(tex2D) TEXSCOPE_INTO_POINTER(tex2DLod) TEXSCOPE_INTO_POINTER(tex2DGrad)
    TEXSCOPE_INTO_POINTER(tex2Dgather) TEXSCOPE_INTO_POINTER(surf2Dread)
    TEXSCOPE_OTHER_FETCH(tex1D) TEXSCOPE_OTHER_FETCH(tex1Dfetch) TEXSCOPE_OTHER_FETCH(tex1DLod)
    TEXSCOPE_OTHER_FETCH(tex1DLayered) TEXSCOPE_OTHER_FETCH(tex2DLayered) TEXSCOPE_OTHER_FETCH(tex3D)
    TEXSCOPE_OTHER_FETCH(tex3DLod) TEXSCOPE_OTHER_FETCH(texCubemap) TEXSCOPE_OTHER_FETCH(texCubemapLod)
    TEXSCOPE_OTHER_SURFACE(surf1D) TEXSCOPE_OTHER_SURFACE(surf3D) TEXSCOPE_OTHER_SURFACE(surf1DLayered)
    TEXSCOPE_OTHER_SURFACE(surf2DLayered) TEXSCOPE_OTHER_SURFACE(surfCubemap)
    // clang-format on
};

}  // namespace texscope

#undef TEXSCOPE_OTHER_SURFACE
#undef TEXSCOPE_OTHER_FETCH
#undef TEXSCOPE_INTO_POINTER
