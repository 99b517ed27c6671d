// Draws the textures, samplers and coordinates that record_sampler.cu tries on the GPU.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <vector>

enum class Kind { unorm, snorm, srgb, floating, unsigned_int, signed_int };

struct Format {
    std::string name;
    Kind kind;
    int channels;
    int bits;

    bool is_integer() const { return kind == Kind::unsigned_int || kind == Kind::signed_int; }
    bool reads_normalized() const { return !is_integer() && kind != Kind::floating; }
};

inline std::vector<Format> all_formats() {
    const Format types[] = {{"8", Kind::unorm, 0, 8},
                            {"16", Kind::unorm, 0, 16},
                            {"8_snorm", Kind::snorm, 0, 8},
                            {"16_snorm", Kind::snorm, 0, 16},
                            {"16f", Kind::floating, 0, 16},
                            {"32f", Kind::floating, 0, 32},
                            {"8ui", Kind::unsigned_int, 0, 8},
                            {"16ui", Kind::unsigned_int, 0, 16},
                            {"32ui", Kind::unsigned_int, 0, 32},
                            {"8i", Kind::signed_int, 0, 8},
                            {"16i", Kind::signed_int, 0, 16},
                            {"32i", Kind::signed_int, 0, 32}};
    std::vector<Format> formats;
    for (const Format& type : types) {
        for (const int channels : {1, 2, 4}) {
            formats.push_back(
                {std::string("rgba", channels) + type.name, type.kind, channels, type.bits});
        }
    }
    formats.push_back({"srgb8_alpha8", Kind::srgb, 4, 8});
    return formats;
}

template <class To, class From>
To cast_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

struct Case {
    Format format;
    int width = 1;
    int height = 1;
    cudaTextureDesc sampler{};
    bool special = false;      // NaN, infinities, denormals and huge coordinates
    bool wild_border = false;  // a border that JSON numbers may not be able to hold
    int gather = -1;           // the channel of a tex2Dgather
    std::uint32_t seed = 0;    // of the texels, if those are empty
    std::vector<std::uint8_t> texels;
    std::vector<float2> coords;
};

class CaseMaker {
  public:
    CaseMaker(std::uint32_t seed, int fetches, bool extended)
        : random_(seed), fetches_(fetches), extended_(extended) {}

    /// Every ten rounds through the formats pair each with every filter and kind of case.
    Case make(int number) {
        Case c;
        c.format = formats_[number % formats_.size()];
        const auto round = number / formats_.size() % 10;
        const auto wanted = [&](unsigned theme) { return round / 2 == theme || below(6) == 0; };
        const bool floating = c.format.kind == Kind::floating;
        const bool convertible = !floating && c.format.bits < 32;
        c.special = wanted(1) && (floating || extended_);
        c.wild_border = extended_ && wanted(2);
        const bool large = extended_ && wanted(3);
        const bool other_mode = extended_ && convertible && (round == 8 || below(6) == 0);
        if (extended_ && (round == 9 || below(12) == 0))
            c.gather = below(below(2) ? 4 : c.format.channels);

        const bool normalized_read = c.format.reads_normalized() != other_mode;
        const bool linear = (floating || normalized_read) && (round >= 8 ? below(2) : round % 2);
        c.sampler.readMode =
            normalized_read ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        c.sampler.filterMode = linear ? cudaFilterModeLinear : cudaFilterModePoint;
        c.sampler.sRGB = c.format.kind == Kind::srgb && normalized_read;
        c.sampler.normalizedCoords = below(large ? 4 : 2) != 0;
        for (int axis = 0; axis < 2; ++axis) {
            c.sampler.addressMode[axis] = static_cast<cudaTextureAddressMode>(below(4));
        }
        if (c.wild_border) c.sampler.addressMode[below(2)] = cudaAddressModeBorder;
        for (float& colour : c.sampler.borderColor) {
            colour = c.wild_border ? wild_colour() : static_cast<float>(below(1001)) / 1000;
        }
        large ? draw_large(c) : draw_small(c);
        for (int i = 0; i < fetches_; ++i)
            c.coords.push_back({coordinate(c, c.width), coordinate(c, c.height)});
        return c;
    }

  protected:
    // The standard's distributions differ between libraries; its engines do not.
    std::uint32_t word() { return static_cast<std::uint32_t>(random_()); }
    int below(int limit) { return static_cast<int>(word() % limit); }
    int between(int low, int high) { return low + below(high - low + 1); }
    double uniform(double low, double high) { return low + (high - low) * word() * 0x1p-32; }

    /// The bits of a half or a float with this exponent field, of either sign.
    std::uint32_t with_exponent(int bits, int exponent) {
        return (word() & (bits == 16 ? 0x83ffU : 0x807fffffU)) | exponent << (bits == 16 ? 10 : 23);
    }

    /// Zero, denormal, smallest, largest, infinite or NaN, of either sign.
    std::uint32_t special_value(int bits) {
        const std::uint32_t sign = 1U << (bits - 1);
        const std::uint32_t normal = bits == 16 ? 0x400 : 0x800000;
        const std::uint32_t infinity = sign - normal;
        const std::uint32_t values[] = {
            0, 0, 1, word() % normal, normal, infinity - 1, infinity, infinity + word() % normal};
        const std::uint32_t value = values[below(8)];
        return value | (word() & sign);
    }

    float wild_colour() {
        switch (below(4)) {
            case 0: return cast_bits<float>(special_value(32));
            case 1: return cast_bits<float>(with_exponent(32, between(98, 145)));
            default: return static_cast<float>(uniform(-1.25, 1.25));
        }
    }

    void draw_small(Case& c) {
        c.width = below(16) == 0 ? between(9, 100) : between(1, 8);
        c.height = between(1, c.width > 8 ? 2 : 5);
        // A blend's last bits depend on how far apart its taps' exponents are.
        const int bits = c.format.bits;
        const int highest = bits == 16 ? 30 : 254;
        const int spread = below(2) ? 3 : 14;
        const int anywhere = below(2) ? 0 : between(0, highest - spread);
        const int lowest = c.special ? anywhere : (highest - spread) / 2;
        for (int i = 0; i < c.width * c.height * c.format.channels; ++i) {
            std::uint32_t value = word();
            if (c.format.kind == Kind::floating) {
                value = c.special && below(4) == 0
                            ? special_value(bits)
                            : with_exponent(bits, lowest + between(0, spread));
            } else if (below(8) == 0) {
                value = (value & 1U << (bits - 1)) + between(-1, 1);  // the ends of both ranges
            }
            for (int shift = 0; shift < bits; shift += 8)
                c.texels.push_back(static_cast<std::uint8_t>(value >> shift));
        }
    }

    /// Up to 1 GiB, and up to the largest array there is: 131072 by 65536 texels.
    void draw_large(Case& c) {
        const int limit = 4096 << below(6);
        const int edge = limit + between(-1, 1);
        c.width = std::min(below(2) ? edge : between(limit / 2, limit), 131072);
        const int room = (1 << 30) / (c.width * c.format.channels * c.format.bits / 8);
        const int most = std::min(room, 65536);
        c.height = below(8) == 0 ? std::min(c.width, most) : between(1, below(2) ? 4 : 300);
        if (below(2) && c.width <= 65536) std::swap(c.width, c.height);
        c.seed = word();
    }

    float coordinate(const Case& c, int size) {
        if (c.special && below(8) == 0) {
            return cast_bits<float>(below(2) ? special_value(32)
                                             : with_exponent(32, between(95, 165)));
        }
        const double scale = c.sampler.normalizedCoords ? size : 1;
        const int texel = below(3) == 0 ? between(-2 * size - 1, 3 * size) : between(-1, size);
        switch (below(4)) {
            case 0: return static_cast<float>((texel + 0.5 * below(2)) / scale);
            case 1: {  // within a few floats of where the fraction, or the texel, changes
                const int step = below(2) ? between(252, 260) : below(512);
                const auto at = static_cast<float>((texel + step / 512.0) / scale);
                return at == 0 ? at : cast_bits<float>(cast_bits<int>(at) + between(-2, 2));
            }
            default: return static_cast<float>((texel + uniform(0, 1)) / scale);
        }
    }

    std::vector<Format> formats_ = all_formats();
    std::mt19937 random_;
    int fetches_;
    bool extended_;
};
