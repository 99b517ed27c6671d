#include "device/cpu/fetchers.h"

#include <array>
#include <utility>

#include "core/texture_unit.h"

namespace texscope::cpu {
namespace {

constexpr int numerics = 6;
constexpr int table_size = numerics * 3 * 3 * 2;

constexpr TexelLayout layout_at(int index) {
    return {static_cast<Numeric>(index / 18), static_cast<u8>(1 << (index / 6 % 3)),
            static_cast<u8>(1 << (index / 2 % 3))};
}

/// Leaving out what no format or no accepted sampler needs halves the time to build this file.
constexpr bool is_needed(TexelLayout layout, Filter filter) {
    if (layout.numeric == Numeric::floating) return layout.channel_bytes > 1;
    if (layout.numeric == Numeric::srgb) return layout.channel_bytes == 1 && layout.channels == 4;
    if (layout.numeric == Numeric::unorm || layout.numeric == Numeric::snorm)
        return layout.channel_bytes < 4;
    return layout.channel_bytes == 4 && filter == Filter::point;
}

template <int Index>
Words fetch_as(const TextureObject* texture, float x, float y) {
    if constexpr (is_needed(layout_at(Index), static_cast<Filter>(Index % 2))) {
        Sampler sampler = texture->sampler;
        sampler.filter = static_cast<Filter>(Index % 2);
        return fetch(layout_at(Index), sampler, {texture->texels, texture->width, texture->height},
                     x, y);
    }
    return {};
}

template <int... Index>
constexpr std::array<Fetcher, table_size> make_table(
    std::integer_sequence<int, Index...> /*indices*/) {
    return {fetch_as<Index>...};
}

}  // namespace

const Fetcher* fetcher_table() {
    static constexpr std::array<Fetcher, table_size> table =
        make_table(std::make_integer_sequence<int, table_size>());
    return table.data();
}

int fetcher_index(TexelLayout layout, Filter filter) {
    // To CUDA, narrow integer formats and normalized ones are the same arrays.
    if (layout.channel_bytes < 4 && layout.numeric == Numeric::uint)
        layout.numeric = Numeric::unorm;
    if (layout.channel_bytes < 4 && layout.numeric == Numeric::sint)
        layout.numeric = Numeric::snorm;
    return static_cast<int>(layout.numeric) * 18 + layout.channels / 2 * 6 +
           layout.channel_bytes / 2 * 2 + static_cast<int>(filter);
}

Words gather_texels(const TextureObject* texture, float x, float y, int channel) {
    return gather(texture->layout, texture->sampler,
                  {texture->texels, texture->width, texture->height}, x, y, channel);
}

}  // namespace texscope::cpu
