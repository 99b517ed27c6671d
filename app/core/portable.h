// Integer names and bit casts for code that is compiled for the host and for kernels alike.
// NVRTC has no standard library, so such code includes no standard header and stays within C++17.
#pragma once

#if defined(__CUDACC__)
#define TEXSCOPE_SHARED __host__ __device__ __forceinline__
#else
#define TEXSCOPE_SHARED inline __attribute__((always_inline))
#endif

namespace texscope {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;

template <class To, class From>
TEXSCOPE_SHARED To bits_as(const From& from) {
    static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
    To to;
#if defined(__CUDACC__)
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
#endif
    return to;
}

/// Exact, NaN payloads included.
TEXSCOPE_SHARED float half_to_float(u16 half) {
    const u32 sign = (half & 0x8000U) << 16;
    const u32 magnitude = half & 0x7fffU;
    if (magnitude >= 0x7c00U) return bits_as<float>(sign | 0x7f800000U | magnitude << 13);
    if (magnitude >= 0x0400U) return bits_as<float>(sign | ((magnitude << 13) + 0x38000000U));
    return bits_as<float>(sign | bits_as<u32>(static_cast<float>(magnitude) * 0x1p-24F));
}

/// Rounds to nearest, ties to even. Every NaN becomes 0x7fff, as on the GPU.
TEXSCOPE_SHARED u16 float_to_half(float value) {
    const u32 sign = bits_as<u32>(value) >> 16 & 0x8000U;
    const u32 magnitude = bits_as<u32>(value) & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return 0x7fff;
    if (magnitude >= 0x477ff000U) return static_cast<u16>(sign | 0x7c00U);
    if (magnitude < 0x38800000U) {
        // A float near 0.5 has the spacing of denormal halves, so this addition does the rounding.
        return static_cast<u16>(sign | (bits_as<u32>(bits_as<float>(magnitude) + 0.5F) & 0x7ffU));
    }
    return static_cast<u16>(sign |
                            (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13 & 1)) >> 13);
}

}  // namespace texscope
