#include "runtime/driver/arrays.h"

#include <fmt/format.h>

#include <bit>

#include "instrument/cuda/descriptors.h"
#include "runtime/driver/streams.h"

namespace texscope::runtime {
namespace {

/// Throws Failure if a GPU would not make it.
Geometry geometry_for(const CUDA_ARRAY3D_DESCRIPTOR& array) {
    const auto within = [&](std::size_t width, std::size_t height, std::size_t depth) {
        require(array.Width > 0 && array.Width <= width && array.Height <= height &&
                array.Depth <= depth);
    };
    constexpr unsigned known_flags = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST |
                                     CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_TEXTURE_GATHER |
                                     CUDA_ARRAY3D_COLOR_ATTACHMENT;
    if ((array.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0)
        not_implemented("sparse arrays");
    require((array.Flags & ~known_flags) == 0);
    const bool has_layers = (array.Flags & CUDA_ARRAY3D_LAYERED) != 0;
    if ((array.Flags & CUDA_ARRAY3D_TEXTURE_GATHER) != 0) within(32768, 32768, 0);
    if ((array.Flags & CUDA_ARRAY3D_CUBEMAP) != 0) {
        within(32768, 32768, has_layers ? 2046 * 6 : 6);
        require(array.Height == array.Width && array.Depth > 0 && array.Depth % 6 == 0);
        return has_layers ? Geometry::cubes : Geometry::cube;
    }
    if (has_layers) {
        within(32768, 32768, 2048);
        require(array.Depth > 0);
        return array.Height > 0 ? Geometry::planes : Geometry::lines;
    }
    if (array.Depth > 16384) within(8192, 8192, 32768);
    array.Depth > 0 ? within(16384, 16384, 32768) : within(131072, 65536, 0);
    require(array.Depth == 0 || array.Height > 0);
    return array.Depth > 0 ? Geometry::volume
                           : (array.Height > 0 ? Geometry::plane : Geometry::line);
}

CUarray make_level(const Array& whole, int level) {
    const auto [width, height, depth] = whole.texels.size_at(level);
    Array part{whole.description,
               {whole.texels.texel({0, 0, 0, level}), width, height, whole.texels.layout,
                whole.texels.geometry, depth},
               whole.block};
    part.description.Width = width;
    part.description.Height = whole.description.Height > 0 ? height : 0;
    part.description.Depth = whole.description.Depth > 0 ? depth : 0;
    return arrays().add(std::make_shared<Array>(std::move(part)));
}

CUarray make_owned(const CUDA_ARRAY3D_DESCRIPTOR& description, unsigned levels) {
    Context& context = current_context();
    forbid_during_capture();
    CUarray made = make_array(description, levels);
    context.own(key_of(made), [made] { destroy_array(made); });
    return made;
}

}  // namespace

Handles<Array, CUarray>& arrays() {
    static auto& all = *new Handles<Array, CUarray>;
    return all;
}

TexelLayout layout_of(CUarray_format format, unsigned channels) {
    if (const std::optional<TexelLayout> texel = texel_of_array_format(format, channels))
        return *texel;
    if (format > CU_AD_FORMAT_FLOAT && format < CU_AD_FORMAT_UNORM_INT8X1)
        not_implemented(
            fmt::format("compressed, packed or video arrays, such as of the CUarray_format {:#x}",
                        static_cast<int>(format)));
    throw Failure{CUDA_ERROR_INVALID_VALUE};
}

CUarray make_array(const CUDA_ARRAY3D_DESCRIPTOR& description, unsigned levels) {
    const auto side = [](std::size_t given) {
        return static_cast<int>(std::max<std::size_t>(given, 1));
    };
    const auto array =
        std::make_shared<Array>(Array{description,
                                      {nullptr, side(description.Width), side(description.Height),
                                       layout_of(description.Format, description.NumChannels),
                                       geometry_for(description), side(description.Depth)}});
    TexelArray& texels = array->texels;
    const unsigned longest = std::max(
        {texels.width, texels.height, texels.geometry == Geometry::volume ? texels.depth : 1});
    texels.levels = static_cast<int>(std::clamp<unsigned>(levels, 1, std::bit_width(longest)));
    u64 bytes = 0;
    for (int level = 0; level < texels.levels; ++level) {
        const auto [width, height, depth] = texels.size_at(level);
        bytes += u64{1} * width * height * depth * texels.layout.bytes();
    }
    // The engine's offsets into an array have 32 bits.
    require(bytes >> 32 == 0, CUDA_ERROR_OUT_OF_MEMORY);
    array->block = std::make_shared<Block>(bytes + sizeof(Words), false);
    texels.texels = cpu::pointer_to<u8>(array->block->address());
    for (int level = 0; levels > 0 && level < texels.levels; ++level)
        array->levels.push_back(make_level(*array, level));
    return arrays().add(array);
}

CUarray make_layer(const Array& level, unsigned layer) {
    require(layer < static_cast<unsigned>(level.texels.depth));
    Array part = level;
    part.description.Depth = 0;
    part.description.Flags &= CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_TEXTURE_GATHER;
    part.texels.texels = level.texels.texel({0, 0, static_cast<int>(layer)});
    part.texels.depth = 1;
    part.texels.geometry = Geometry::plane;
    return arrays().add(std::make_shared<Array>(std::move(part)));
}

void destroy_array(CUarray handle) {
    for (CUarray level : arrays()[handle].levels) arrays().remove(level);
    arrays().remove(handle);
}

TEXSCOPE_CALL(cuArray3DCreate, CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* description) {
    out(array) = make_owned(out(description), 0);
}

TEXSCOPE_CALL(cuArrayCreate, CUarray* array, const CUDA_ARRAY_DESCRIPTOR* description) {
    const auto& [width, height, format, channels] = out(description);
    out(array) = make_owned({width, height, 0, format, channels, 0}, 0);
}

TEXSCOPE_CALL(cuMipmappedArrayCreate, CUmipmappedArray* array,
              const CUDA_ARRAY3D_DESCRIPTOR* description, unsigned levels) {
    out(array) =
        reinterpret_cast<CUmipmappedArray>(make_owned(out(description), std::max(levels, 1U)));
}

TEXSCOPE_CALL(cuMipmappedArrayGetLevel, CUarray* array, CUmipmappedArray mipmapped,
              unsigned level) {
    const std::vector<CUarray>& levels = arrays()[reinterpret_cast<CUarray>(mipmapped)].levels;
    require(level < levels.size());
    out(array) = levels[level];
}

TEXSCOPE_CALL(cuArray3DGetDescriptor, CUDA_ARRAY3D_DESCRIPTOR* description, CUarray array) {
    out(description) = arrays()[array].description;
}

TEXSCOPE_CALL(cuArrayGetDescriptor, CUDA_ARRAY_DESCRIPTOR* description, CUarray array) {
    const CUDA_ARRAY3D_DESCRIPTOR& own = arrays()[array].description;
    require(own.Depth == 0);
    out(description) = {own.Width, own.Height, own.Format, own.NumChannels};
}

TEXSCOPE_CALL(cuArrayDestroy, CUarray array) {
    require(arrays().contains(array), CUDA_ERROR_INVALID_HANDLE);
    release_owned(key_of(array));
}

TEXSCOPE_CALL(cuMipmappedArrayDestroy, CUmipmappedArray array) {
    body_cuArrayDestroy_call(reinterpret_cast<CUarray>(array));
}

}  // namespace texscope::runtime
