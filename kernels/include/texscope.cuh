// Lets one kernel work with every format and sampler. texscope defines the macros below to match
// its settings; without them, as under plain nvcc, they describe rgba8 read as normalized floats.
#pragma once

// The values of TEXSCOPE_INPUT_KIND. A cubemap's surface is that of a layered array.
#define TEXSCOPE_1D 1
#define TEXSCOPE_2D 2
#define TEXSCOPE_3D 3
#define TEXSCOPE_1D_LAYERED 4
#define TEXSCOPE_2D_LAYERED 5
#define TEXSCOPE_CUBEMAP 6
#define TEXSCOPE_CUBEMAP_LAYERED 7
#define TEXSCOPE_LINEAR 8

#ifndef TEXSCOPE_TEXEL
#define TEXSCOPE_TEXEL uchar4        // one output texel, as a surface holds it
#define TEXSCOPE_WHITE 255.0f        // the stored value of full brightness
#define TEXSCOPE_HALF 0              // 1 if the channels are half floats
#define TEXSCOPE_INPUT_TEXEL uchar4  // the same three for the input
#define TEXSCOPE_INPUT_WHITE 255.0f
#define TEXSCOPE_INPUT_HALF 0
#define TEXSCOPE_SAME_FORMAT 1
#define TEXSCOPE_FETCHED float4  // what tex2D returns
#define TEXSCOPE_FETCHED_WHITE 1.0f
#define TEXSCOPE_ENCODE_SRGB 0  // 1 if fetches decode sRGB and the output holds sRGB
#define TEXSCOPE_NORMALIZED 0   // cudaTextureDesc::normalizedCoords
#define TEXSCOPE_INPUT_KIND TEXSCOPE_2D
#endif

#if TEXSCOPE_HALF || TEXSCOPE_INPUT_HALF
#include <cuda_fp16.h>
#endif

using Texel = TEXSCOPE_TEXEL;
using InputTexel = TEXSCOPE_INPUT_TEXEL;
using Fetched = TEXSCOPE_FETCHED;

namespace texscope_detail {

template <class T>
__device__ auto first_channel(const T& vector, int) -> decltype(vector.x) {
    return vector.x;
}
template <class T>
__device__ T first_channel(const T& scalar, long) {
    return scalar;
}

template <class T>
struct Channels {
    using Channel = decltype(first_channel(T(), 0));
    static constexpr int count = sizeof(T) / sizeof(Channel);
    Channel at[count];
};

template <class To, class From>
__device__ To same_bits(const From& from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <bool Half, class Channel>
__device__ float decode(Channel stored, float white) {
#if TEXSCOPE_INPUT_HALF
    if (Half) return __half2float(__ushort_as_half(stored));
#endif
    return white == 1.0f ? stored : stored * (1.0f / white);
}

template <bool Half, class T>
__device__ float4 widen(const T& texel, float white) {
    const Channels<T> channels = same_bits<Channels<T>>(texel);
    float c[4] = {0, 0, 0, 1};
#pragma unroll
    for (int i = 0; i < Channels<T>::count; ++i) c[i] = decode<Half>(channels.at[i], white);
    return Channels<T>::count == 1 ? make_float4(c[0], c[0], c[0], 1)
                                   : make_float4(c[0], c[1], c[2], c[3]);
}

__device__ inline void encode(float value, float& stored) { stored = value; }

template <class Channel>
__device__ void encode(float value, Channel& stored) {
#if TEXSCOPE_HALF
    stored = __half_as_ushort(__float2half_rn(value));  // surfaces never convert
#else
    const bool is_signed = Channel(-1) < 0;
    // For 32 bits, use the largest float below the integer limit, which has no exact float.
    const float range =
        sizeof(Channel) == 4 ? 4294967040.0f : (sizeof(Channel) == 2 ? 65535.0f : 255.0f);
    const float highest = is_signed ? floorf(range / 2) : range;
    const float lowest = is_signed ? -highest - 1 : 0.0f;
    const float scaled = value * TEXSCOPE_WHITE;
    const float raised = scaled > lowest ? scaled : lowest;
    const float limited = raised < highest ? raised : highest;
    if (sizeof(Channel) == 4) {
        stored = rintf(limited);
    } else {
        // Adding 1.5 * 2^23 rounds to an integer in the low bits, quicker than a conversion does.
        stored = __float_as_int(limited + 12582912.0f);
    }
#endif
}

__device__ inline float encode_srgb(float linear) {
    return linear <= 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

__device__ inline Texel narrow(float4 color) {
    const float c[4] = {color.x, color.y, color.z, color.w};
    Channels<Texel> channels;
#pragma unroll
    for (int i = 0; i < Channels<Texel>::count; ++i) encode(c[i], channels.at[i]);
    return same_bits<Texel>(channels);
}

}  // namespace texscope_detail

/// A fetch as a colour, white being 1. One channel is grey; missing alpha is opaque.
__device__ inline float4 to_color(Fetched fetched) {
    return texscope_detail::widen<false>(fetched, TEXSCOPE_FETCHED_WHITE);
}

/// A colour as an output texel, rounded and clamped to what the format holds.
__device__ inline Texel to_texel(float4 color) {
#if TEXSCOPE_ENCODE_SRGB
    using texscope_detail::encode_srgb;
    color = make_float4(encode_srgb(color.x), encode_srgb(color.y), encode_srgb(color.z), color.w);
#endif
    return texscope_detail::narrow(color);
}

/// An input texel as an output texel: the same bits if the formats are the same.
__device__ inline Texel convert_texel(InputTexel texel) {
#if TEXSCOPE_SAME_FORMAT
    return texel;
#else
    return texscope_detail::narrow(
        texscope_detail::widen<TEXSCOPE_INPUT_HALF>(texel, TEXSCOPE_INPUT_WHITE));
#endif
}

/// A position along one axis, in texels, as the sampler wants it. Texel i's centre is i + 0.5.
__device__ inline float coordinate(float texels, int size) {
    return TEXSCOPE_NORMALIZED ? texels / size : texels;
}

/// a * weight + b, for each channel.
__device__ inline float4 add_weighted(float4 a, float weight, float4 b) {
    return make_float4(a.x * weight + b.x, a.y * weight + b.y, a.z * weight + b.z,
                       a.w * weight + b.w);
}
