#include "core/image/convert.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>

#include "core/text.h"

namespace texscope {
namespace {

constexpr int from_zero = -1;
constexpr int from_white = -2;

/// For each channel of the result, the source channel, from_zero or from_white.
std::array<int, 4> channel_sources(int from, int to, bool grey) {
    if (to == 4 && from == 1) return {0, 0, 0, from_white};
    if (to == 4 && from == 2)
        return grey ? std::array{0, 0, 0, 1} : std::array{0, 1, from_zero, from_white};
    return {0, from > 1 ? 1 : from_zero, 2, from > 3 ? 3 : from_white};
}

/// Nearest neighbour, so that no new values appear.
Image resize(const Image& image, Shape shape) {
    const Shape& from = image.shape();
    shape.format = from.format;
    if (shape == from) return image;
    Image resized(shape);
    // Slices below each other are the same rows as a tall picture.
    if (shape.stacked() == from.stacked()) {
        // A volume's further levels have other depths than those of layers.
        const bool shares_levels =
            shape.depth == from.depth &&
            (shape.geometry == Geometry::volume) == (from.geometry == Geometry::volume);
        const int kept = shares_levels ? std::min(shape.levels, from.levels) : 1;
        std::memcpy(resized.bytes().data(), image.bytes().data(), shape.level_offset(kept));
        fill_levels(resized, kept);
        return resized;
    }
    const auto nearest = [](int at, int before, int after) {
        return static_cast<int>((2 * i64{at} + 1) * before / (2 * i64{after}));
    };
    for (int y = 0; y < shape.stacked().height; ++y) {
        const int slice = nearest(y / shape.size.height, from.depth, shape.depth);
        const int row = slice * from.size.height +
                        nearest(y % shape.size.height, from.size.height, shape.size.height);
        for (int x = 0; x < shape.size.width; ++x) {
            std::memcpy(resized.texel({x, y}),
                        image.texel({nearest(x, from.size.width, shape.size.width), row}),
                        image.format().texel_bytes());
        }
    }
    fill_levels(resized, 1);
    return resized;
}

bool same_storage(TexelLayout a, TexelLayout b) {
    return a.channel_bytes == b.channel_bytes && a.is_signed_integer() == b.is_signed_integer() &&
           (a.numeric == Numeric::floating) == (b.numeric == Numeric::floating);
}

struct Recoding {
    TexelLayout read_as;
    TexelLayout write_as;
    std::array<int, 4> sources;
    double scale = 1;
    bool share_bits = false;
};

/// Returns the number of values that would not come back the same if converted back.
u64 recode(const Image& from, Image& to, const Recoding& how) {
    const TexelLayout layout = how.write_as;
    const u32 white = channel_bits(to.format().layout, to.format().white());
    u64 changed = 0;
    const u8* in = from.bytes().data();
    u8* out = to.bytes().data();
    for (const u8* const end = in + from.bytes().size(); in < end; in += how.read_as.bytes()) {
        const Words stored = load_texel(how.read_as, in);
        for (int c = 0; c < layout.channels; ++c) {
            const int source = how.sources[c];
            u32 bits = source == from_white ? white : 0;
            if (source >= 0 && how.share_bits) {
                bits = stored.word[source];
            } else if (source >= 0) {
                const double value = channel_value(how.read_as, stored.word[source]);
                bits = channel_bits(layout, value * how.scale);
                const double kept = channel_value(layout, bits);
                const bool same = kept == value || (std::isnan(kept) && std::isnan(value));
                changed += !same && channel_bits(how.read_as, kept) != stored.word[source];
            }
            for (int b = 0; b < layout.channel_bytes; ++b)
                *out++ = static_cast<u8>(bits >> (8 * b));
        }
    }
    return changed;
}

}  // namespace

void fill_levels(Image& image, int first) {
    const Shape& shape = image.shape();
    const TexelLayout layout = shape.format->layout;
    for (int level = first; level < shape.levels; ++level) {
        const Shape above = shape.level(level - 1);
        const Shape own = shape.level(level);
        const int corners = shape.geometry == Geometry::volume ? 8 : 4;
        const u8* const source = &image.bytes()[shape.level_offset(level - 1)];
        u8* out = &image.bytes()[shape.level_offset(level)];
        for (std::size_t i = 0; i < own.stacked().area(); ++i) {
            const Point at = point_at(static_cast<i64>(i % own.size.area()), own.size.width);
            const auto z = static_cast<int>(i / own.size.area());
            std::array<double, 4> sums{};
            for (int corner = 0; corner < corners; ++corner) {
                const TexelPlace place{
                    std::min(2 * at.x + (corner & 1), above.size.width - 1),
                    std::min(2 * at.y + (corner >> 1 & 1), above.size.height - 1),
                    corners == 8 ? std::min(2 * z + (corner >> 2), above.depth - 1) : z};
                const Words stored = load_texel(layout, source + above.offset_of(place));
                for (int c = 0; c < layout.channels; ++c)
                    sums[c] += channel_value(layout, stored.word[c]);
            }
            for (int c = 0; c < layout.channels; ++c, out += layout.channel_bytes) {
                const u32 bits = channel_bits(layout, sums[c] / corners);
                std::memcpy(out, &bits, layout.channel_bytes);
            }
        }
    }
}

Image convert(const Picture& picture, const Shape& shape, std::vector<std::string>& losses) {
    require_within_limits(shape);
    const Format& from = picture.image.format();
    const Format& to = *shape.format;
    const Shape& own = picture.image.shape();
    if (shape.stacked() == own.stacked() && shape.depth != own.depth &&
        shape.geometry != Geometry::lines) {
        losses.push_back(
            fmt::format("took the rows of {} as {}", size_text(own), size_text(shape)));
    } else if (shape.stacked() != own.stacked()) {
        losses.push_back(fmt::format("resized from {} to {} by taking the nearest texel",
                                     size_text(own), size_text(shape)));
    }
    Image source = resize(picture.image, shape);
    if (&from == &to) return source;

    Recoding how{from.layout, to.layout,
                 channel_sources(picture.channels, to.channels(), picture.grey)};
    how.share_bits = same_storage(from.layout, to.layout);
    if ((to.is_integer() || from.is_integer()) && !from.is_float() && !to.is_float()) {
        for (TexelLayout* layout : {&how.read_as, &how.write_as}) {
            layout->numeric = layout->is_signed_integer() ? Numeric::sint : Numeric::uint;
        }
    }
    Image result(shape);
    if (const u64 changed = recode(source, result, how); changed > 0) {
        losses.push_back(fmt::format("converting {} to {} rounded or clamped {}", from.name,
                                     to.name, count_of(changed, "value")));
    }
    if (picture.channels > to.channels()) {
        losses.push_back(fmt::format("{} keeps only the first {} of the {} channels", to.name,
                                     to.channels(), picture.channels));
    }
    return result;
}

Image reshape(const Image& image, const Shape& shape) {
    require_within_limits(shape);
    const Format& from = image.format();
    Image source = resize(image, shape);
    if (&from == shape.format) return source;
    Image result(shape);
    recode(source, result,
           {from.layout, shape.format->layout,
            channel_sources(from.channels(), shape.format->channels(), false),
            shape.format->white() / from.white()});
    return result;
}

}  // namespace texscope
