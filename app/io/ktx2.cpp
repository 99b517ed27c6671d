#include "io/ktx2.h"

#include <zlib.h>
#include <zstd.h>

#include "io/texel_encoding.h"

namespace texscope {
namespace ktx2 {
namespace {

using E = TexelEncoding;

/// By VkFormat.
constexpr std::pair<u32, E> encodings[] = {
    // clang-format off
    {9, {"r8", 1}}, {10, {"r8_snorm", 1}}, {13, {"r8ui", 1}}, {14, {"r8i", 1}}, {15, {"r8", 1}},
    {16, {"rg8", 2}}, {17, {"rg8_snorm", 2}}, {20, {"rg8ui", 2}}, {21, {"rg8i", 2}},
    {22, {"rg8", 2}}, {23, {"rgba8", 3}}, {24, {"rgba8_snorm", 3}}, {27, {"rgba8ui", 3}},
    {28, {"rgba8i", 3}}, {29, {"srgb8_alpha8", 3}}, {30, {"rgba8", 3, E::bgr}},
    {36, {"srgb8_alpha8", 3, E::bgr}}, {37, {"rgba8", 4}}, {38, {"rgba8_snorm", 4}},
    {41, {"rgba8ui", 4}}, {42, {"rgba8i", 4}}, {43, {"srgb8_alpha8", 4}},
    {44, {"rgba8", 4, E::bgr}}, {50, {"srgb8_alpha8", 4, E::bgr}}, {70, {"r16", 1}},
    {71, {"r16_snorm", 1}}, {74, {"r16ui", 1}}, {75, {"r16i", 1}}, {76, {"r16f", 1}},
    {77, {"rg16", 2}}, {78, {"rg16_snorm", 2}}, {81, {"rg16ui", 2}}, {82, {"rg16i", 2}},
    {83, {"rg16f", 2}}, {84, {"rgba16", 3}}, {85, {"rgba16_snorm", 3}}, {88, {"rgba16ui", 3}},
    {89, {"rgba16i", 3}}, {90, {"rgba16f", 3}}, {91, {"rgba16", 4}}, {92, {"rgba16_snorm", 4}},
    {95, {"rgba16ui", 4}}, {96, {"rgba16i", 4}}, {97, {"rgba16f", 4}}, {98, {"r32ui", 1}},
    {99, {"r32i", 1}}, {100, {"r32f", 1}}, {101, {"rg32ui", 2}}, {102, {"rg32i", 2}},
    {103, {"rg32f", 2}}, {104, {"rgba32ui", 3}}, {105, {"rgba32i", 3}}, {106, {"rgba32f", 3}},
    {107, {"rgba32ui", 4}}, {108, {"rgba32i", 4}}, {109, {"rgba32f", 4}},
    {131, {"rgba8", 3, E::bc1}}, {132, {"srgb8_alpha8", 3, E::bc1}}, {133, {"rgba8", 4, E::bc1}},
    {134, {"srgb8_alpha8", 4, E::bc1}}, {135, {"rgba8", 4, E::bc2}},
    {136, {"srgb8_alpha8", 4, E::bc2}}, {137, {"rgba8", 4, E::bc3}},
    {138, {"srgb8_alpha8", 4, E::bc3}}, {139, {"r8", 1, E::bc4}}, {141, {"rg8", 2, E::bc5}},
    // clang-format on
};

/// Byte offsets of the header's fields.
enum Field : std::size_t {
    format = 12,
    width = 20,
    height = 24,
    depth = 28,
    layers = 32,
    faces = 36,
    levels = 40,
    scheme = 44,
    level_index = 80
};
enum Supercompression : u32 { none, basis, zstandard, zlib };

E encoding_in(std::string_view bytes) {
    const u32 number = header_number(bytes, format);
    const auto* const found = std::ranges::find(encodings, number, &std::pair<u32, E>::first);
    if (found != std::end(encodings)) return found->second;
    throw FileError(
        fmt::format("its format, {}, is not read; save it uncompressed with 8, 16 or 32 bits a "
                    "channel, or as unsigned BC1 to BC5",
                    number == 0 ? "Basis Universal" : fmt::format("VkFormat {}", number)));
}

Shape shape_in(std::string_view bytes, const Format& decoded) {
    const u32 rows = header_number(bytes, height);
    const u32 slices = header_number(bytes, depth);
    const u32 layer_count = header_number(bytes, layers);
    const bool is_cubemap = header_number(bytes, faces) == 6;
    if (slices > 0 && layer_count > 1)
        throw FileError("it has layers of 3D textures, which CUDA has no kind for");
    Geometry geometry = layer_count > 0 ? Geometry::planes : Geometry::plane;
    if (rows == 0) geometry = layer_count > 0 ? Geometry::lines : Geometry::line;
    if (is_cubemap) geometry = layer_count > 0 ? Geometry::cubes : Geometry::cube;
    if (slices > 0) geometry = Geometry::volume;
    return checked_shape(decoded, header_number(bytes, width), std::max(rows, 1U), geometry,
                         i64{std::max({slices, layer_count, 1U})} * (is_cubemap ? 6 : 1),
                         header_number(bytes, levels));
}

std::string inflated(u32 method, std::string_view packed, std::size_t size) {
    std::string bytes(size, '\0');
    uLongf made = size;
    if (method == zstandard) {
        made = ZSTD_decompress(bytes.data(), size, packed.data(), packed.size());
    } else if (method != zlib) {
        throw FileError(fmt::format("its supercompression scheme, {}, is not read", method));
    } else if (uncompress(reinterpret_cast<u8*>(bytes.data()), &made,
                          reinterpret_cast<const u8*>(packed.data()), packed.size()) != Z_OK) {
        made = 0;
    }
    if (made != size) throw FileError("a compressed level of it is damaged");
    return bytes;
}

}  // namespace
}  // namespace ktx2

Picture read_ktx2(std::string_view bytes) {
    const TexelEncoding encoding = ktx2::encoding_in(bytes);
    const Shape shape = ktx2::shape_in(bytes, format_named(encoding.format));
    const u32 method = header_number(bytes, ktx2::scheme);
    // Before anything is allocated for a header's word alone. Zstandard packs no tighter than this.
    const std::size_t best_ratio = method == ktx2::none ? 1 : 32768;
    require_bytes(bytes.size(), encoding.slice_bytes(shape.size) * shape.depth / best_ratio);
    Picture picture = encoding.blank(shape);
    for (int level = 0; level < shape.levels; ++level) {
        const std::size_t entry = ktx2::level_index + 3 * sizeof(u64) * level;
        const u64 start = std::min<u64>(header_number<u64>(bytes, entry), bytes.size());
        const u64 length = header_number<u64>(bytes, entry + sizeof(u64));
        require_bytes(bytes.size() - start, length);
        const Shape own = shape.level(level);
        std::string_view texels = bytes.substr(start, length);
        const std::string unpacked =
            method != ktx2::none
                ? ktx2::inflated(method, texels, encoding.slice_bytes(own.size) * own.depth)
                : "";
        if (method != ktx2::none) texels = unpacked;
        encoding.decode(texels, picture.image, level, 0, own.depth);
    }
    return picture;
}

}  // namespace texscope
