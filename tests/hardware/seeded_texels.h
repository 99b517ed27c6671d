// Texels that are a function of a seed, so that a recording need not hold a large texture.
#pragma once

#include <cstdint>

#if defined(__CUDACC__)
#define SEEDED_SHARED __host__ __device__ inline
#else
#define SEEDED_SHARED inline
#endif

/// The byte at `offset` in the packed rows.
SEEDED_SHARED std::uint8_t seeded_byte(std::uint32_t seed, std::uint64_t offset) {
    std::uint64_t mixed = (offset + (std::uint64_t{seed} << 32)) * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return static_cast<std::uint8_t>(mixed >> 56);
}

/// Floats whose exponent fields run from `lowest` to `lowest + spread`, with one in `rare` a zero,
/// an infinity or a NaN. With no spread, the bytes are left as they come.
struct SeededFloats {
    int lowest = 0, spread = 0, rare = 0;
};

/// Channel `index` of the packed levels, in the low `bits`.
inline std::uint32_t seeded_channel(std::uint32_t seed, std::uint64_t index, int bits,
                                    SeededFloats floats) {
    std::uint32_t value = 0;
    for (int i = 0; i < 4; ++i) value = value << 8 | seeded_byte(seed, 8 * index + i);
    if (floats.spread == 0) return value;
    const int fraction_bits = bits == 16 ? 10 : 23;
    const std::uint32_t sign = value & 1U << (bits - 1);
    const std::uint32_t infinity = (1U << (bits - 1)) - (1U << fraction_bits);
    const std::uint32_t specials[] = {0, 0, infinity, infinity + 1};
    if (floats.rare != 0 && seeded_byte(seed, 8 * index + 4) % floats.rare == 0)
        return sign | specials[value & 3];
    const std::uint32_t exponent =
        floats.lowest + seeded_byte(seed, 8 * index + 5) % (floats.spread + 1);
    return sign | exponent << fraction_bits | (value & ((1U << fraction_bits) - 1));
}
