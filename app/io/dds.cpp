#include "io/dds.h"

#include "io/texel_encoding.h"

namespace texscope {
namespace dds {
namespace {

using E = TexelEncoding;

/// By DXGI_FORMAT.
constexpr std::pair<u32, E> encodings[] = {
    // clang-format off
    {2, {"rgba32f", 4}}, {3, {"rgba32ui", 4}}, {4, {"rgba32i", 4}}, {6, {"rgba32f", 3}},
    {7, {"rgba32ui", 3}}, {8, {"rgba32i", 3}}, {10, {"rgba16f", 4}}, {11, {"rgba16", 4}},
    {12, {"rgba16ui", 4}}, {13, {"rgba16_snorm", 4}}, {14, {"rgba16i", 4}}, {16, {"rg32f", 2}},
    {17, {"rg32ui", 2}}, {18, {"rg32i", 2}}, {28, {"rgba8", 4}}, {29, {"srgb8_alpha8", 4}},
    {30, {"rgba8ui", 4}}, {31, {"rgba8_snorm", 4}}, {32, {"rgba8i", 4}}, {34, {"rg16f", 2}},
    {35, {"rg16", 2}}, {36, {"rg16ui", 2}}, {37, {"rg16_snorm", 2}}, {38, {"rg16i", 2}},
    {40, {"r32f", 1}}, {41, {"r32f", 1}}, {42, {"r32ui", 1}}, {43, {"r32i", 1}}, {49, {"rg8", 2}},
    {50, {"rg8ui", 2}}, {51, {"rg8_snorm", 2}}, {52, {"rg8i", 2}}, {54, {"r16f", 1}},
    {55, {"r16", 1}}, {56, {"r16", 1}}, {57, {"r16ui", 1}}, {58, {"r16_snorm", 1}},
    {59, {"r16i", 1}}, {61, {"r8", 1}}, {62, {"r8ui", 1}}, {63, {"r8_snorm", 1}}, {64, {"r8i", 1}},
    {65, {"r8", 1}}, {71, {"rgba8", 4, E::bc1}}, {72, {"srgb8_alpha8", 4, E::bc1}},
    {74, {"rgba8", 4, E::bc2}}, {75, {"srgb8_alpha8", 4, E::bc2}}, {77, {"rgba8", 4, E::bc3}},
    {78, {"srgb8_alpha8", 4, E::bc3}}, {80, {"r8", 1, E::bc4}}, {83, {"rg8", 2, E::bc5}},
    {87, {"rgba8", 4, E::bgr}}, {88, {"rgba8", 3, E::bgr_padded}},
    {91, {"srgb8_alpha8", 4, E::bgr}}, {93, {"srgb8_alpha8", 3, E::bgr_padded}},
    // clang-format on
};

/// Byte offsets of the header's fields.
enum Field : std::size_t {
    header_bytes = 4,
    flags = 8,
    height = 12,
    width = 16,
    pitch = 20,
    depth = 24,
    levels = 28,
    pixel_format_bytes = 76,
    pixel_flags = 80,
    four_cc = 84,
    bit_count = 88,
    masks = 92,
    caps1 = 108,
    caps2 = 112,
    plain_end = 128,
    dxgi_format = 128,
    dimension = 132,
    misc_flags = 136,
    layers = 140,
    extended_end = 148
};

constexpr u32 has_four_cc = 4;
constexpr u32 is_cubemap = 0x200, all_faces = 0xfc00, is_volume = 0x200000, extended_cube = 4;
constexpr u32 one_axis = 2, two_axes = 3, three_axes = 4;

E dxgi_encoding(u32 number) {
    const auto* const found = std::ranges::find(encodings, number, &std::pair<u32, E>::first);
    if (found != std::end(encodings)) return found->second;
    const bool is_bc6_or_7 = number >= 94 && number <= 99;
    throw FileError(fmt::format(
        "its format, {}, is not read; save it uncompressed with 8, 16 or 32 bits a channel, or as "
        "unsigned BC1 to BC5",
        is_bc6_or_7 ? (number < 97 ? "BC6H" : "BC7") : fmt::format("DXGI_FORMAT {}", number)));
}

E legacy_encoding(std::string_view bytes) {
    constexpr u32 has_alpha = 1, is_signed = 0x80000;
    const u32 described = header_number(bytes, pixel_flags);
    if ((described & has_four_cc) != 0) {
        const std::string_view code = bytes.substr(four_cc, 4);
        for (const auto& [names, dxgi] : {std::pair{"DXT1", 71},
                                          {"DXT2 DXT3", 74},
                                          {"DXT4 DXT5", 77},
                                          {"ATI1 BC4U", 80},
                                          {"ATI2 BC5U", 83}}) {
            if (is_one_of(code, names)) return dxgi_encoding(dxgi);
        }
        // D3DFORMAT numbers.
        for (const auto& [number, dxgi] : {std::pair{36U, 11},
                                           {110, 13},
                                           {111, 54},
                                           {112, 34},
                                           {113, 10},
                                           {114, 41},
                                           {115, 16},
                                           {116, 2}}) {
            if (header_number(bytes, four_cc) == number) return dxgi_encoding(dxgi);
        }
        throw FileError(fmt::format(
            "its format, '{}', is not read; save it uncompressed or as unsigned BC1 to BC5",
            printable(code)));
    }
    const u32 bits = header_number(bytes, bit_count);
    const u32 red = header_number(bytes, masks);
    const u32 green = header_number(bytes, masks + 4);
    const bool is_unsigned = (described & is_signed) == 0;
    if (is_unsigned && bits >= 24 && bits <= 32 && green == 0xff00 &&
        (red == 0xff || red == 0xff0000)) {
        if (bits == 32 && (described & has_alpha) == 0)
            return {"rgba8", 3, red == 0xff ? E::rgb_padded : E::bgr_padded};
        return {"rgba8", static_cast<int>(bits / 8), red == 0xff ? E::plain : E::bgr};
    }
    if (bits == 32 && red == 0xff) return {"rgba8_snorm", 4};
    if (bits == 32 && red == 0xffff) return {is_unsigned ? "rg16" : "rg16_snorm", 2};
    if (bits == 16 && red == 0xffff) return {"r16", 1};
    if (bits == 16 && red == 0xff) return {is_unsigned ? "rg8" : "rg8_snorm", 2};
    if (bits == 8 && green == 0 && (red == 0xff || red == 0)) return {"r8", 1};
    throw FileError(
        fmt::format("its texels are packed into {} bits, with red at {:#x}; save it with 8, 16 or "
                    "32 bits a channel",
                    bits, red));
}

Shape shape_in(std::string_view bytes, const Format& format, bool is_extended) {
    const u32 caps = header_number(bytes, caps2);
    const u32 axes = is_extended ? header_number(bytes, dimension) : 0;
    const i64 layer_count = is_extended ? std::max(header_number(bytes, layers), 1U) : 1;
    Geometry geometry = layer_count > 1 ? Geometry::planes : Geometry::plane;
    i64 slices = layer_count;
    if (is_extended ? (header_number(bytes, misc_flags) & extended_cube) != 0
                    : (caps & is_cubemap) != 0) {
        if (!is_extended && (caps & all_faces) != all_faces)
            throw FileError("it is a cubemap that lacks some faces");
        geometry = layer_count > 1 ? Geometry::cubes : Geometry::cube;
        slices *= 6;
    } else if (is_extended ? axes == three_axes : (caps & is_volume) != 0) {
        geometry = Geometry::volume;
        slices = header_number(bytes, depth);
    } else if (axes == one_axis) {
        geometry = layer_count > 1 ? Geometry::lines : Geometry::line;
    }
    return checked_shape(format, header_number(bytes, width), header_number(bytes, height),
                         geometry, slices, header_number(bytes, levels));
}

u32 dxgi_number(const Format& format) {
    // These read as a colour format, but stand for depth or alpha.
    constexpr std::array<u32, 3> not_colour{40, 55, 65};
    return std::ranges::find_if(encodings,
                                [&](const std::pair<u32, E>& row) {
                                    return row.second.format == format.name &&
                                           row.second.kind == E::plain &&
                                           row.second.channels == format.channels() &&
                                           std::ranges::count(not_colour, row.first) == 0;
                                })
        ->first;
}

std::string header_for(const Shape& shape) {
    constexpr u32 usual_fields = 0x2100f, has_depth = 0x800000;
    constexpr u32 is_texture = 0x1000, is_complex = 8, has_levels = 0x400000;
    std::string header(extended_end, '\0');
    const auto put = [&](Field field, std::size_t value) {
        const auto number = static_cast<u32>(value);
        std::memcpy(&header[field], &number, sizeof number);
    };
    const bool is_3d = shape.geometry == Geometry::volume;
    const bool has_faces = is_cube(shape.geometry);
    const bool is_1d = shape.geometry == Geometry::line || shape.geometry == Geometry::lines;
    header.replace(0, 4, "DDS ").replace(four_cc, 4, "DX10");
    put(header_bytes, plain_end - header_bytes);
    put(flags, usual_fields | (is_3d ? has_depth : 0));
    put(height, shape.size.height);
    put(width, shape.size.width);
    put(pitch, shape.row_bytes());
    put(depth, is_3d ? shape.depth : 0);
    put(levels, shape.levels);
    put(pixel_format_bytes, caps1 - pixel_format_bytes);
    put(pixel_flags, has_four_cc);
    put(caps1, is_texture | (shape.levels > 1 || is_3d || has_faces ? is_complex : 0) |
                   (shape.levels > 1 ? has_levels : 0));
    put(caps2, is_3d ? is_volume : (has_faces ? is_cubemap | all_faces : 0));
    put(dxgi_format, dxgi_number(*shape.format));
    put(dimension, is_3d ? three_axes : (is_1d ? one_axis : two_axes));
    put(misc_flags, has_faces ? extended_cube : 0);
    put(layers, is_3d ? 1 : shape.depth / (has_faces ? 6 : 1));
    return header;
}

}  // namespace
}  // namespace dds

Picture read_dds(std::string_view bytes) {
    header_number(bytes, dds::plain_end - sizeof(u32));
    const bool is_extended = bytes.substr(dds::four_cc, 4) == "DX10";
    const TexelEncoding encoding = is_extended
                                       ? dds::dxgi_encoding(header_number(bytes, dds::dxgi_format))
                                       : dds::legacy_encoding(bytes);
    const Shape shape = dds::shape_in(bytes, format_named(encoding.format), is_extended);
    bytes.remove_prefix(
        std::min<std::size_t>(is_extended ? dds::extended_end : dds::plain_end, bytes.size()));
    require_bytes(bytes.size(), encoding.slice_bytes(shape.size) * shape.depth);
    Picture picture = encoding.blank(shape);
    // Each layer or face has all its levels together.
    const bool is_volume = shape.geometry == Geometry::volume;
    for (int layer = 0; layer < (is_volume ? 1 : shape.depth); ++layer) {
        for (int level = 0; level < shape.levels; ++level)
            encoding.decode(bytes, picture.image, level, layer,
                            is_volume ? shape.level(level).depth : 1);
    }
    return picture;
}

std::string encode_dds(const Image& image) {
    const Shape& shape = image.shape();
    std::string file = dds::header_for(shape);
    file.reserve(file.size() + shape.bytes());
    const int layers = shape.geometry == Geometry::volume ? 1 : shape.depth;
    for (int layer = 0; layer < layers; ++layer) {
        for (int level = 0; level < shape.levels; ++level) {
            const u8* const start = &image.bytes()[shape.offset_of({0, 0, layer, level})];
            file.append(reinterpret_cast<const char*>(start), shape.level(level).bytes() / layers);
        }
    }
    return file;
}

}  // namespace texscope
