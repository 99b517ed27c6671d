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
