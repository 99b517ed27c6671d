// CUDA's vector types, with its sizes and alignments.
#pragma once

#define TEXSCOPE_VECTORS(name, T)                                         \
    struct name##1 {                                                      \
        T x;                                                              \
    };                                                                    \
    struct alignas(2 * sizeof(T)) name##2 {                               \
        T x, y;                                                           \
    };                                                                    \
    struct name##3 {                                                      \
        T x, y, z;                                                        \
    };                                                                    \
    struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 {          \
        T x, y, z, w;                                                     \
    };                                                                    \
    constexpr name##1 make_##name##1(T x) { return {x}; }                 \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

TEXSCOPE_VECTORS(char, signed char)
TEXSCOPE_VECTORS(uchar, unsigned char)
TEXSCOPE_VECTORS(short, short)
TEXSCOPE_VECTORS(ushort, unsigned short)
TEXSCOPE_VECTORS(int, int)
TEXSCOPE_VECTORS(uint, unsigned int)
TEXSCOPE_VECTORS(long, long)
TEXSCOPE_VECTORS(ulong, unsigned long)
TEXSCOPE_VECTORS(longlong, long long)
TEXSCOPE_VECTORS(ulonglong, unsigned long long)
TEXSCOPE_VECTORS(float, float)
TEXSCOPE_VECTORS(double, double)
#undef TEXSCOPE_VECTORS

struct cudaPitchedPtr {
    void* ptr;
    size_t pitch, xsize, ysize;
};

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1)
        : x(across), y(down), z(deep) {}
    constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
