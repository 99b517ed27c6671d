#include "instrument/cuda/descriptors.h"

#include <algorithm>

namespace texscope {
namespace {

/// The members that both APIs' descriptors have under one name, and number alike.
template <class Description>
Sampler common_sampler(const Description& from) {
    Sampler sampler;
    sampler.address_x = static_cast<Address>(from.addressMode[0] & 3);
    sampler.address_y = static_cast<Address>(from.addressMode[1] & 3);
    sampler.address_z = static_cast<Address>(from.addressMode[2] & 3);
    sampler.filter = from.filterMode == 0 ? Filter::point : Filter::linear;
    sampler.mipmap_filter = from.mipmapFilterMode == 0 ? Filter::point : Filter::linear;
    std::copy_n(from.borderColor, 4, sampler.border);
    sampler.anisotropy = from.maxAnisotropy;
    sampler.level_bias = from.mipmapLevelBias;
    sampler.least_level = from.minMipmapLevelClamp;
    sampler.most_level = from.maxMipmapLevelClamp;
    return sampler;
}

}  // namespace

Sampler sampler_of(const cudaTextureDesc& from) {
    Sampler sampler = common_sampler(from);
    sampler.read_mode =
        from.readMode == cudaReadModeElementType ? ReadMode::element : ReadMode::normalized;
    sampler.normalized = from.normalizedCoords != 0;
    sampler.srgb = from.sRGB != 0;
    sampler.exact_trilinear = from.disableTrilinearOptimization != 0;
#if CUDART_VERSION >= 12000
    sampler.seamless_cubemap = from.seamlessCubemap != 0;
#endif
    return sampler;
}

Sampler sampler_of(const CUDA_TEXTURE_DESC& from, const std::optional<TexelLayout>& texel) {
    // Without CU_TRSF_READ_AS_INTEGER, the driver normalizes only 8- and 16-bit integers.
    const bool is_narrow = texel && texel->numeric != Numeric::floating && texel->channel_bytes < 4;
    Sampler sampler = common_sampler(from);
    sampler.read_mode = is_narrow && (from.flags & CU_TRSF_READ_AS_INTEGER) == 0
                            ? ReadMode::normalized
                            : ReadMode::element;
    sampler.normalized = (from.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    sampler.srgb = (from.flags & CU_TRSF_SRGB) != 0;
    sampler.exact_trilinear = (from.flags & CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0;
    sampler.seamless_cubemap = (from.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
    return sampler;
}

std::optional<TexelLayout> texel_of_array_format(CUarray_format format, unsigned channels) {
    const auto count = static_cast<u8>(channels);
    if (format >= CU_AD_FORMAT_UNORM_INT8X1 && format <= CU_AD_FORMAT_SNORM_INT16X4) {
        // These twelve formats are ordered by sign, then by width, then by 1, 2 and 4 channels.
        const int index = format - CU_AD_FORMAT_UNORM_INT8X1;
        return TexelLayout{index < 6 ? Numeric::unorm : Numeric::snorm,
                           static_cast<u8>(1 << index % 3), static_cast<u8>(index / 3 % 2 + 1)};
    }
    if (count != 1 && count != 2 && count != 4) return std::nullopt;
    switch (format) {
        case CU_AD_FORMAT_UNSIGNED_INT8: return TexelLayout{Numeric::uint, count, 1};
        case CU_AD_FORMAT_UNSIGNED_INT16: return TexelLayout{Numeric::uint, count, 2};
        case CU_AD_FORMAT_UNSIGNED_INT32: return TexelLayout{Numeric::uint, count, 4};
        case CU_AD_FORMAT_SIGNED_INT8: return TexelLayout{Numeric::sint, count, 1};
        case CU_AD_FORMAT_SIGNED_INT16: return TexelLayout{Numeric::sint, count, 2};
        case CU_AD_FORMAT_SIGNED_INT32: return TexelLayout{Numeric::sint, count, 4};
        case CU_AD_FORMAT_HALF: return TexelLayout{Numeric::floating, count, 2};
        case CU_AD_FORMAT_FLOAT: return TexelLayout{Numeric::floating, count, 4};
        default: return std::nullopt;
    }
}

}  // namespace texscope
