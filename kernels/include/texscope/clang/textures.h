// Texture fetches and surface accesses. A pragma before each tells clang.cpp its name and type.
#pragma once

using cudaTextureObject_t = unsigned long long;
using cudaSurfaceObject_t = unsigned long long;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace texscope::clang {

/// Undefined for a type that CUDA's own functions do not take.
template <class T>
struct AccessType;

template <class T, class Lane>
struct Channels {
    using Channel = Lane;
    static constexpr int count = sizeof(T) / sizeof(Lane);
    static constexpr bool is_float = Lane(0.5) != 0;
    /// As pack_type in core/accesses.h.
    static constexpr int packed =
        (is_float ? 3 : (Lane(-1) > 0 ? 4 : 5)) << 16 | count << 8 | sizeof(Lane);
};

#define TEXSCOPE_ACCESS_TYPE(T, Lane) \
    template <>                       \
    struct AccessType<T> : Channels<T, Lane> {};
#define TEXSCOPE_NARROW_TYPES(Lane, vector) \
    TEXSCOPE_ACCESS_TYPE(Lane, Lane)        \
    TEXSCOPE_ACCESS_TYPE(vector##1, Lane) TEXSCOPE_ACCESS_TYPE(vector##2, Lane)
#define TEXSCOPE_ACCESS_TYPES(Lane, vector) \
    TEXSCOPE_NARROW_TYPES(Lane, vector) TEXSCOPE_ACCESS_TYPE(vector##4, Lane)
TEXSCOPE_ACCESS_TYPE(char, char)
TEXSCOPE_ACCESS_TYPES(signed char, char)
TEXSCOPE_ACCESS_TYPES(unsigned char, uchar)
TEXSCOPE_ACCESS_TYPES(short, short)
TEXSCOPE_ACCESS_TYPES(unsigned short, ushort)
TEXSCOPE_ACCESS_TYPES(int, int)
TEXSCOPE_ACCESS_TYPES(unsigned int, uint)
TEXSCOPE_ACCESS_TYPES(float, float)
TEXSCOPE_NARROW_TYPES(long long, longlong)
TEXSCOPE_NARROW_TYPES(unsigned long long, ulonglong)

/// What holds a channel of so many bytes in PTX, and has its very size.
template <int Bytes>
struct Integers;
template <>
struct Integers<1> {
    using Register = unsigned short;
    using Exact = unsigned char;
};
template <>
struct Integers<2> {
    using Register = unsigned short;
    using Exact = unsigned short;
};
template <>
struct Integers<4> {
    using Register = unsigned;
    using Exact = unsigned;
};
template <>
struct Integers<8> {
    using Register = unsigned long long;
    using Exact = unsigned long long;
};

template <class T>
using IntegersOf = Integers<sizeof(typename AccessType<T>::Channel)>;

/// By name, as a copy of the bytes would hide from the checks how each channel was computed.
template <class T>
TEXSCOPE_API auto& channel_of(T& value, int c) {
    constexpr int count = AccessType<T>::count;
    if constexpr (!__is_class(T)) return value;
    if constexpr (__is_class(T) && count == 1) return value.x;
    if constexpr (count == 2) return c == 0 ? value.x : value.y;
    if constexpr (count == 4)
        return c < 2 ? (c == 0 ? value.x : value.y) : (c == 2 ? value.z : value.w);
}

/// Each channel keeps the low bits of its register.
template <class T, class Lane, class Register>
TEXSCOPE_API T from_registers(const Register (&registers)[4]) {
    T value;
#pragma unroll
    for (int c = 0; c < AccessType<T>::count; ++c)
        channel_of(value, c) =
            __builtin_bit_cast(typename AccessType<T>::Channel, static_cast<Lane>(registers[c]));
    return value;
}

}  // namespace texscope::clang

#define TEXSCOPE_UNPACK(...) __VA_ARGS__

/// In `operands`, the inputs are numbered from 6.
#define TEXSCOPE_FETCH_AS(Register, constraint, type, name, opcode, coordinates, operands, inputs) \
    Register r[4];                                                                                 \
    asm(".pragma \"texscope " #name " %4\";\n" opcode ".v4" type coordinates                       \
        " {%0, %1, %2, %3}, [%5, " operands ";"                                                    \
        : "=" constraint(r[0]), "=" constraint(r[1]), "=" constraint(r[2]), "=" constraint(r[3])   \
        : "n"(Access::packed), "l"(texture), TEXSCOPE_UNPACK inputs);                              \
    return texscope::clang::from_registers<T, typename Access::Channel>(r);
#define TEXSCOPE_FETCH_BODY(...)                                                              \
    using Access = texscope::clang::AccessType<T>;                                            \
    static_assert(sizeof(typename Access::Channel) <= 4, "textures have no 64-bit channels"); \
    if constexpr (Access::is_float) {                                                         \
        TEXSCOPE_FETCH_AS(float, "f", ".f32", __VA_ARGS__)                                    \
    } else if constexpr (typename Access::Channel(-1) < 0) {                                  \
        TEXSCOPE_FETCH_AS(int, "r", ".s32", __VA_ARGS__)                                      \
    } else {                                                                                  \
        TEXSCOPE_FETCH_AS(unsigned, "r", ".u32", __VA_ARGS__)                                 \
    }
#define TEXSCOPE_FETCH_INTO(name)                                                    \
    template <class T, class... Where>                                               \
    TEXSCOPE_API void name(T* result, cudaTextureObject_t texture, Where... where) { \
        *result = name<T>(texture, where...);                                        \
    }
#define TEXSCOPE_FETCH(name, parameters, ...)                                     \
    template <class T>                                                            \
    TEXSCOPE_API T name(cudaTextureObject_t texture, TEXSCOPE_UNPACK parameters){ \
        TEXSCOPE_FETCH_BODY(name, __VA_ARGS__)} TEXSCOPE_FETCH_INTO(name)

// clang-format off
TEXSCOPE_FETCH(tex1Dfetch, (int x), "tex.1d", ".s32", "{%6}]", ("r"(x)))
TEXSCOPE_FETCH(tex1D, (float x), "tex.1d", ".f32", "{%6}]", ("f"(x)))
TEXSCOPE_FETCH(tex1DLod, (float x, float level), "tex.level.1d", ".f32", "{%6}], %7", ("f"(x), "f"(level)))
TEXSCOPE_FETCH(tex1DLayered, (float x, int layer), "tex.a1d", ".f32", "{%6, %7}]", ("r"(layer), "f"(x)))
TEXSCOPE_FETCH(tex2D, (float x, float y), "tex.2d", ".f32", "{%6, %7}]", ("f"(x), "f"(y)))
TEXSCOPE_FETCH(tex2DLod, (float x, float y, float level), "tex.level.2d", ".f32", "{%6, %7}], %8",
               ("f"(x), "f"(y), "f"(level)))
TEXSCOPE_FETCH(tex2DGrad, (float x, float y, float2 dx, float2 dy), "tex.grad.2d", ".f32",
               "{%6, %7}], {%8, %9}, {%10, %11}", ("f"(x), "f"(y), "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)))
TEXSCOPE_FETCH(tex2DLayered, (float x, float y, int layer), "tex.a2d", ".f32", "{%6, %7, %8, %8}]",
               ("r"(layer), "f"(x), "f"(y)))
TEXSCOPE_FETCH(tex1DGrad, (float x, float dx, float dy), "tex.grad.1d", ".f32", "{%6}], {%7}, {%8}",
               ("f"(x), "f"(dx), "f"(dy)))
TEXSCOPE_FETCH(tex1DLayeredLod, (float x, int layer, float level), "tex.level.a1d", ".f32", "{%6, %7}], %8",
               ("r"(layer), "f"(x), "f"(level)))
TEXSCOPE_FETCH(tex2DLayeredLod, (float x, float y, int layer, float level), "tex.level.a2d", ".f32",
               "{%6, %7, %8, %8}], %9", ("r"(layer), "f"(x), "f"(y), "f"(level)))
TEXSCOPE_FETCH(tex2DLayeredGrad, (float x, float y, int layer, float2 dx, float2 dy), "tex.grad.a2d", ".f32",
               "{%6, %7, %8, %8}], {%9, %10}, {%11, %12}",
               ("r"(layer), "f"(x), "f"(y), "f"(dx.x), "f"(dx.y), "f"(dy.x), "f"(dy.y)))
TEXSCOPE_FETCH(texCubemapLayered, (float x, float y, float z, int layer), "tex.acube", ".f32",
               "{%6, %7, %8, %9}]", ("r"(layer), "f"(x), "f"(y), "f"(z)))
TEXSCOPE_FETCH(texCubemapLayeredLod, (float x, float y, float z, int layer, float level), "tex.level.acube",
               ".f32", "{%6, %7, %8, %9}], %10", ("r"(layer), "f"(x), "f"(y), "f"(z), "f"(level)))
#define TEXSCOPE_FETCH_IN_SPACE(name, geometry)                                                        \
    TEXSCOPE_FETCH(name, (float x, float y, float z), "tex." geometry, ".f32", "{%6, %7, %8, %8}]",    \
                   ("f"(x), "f"(y), "f"(z)))                                                           \
    TEXSCOPE_FETCH(name##Lod, (float x, float y, float z, float level), "tex.level." geometry, ".f32", \
                   "{%6, %7, %8, %8}], %9", ("f"(x), "f"(y), "f"(z), "f"(level)))                       \
    TEXSCOPE_FETCH(name##Grad, (float x, float y, float z, float4 dx, float4 dy), "tex.grad." geometry, \
                   ".f32", "{%6, %7, %8, %8}], {%9, %10, %11, %11}, {%12, %13, %14, %14}",             \
                   ("f"(x), "f"(y), "f"(z), "f"(dx.x), "f"(dx.y), "f"(dx.z), "f"(dy.x), "f"(dy.y), "f"(dy.z)))
TEXSCOPE_FETCH_IN_SPACE(tex3D, "3d")
TEXSCOPE_FETCH_IN_SPACE(texCubemap, "cube")

#define TEXSCOPE_GATHER(channel) \
    { TEXSCOPE_FETCH_BODY(tex2Dgather, "tld4." channel ".2d", ".f32", "{%6, %7}]", ("f"(x), "f"(y))) }
template <class T>
TEXSCOPE_API T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
    if (channel == 0) TEXSCOPE_GATHER("r")
    if (channel == 1) TEXSCOPE_GATHER("g")
    if (channel == 2) TEXSCOPE_GATHER("b")
    TEXSCOPE_GATHER("a")
}
TEXSCOPE_FETCH_INTO(tex2Dgather)
// clang-format on

// Operands 0 to 3 are the channels, 4 and 5 the type and a channel's bits, 6 the handle, and 7 to 9
// the coordinates.
#define TEXSCOPE_SURFACE_INPUTS \
    "n"(Access::packed), "n"(8 * sizeof(Exact)), "l"(surface), "r"(x), "r"(y), "r"(z)
#define TEXSCOPE_READ(c, mark, form, place, channels)                 \
    asm volatile(mark "suld" form " " channels ", " place ";"         \
                 : "=" c(r[0]), "=" c(r[1]), "=" c(r[2]), "=" c(r[3]) \
                 : TEXSCOPE_SURFACE_INPUTS);
#define TEXSCOPE_WRITE(c, mark, form, place, channels)                                     \
    asm volatile(mark "sust" form " " place ", " channels ";" ::c(r[0]), c(r[1]), c(r[2]), \
                 c(r[3]), TEXSCOPE_SURFACE_INPUTS);
#define TEXSCOPE_BY_SIZE(access, ...)                          \
    if constexpr (sizeof(Exact) < 4)                           \
    access("h", __VA_ARGS__) if constexpr (sizeof(Exact) == 4) \
        access("r", __VA_ARGS__) if constexpr (sizeof(Exact) == 8) access("l", __VA_ARGS__)
#define TEXSCOPE_BY_COUNT(access, mark, form, boundary, place)                             \
    if constexpr (Access::count == 1) {                                                    \
        TEXSCOPE_BY_SIZE(access, mark, form ".b%5" boundary, place, "{%0}")                \
    }                                                                                      \
    if constexpr (Access::count == 2) {                                                    \
        TEXSCOPE_BY_SIZE(access, mark, form ".v2.b%5" boundary, place, "{%0, %1}")         \
    }                                                                                      \
    if constexpr (Access::count == 4) {                                                    \
        TEXSCOPE_BY_SIZE(access, mark, form ".v4.b%5" boundary, place, "{%0, %1, %2, %3}") \
    }
#define TEXSCOPE_BY_MODE(access, mark, form, place)            \
    if (mode == cudaBoundaryModeZero) {                        \
        TEXSCOPE_BY_COUNT(access, mark, form, ".zero", place)  \
    } else if (mode == cudaBoundaryModeClamp) {                \
        TEXSCOPE_BY_COUNT(access, mark, form, ".clamp", place) \
    } else {                                                   \
        TEXSCOPE_BY_COUNT(access, mark, form, ".trap", place)  \
    }

/// `locals` sets those of x, y and z that are not among the `parameters`.
#define TEXSCOPE_SURFACE(name, parameters, locals, geometry, coordinates)                 \
    template <class T>                                                                    \
    TEXSCOPE_API T name##read(cudaSurfaceObject_t surface, TEXSCOPE_UNPACK parameters,    \
                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {      \
        using Access = texscope::clang::AccessType<T>;                                    \
        using Exact = typename texscope::clang::IntegersOf<T>::Exact;                     \
        typename texscope::clang::IntegersOf<T>::Register r[4];                           \
        TEXSCOPE_UNPACK locals;                                                           \
        TEXSCOPE_BY_MODE(TEXSCOPE_READ, ".pragma \"texscope " #name "read %4\";\n",       \
                         ".b." geometry, "[%6, " coordinates "]")                         \
        return texscope::clang::from_registers<T, Exact>(r);                              \
    }                                                                                     \
    template <class T, class... Where>                                                    \
    TEXSCOPE_API void name##read(T* value, cudaSurfaceObject_t surface, Where... where) { \
        *value = name##read<T>(surface, where...);                                        \
    }                                                                                     \
    template <class T>                                                                    \
    TEXSCOPE_API void name##write(T value, cudaSurfaceObject_t surface,                   \
                                  TEXSCOPE_UNPACK parameters,                             \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {  \
        using Access = texscope::clang::AccessType<T>;                                    \
        using Exact = typename texscope::clang::IntegersOf<T>::Exact;                     \
        typename texscope::clang::IntegersOf<T>::Register r[4] = {};                      \
        _Pragma("unroll") for (int c = 0; c < Access::count; ++c) r[c] =                  \
            __builtin_bit_cast(Exact, texscope::clang::channel_of(value, c));             \
        TEXSCOPE_UNPACK locals;                                                           \
        TEXSCOPE_BY_MODE(TEXSCOPE_WRITE, ".pragma \"texscope " #name "write %4\";\n",     \
                         ".b." geometry, "[%6, " coordinates "]")                         \
    }

TEXSCOPE_SURFACE(surf1D, (int x), (const int y = 0, z = 0), "1d", "{%7}")
TEXSCOPE_SURFACE(surf2D, (int x, int y), (const int z = 0), "2d", "{%7, %8}")
TEXSCOPE_SURFACE(surf3D, (int x, int y, int z), (), "3d", "{%7, %8, %9, %9}")
TEXSCOPE_SURFACE(surf1DLayered, (int x, int z), (const int y = 0), "a1d", "{%9, %7}")
TEXSCOPE_SURFACE(surf2DLayered, (int x, int y, int z), (), "a2d", "{%9, %7, %8, %8}")
TEXSCOPE_SURFACE(surfCubemap, (int x, int y, int z), (), "a2d", "{%9, %7, %8, %8}")
TEXSCOPE_SURFACE(surfCubemapLayered, (int x, int y, int z), (), "a2d", "{%9, %7, %8, %8}")
