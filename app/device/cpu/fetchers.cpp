#include "device/cpu/fetchers.h"

#include <array>
#include <utility>

#include "core/sampler/texture_unit.h"

namespace texscope::cpu {
namespace {

constexpr int numerics = 6;
constexpr int table_size = numerics * 3 * 3 * 2;

constexpr TexelLayout layout_at(int index) {
    return {static_cast<Numeric>(index / 18), static_cast<u8>(1 << (index / 6 % 3)),
            static_cast<u8>(1 << (index / 2 % 3))};
}

/// Skipping layout and filter combinations that cannot occur halves this file's build time.
constexpr bool is_needed(TexelLayout layout, Filter filter) {
    if (layout.numeric == Numeric::floating) return layout.channel_bytes > 1;
    if (layout.numeric == Numeric::srgb) return layout.channel_bytes == 1 && layout.channels == 4;
    if (layout.numeric == Numeric::unorm || layout.numeric == Numeric::snorm)
        return layout.channel_bytes < 4;
    return layout.channel_bytes == 4 && filter == Filter::point;
}

template <int Index>
TEXSCOPE_SHARED WordLanes fetch_as(const TextureObject* texture, float x, float y) {
    constexpr auto filter = static_cast<Filter>(Index % 2);
    if constexpr (is_needed(layout_at(Index), filter)) {
        return fetch_lanes(layout_at(Index), filter, texture->sampler, texture->axes,
                           {texture->texels, texture->width, texture->height}, x, y);
    }
    return WordLanes{};
}

#if defined(__x86_64__)
template <int Index>
[[gnu::target("avx2,fma,bmi2")]] WordLanes fetch_with_avx2(const TextureObject* texture, float x,
                                                           float y) {
    return fetch_as<Index>(texture, x, y);
}
#endif

template <int Index>
WordLanes fetch_on_any_processor(const TextureObject* texture, float x, float y) {
    return fetch_as<Index>(texture, x, y);
}

template <int Index>
Fetcher choose_fetcher([[maybe_unused]] Instructions instructions) {
#if defined(__x86_64__)
    // The other formats are blended a channel at a time, and would gain little.
    constexpr Numeric numeric = layout_at(Index).numeric;
    if constexpr (numeric == Numeric::unorm || numeric == Numeric::floating) {
        if (instructions == Instructions::best && __builtin_cpu_supports("avx2") &&
            __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
            return fetch_with_avx2<Index>;
    }
#endif
    return fetch_on_any_processor<Index>;
}

template <int... Index>
std::array<Fetcher, table_size> make_table(Instructions instructions,
                                           std::integer_sequence<int, Index...> /*indices*/) {
    return {choose_fetcher<Index>(instructions)...};
}

int fetcher_index(TexelLayout layout, Filter filter) {
    // CUDA uses the same array format for 8- and 16-bit integers, whether normalized or not.
    if (layout.channel_bytes < 4 && layout.numeric == Numeric::uint)
        layout.numeric = Numeric::unorm;
    if (layout.channel_bytes < 4 && layout.numeric == Numeric::sint)
        layout.numeric = Numeric::snorm;
    return static_cast<int>(layout.numeric) * 18 + layout.channels / 2 * 6 +
           layout.channel_bytes / 2 * 2 + static_cast<int>(filter);
}

u32 shortcut_for(TexelLayout layout, const Sampler& sampler) {
    if (sampler.filter != Filter::point) return shortcut_key(Shortcut::none, 0, 0);
    if (layout.channel_bytes == 4 || !fetches_floats(layout, sampler.read_mode))
        return shortcut_key(Shortcut::stored_bits, layout.channels, layout.channel_bytes);
    const bool bytes = layout.channel_bytes == 1 &&
                       (layout.numeric == Numeric::unorm || layout.numeric == Numeric::uint);
    return shortcut_key(bytes ? Shortcut::bytes_over_255 : Shortcut::none, layout.channels, 4);
}

}  // namespace

const Fetcher* fetcher_table(Instructions instructions) {
    constexpr std::make_integer_sequence<int, table_size> indices;
    static const std::array tables{make_table(Instructions::best, indices),
                                   make_table(Instructions::baseline, indices)};
    return tables[static_cast<int>(instructions)].data();
}

TextureObject describe_texture(u8* texels, int width, int height, TexelLayout layout,
                               const Sampler& sampler) {
    return {texels,
            width,
            height,
            width * layout.bytes(),
            fetcher_index(layout, sampler.filter),
            layout,
            sampler,
            shortcut_for(layout, sampler),
            {inner_axis(sampler.address_x, sampler.normalized, width, height),
             inner_axis(sampler.address_y, sampler.normalized, height, width)}};
}

Words gather_texels(const TextureObject* texture, float x, float y, int channel) {
    return gather(texture->layout, texture->sampler,
                  {texture->texels, texture->width, texture->height}, x, y, channel);
}

}  // namespace texscope::cpu
