// The types that textures and surfaces can be accessed with.
#pragma once

#include "core/launch_state.h"

namespace texscope {

/// Undefined for a type that CUDA's own functions do not take.
template <class T>
struct AccessType;

#define TEXSCOPE_ACCESS_TYPE(T, Lane, kind)                                               \
    template <>                                                                           \
    struct AccessType<T> {                                                                \
        using Channel = Lane;                                                             \
        static constexpr int channels = sizeof(T) / sizeof(Lane);                         \
        static constexpr u32 packed = pack_type({Numeric::kind, channels, sizeof(Lane)}); \
    };
#define TEXSCOPE_ACCESS_TYPES(Lane, vector, kind) \
    TEXSCOPE_ACCESS_TYPE(Lane, Lane, kind)        \
    TEXSCOPE_ACCESS_TYPE(vector##1, Lane, kind)   \
    TEXSCOPE_ACCESS_TYPE(vector##2, Lane, kind)

TEXSCOPE_ACCESS_TYPE(char, char, sint)
TEXSCOPE_ACCESS_TYPES(signed char, char, sint)
TEXSCOPE_ACCESS_TYPES(unsigned char, uchar, uint)
TEXSCOPE_ACCESS_TYPES(short, short, sint)
TEXSCOPE_ACCESS_TYPES(unsigned short, ushort, uint)
TEXSCOPE_ACCESS_TYPES(int, int, sint)
TEXSCOPE_ACCESS_TYPES(unsigned int, uint, uint)
TEXSCOPE_ACCESS_TYPES(long long, longlong, sint)
TEXSCOPE_ACCESS_TYPES(unsigned long long, ulonglong, uint)
TEXSCOPE_ACCESS_TYPES(float, float, floating)
TEXSCOPE_ACCESS_TYPE(char4, signed char, sint)
TEXSCOPE_ACCESS_TYPE(uchar4, unsigned char, uint)
TEXSCOPE_ACCESS_TYPE(short4, short, sint)
TEXSCOPE_ACCESS_TYPE(ushort4, unsigned short, uint)
TEXSCOPE_ACCESS_TYPE(int4, int, sint)
TEXSCOPE_ACCESS_TYPE(uint4, unsigned int, uint)
TEXSCOPE_ACCESS_TYPE(float4, float, floating)

#undef TEXSCOPE_ACCESS_TYPES
#undef TEXSCOPE_ACCESS_TYPE

}  // namespace texscope
