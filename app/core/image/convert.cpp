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
Image resize(const Image& image, Size size) {
    if (size == image.size()) return image;
    Image resized({&image.format(), size});
    const auto nearest = [](int at, int from, int to) {
        return static_cast<int>((2 * i64{at} + 1) * from / (2 * i64{to}));
    };
    for (int y = 0; y < size.height; ++y) {
        const int row = nearest(y, image.size().height, size.height);
        for (int x = 0; x < size.width; ++x) {
            std::memcpy(resized.texel({x, y}),
                        image.texel({nearest(x, image.size().width, size.width), row}),
                        image.format().texel_bytes());
        }
    }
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
    for (std::size_t i = 0; i < from.size().area(); ++i, in += how.read_as.bytes()) {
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

Image convert(const Picture& picture, const Shape& shape, std::vector<std::string>& losses) {
    require_within_limits(shape);
    const Format& from = picture.image.format();
    const Format& to = *shape.format;
    if (shape.size != picture.image.size()) {
        losses.push_back(fmt::format("resized from {} to {} by taking the nearest texel",
                                     to_string(picture.image.size()), to_string(shape.size)));
    }
    Image source = resize(picture.image, shape.size);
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
    Image source = resize(image, shape.size);
    if (&from == shape.format) return source;
    Image result(shape);
    recode(source, result,
           {from.layout, shape.format->layout,
            channel_sources(from.channels(), shape.format->channels(), false),
            shape.format->white() / from.white()});
    return result;
}

}  // namespace texscope
