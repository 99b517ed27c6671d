#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <random>
#include <set>

#include "../hardware/seeded_texels.h"
#include "core/image/format.h"
#include "core/recorded_fetches.h"
#include "core/sampler/texture_array.h"
#include "core/sampler/texture_explain.h"
#include "core/sampler/texture_unit.h"

namespace texscope {
namespace {

using nlohmann::json;

constexpr TexelLayout r8{Numeric::unorm, 1, 1};
constexpr TexelLayout r16f{Numeric::floating, 1, 2};
constexpr TexelLayout r32f{Numeric::floating, 1, 4};
constexpr TexelLayout srgb{Numeric::srgb, 4, 1};

/// Fills only the texels of one fetch, so that a texture of 1 GiB costs a few pages.
void fill_seeded(u8* texels, u32 seed, TexelLayout layout, int width, const Footprint& taps) {
    for (const int y : taps.y.index) {
        for (const int x : taps.x.index) {
            if (x == border_tap || y == border_tap) continue;
            const i64 start = (i64{y} * width + x) * layout.bytes();
            for (i64 at = start; at < start + layout.bytes(); ++at)
                texels[at] = seeded_byte(seed, at);
        }
    }
}

/// The first fetch of a case that differs from the GPU's, or nothing. NaNs must match in every bit.
std::string first_difference(const json& recorded) {
    const Format* format = find_format(recorded.at("format").get<std::string>());
    if (format == nullptr) return "unknown format";
    const TexelLayout layout = format->layout;
    const Sampler sampler = recorded_sampler(recorded, *format);
    const int width = recorded.at("size").at(0);
    const int height = recorded.at("size").at(1);
    const int channel = recorded.value("gather", -1);
    const std::size_t count = std::size_t{1} * width * height;
    const std::unique_ptr<u8, void (*)(void*)> texels(
        static_cast<u8*>(std::calloc(count, layout.bytes())), std::free);
    if (!texels) return "out of memory";
    const std::string hex = recorded.value("texels", "");
    if (!recorded.contains("seed") && hex.size() != 2 * count * layout.bytes()) {
        return "wrong number of texels";
    }
    for (std::size_t i = 0; i < hex.size() / 2; ++i) {
        texels.get()[i] = static_cast<u8>(std::stoul(hex.substr(2 * i, 2), nullptr, 16));
    }

    const TexelRows rows{texels.get(), width, height};
    for (std::size_t i = 0; i < recorded.at("coords").size(); ++i) {
        const std::string at = recorded.at("coords").at(i);
        const auto x = bits_as<float>(word_at(at, 0));
        const auto y = bits_as<float>(word_at(at, 1));
        if (recorded.contains("seed")) {
            fill_seeded(texels.get(), recorded.at("seed"), layout, width,
                        channel < 0 ? footprint(sampler, width, height, x, y)
                                    : gather_footprint(sampler, width, height, x, y));
        }
        const Words got =
            channel < 0 ? fetch(layout, sampler, rows, x, y)
                        : gather({const_cast<u8*>(rows.texels), rows.width, rows.height, layout},
                                 sampler, {x, y}, channel);
        const std::string model = fmt::format("{:08x}", fmt::join(got.word, " "));
        const std::string gpu = recorded.at("results").at(i);
        if (model != gpu) {
            return fmt::format("{} at {}: model {}, GPU {}", format->name, at, model, gpu);
        }
        if (channel >= 0) continue;
        // The route that is taken when only the four taps have been read back from a device.
        const Footprint taps = footprint(sampler, width, height, x, y);
        Words stored[4];
        for (int tap = 0; tap < 4; ++tap) stored[tap] = load_tap(layout, sampler, rows, taps, tap);
        if (std::memcmp(blend(layout, sampler, taps, stored).word, got.word, sizeof got) != 0) {
            return fmt::format("{} at {}: blend differs from fetch", format->name, at);
        }
    }
    return {};
}

TEST(TextureUnit, ReplaysTheRecordingBitForBit) {
    const char* other = std::getenv("TEXSCOPE_RECORDING");
    const std::filesystem::path path =
        other != nullptr
            ? std::filesystem::path(other)
            : std::filesystem::path(TEXSCOPE_SOURCE_DIR) / "tests/hardware/sampler.jsonl";
    std::ifstream file(path);
    ASSERT_TRUE(file) << path;
    std::set<std::string> formats;
    std::size_t cases = 0;
    std::size_t fetches = 0;
    std::size_t wrong = 0;
    for (std::string line; std::getline(file, line);) {
        const json recorded = json::parse(line);
        ++cases;
        fetches += recorded.at("coords").size();
        formats.insert(recorded.at("format").get<std::string>());
        const std::string difference = first_difference(recorded);
        if (!difference.empty() && ++wrong <= 10) {
            ADD_FAILURE() << "line " << cases << ": " << difference;
        }
    }
    fmt::print("{} of {} cases exact; {} fetches\n", cases - wrong, cases, fetches);
    EXPECT_GT(cases, 0U);
    if (other == nullptr) {
        EXPECT_EQ(formats.size(), all_formats().size());
    }
}

Sampler linear_sampler(Address mode = Address::clamp) {
    return {Filter::linear, mode, mode, ReadMode::normalized};
}

Footprint at_fractions(int a, int b) {
    return footprint(linear_sampler(), 2, 2, 0.5F + static_cast<float>(a) / 256,
                     0.5F + static_cast<float>(b) / 256);
}

// Too rare for a small recording to hold. Each expected value was returned by a GPU.
TEST(TextureUnit, ATapWhoseWeightRoundsToZeroStillTakesPart) {
    EXPECT_EQ(
        blend_floats(r32f, at_fractions(1, 2), {0x3fcf186e, 0xbfb7e43f, 0x3f07c673, 0xff812345}),
        0x7fffffffU);
    EXPECT_EQ(blend_floats(r16f, at_fractions(128, 1), {0xbbb3, 0x3c00, 0x7c00, 0x361e}),
              0x7f800000U);
    EXPECT_EQ(blend_floats(r16f, at_fractions(1, 255), {0x8000, 0x83ff, 0x8000, 0x8000}), 0U);
    EXPECT_EQ(blend_floats(r16f, at_fractions(0, 0), {0x8000, 0x83ff, 0x03ff, 0x0001}),
              0x80000000U);
}

TEST(TextureUnit, AResultIsRoundedBeforeDenormalsAreFlushed) {
    EXPECT_EQ(blend_floats(r32f, at_fractions(82, 0), {0x80000000, 0x0147ce0c, 0, 0}), 0x00800000U);
}

TEST(TextureUnit, EverySrgbCodeSurvivesAsABorder) {
    for (u32 code = 1; code < 256; ++code) {
        const u32 threshold = srgb_border_thresholds[code - 1];
        EXPECT_EQ(srgb_border_code(bits_as<float>(threshold)), code);
        EXPECT_EQ(srgb_border_code(bits_as<float>(threshold - 1)), code - 1);
        EXPECT_EQ(srgb_border_code(srgb_to_linear(code)), code);
    }
}

TEST(TextureUnit, AddressModesAgreeWithTheUnwrappedTap) {
    for (const Address mode : {Address::wrap, Address::clamp, Address::mirror, Address::border}) {
        Sampler sampler = linear_sampler(mode);
        sampler.normalized = true;
        for (int step = -200; step <= 200; ++step) {
            const AxisTaps taps = axis_taps(sampler, mode, 5, static_cast<float>(step) / 37);
            EXPECT_EQ(taps.index[0], apply_address(mode, taps.unwrapped, 5));
            EXPECT_EQ(taps.index[1], apply_address(mode, taps.unwrapped + 1, 5));
        }
    }
}

TEST(TextureExplain, FollowsACoordinate) {
    Sampler sampler;
    EXPECT_EQ(explain_axis(sampler, Address::clamp, 4, 2.75F), "2.75: in texel 2");
    EXPECT_EQ(explain_axis(sampler, Address::wrap, 4, 5),
              "5: in texel 5; clamp (wrap needs normalized coordinates) gives 3");
    EXPECT_EQ(explain_axis(sampler, Address::clamp, 4, std::numeric_limits<float>::quiet_NaN()),
              "nan counts as 0: in texel 0");
    sampler.normalized = true;
    EXPECT_EQ(explain_axis(sampler, Address::clamp, 10, 0.3F),
              "0.3, floored to 21 fraction bits, * 10 = 2.99999713898: in texel 2");
    sampler.filter = Filter::linear;
    EXPECT_EQ(explain_axis(sampler, Address::wrap, 4, 1),
              "1 * 4 = 4; less 0.5 is 3 + 128/256: texels 3 and 4; wrap gives 3 and 0");
    EXPECT_EQ(
        explain_axis(sampler, Address::border, 4, 0),
        "0 * 4 = 0; less 0.5 is -1 + 128/256: texels -1 and 0; border gives the border and 0");
}

TEST(TextureExplain, FollowsAChannel) {
    const auto explain = [](TexelLayout layout, Filter filter, u32 left, u32 right,
                            int channel = 0) {
        Sampler sampler = linear_sampler();
        sampler.filter = filter;
        return explain_blend(layout, sampler, at_fractions(64, 0), {{{left}}, {{right}}, {}, {}},
                             channel);
    };
    EXPECT_EQ(explain(r8, Filter::point, 51, 0), "0x33 = 51; 51 / 255 = 0.2 (0x3e4ccccd)");
    EXPECT_EQ(explain(r8, Filter::point, 51, 0, 3), "the format lacks this channel: it reads as 0");
    EXPECT_EQ(explain(r8, Filter::linear, 10, 200),
              "192*10 + 64*200 = 14720\n14720 * 257 / 256 becomes 14778 in 16 bits; 14778 / 65535 "
              "= 0.22549783 (0x3e66e8e7)");
    EXPECT_EQ(
        explain(r16f, Filter::linear, 0x3c00, 0x3c03),
        "(192*1 + 64*1.0029297) / 256 = 1.000732422\nrounded to a half: 1.0009766 (0x3f802000)");
    EXPECT_EQ(explain(r32f, Filter::linear, 0x3dcccccd, 0x42c80000),
              "(192*0.1 + 64*100) / 256, with each tap cut to whole steps of 2^-21:\n(192*209715 + "
              "64*209715200) / 256 steps = 25.07499993, rounded to a float: 25.075 (0x41c8999a)");
    EXPECT_EQ(explain(r32f, Filter::linear, 0x7f800000, 0xff800000),
              "192*inf + 64*-inf makes the blend nan (0x7fffffff)");
    EXPECT_EQ(
        explain(srgb, Filter::linear, 175, 254),
        "(192*sRGB(175) + 64*sRGB(254)) / 256, with each tap cut to whole steps of 2^-7:\n(192*54 "
        "+ 64*127) / 256 steps = 0.564453125, rounded to a half: 0.5644531 (0x3f108000)");
}

}  // namespace
}  // namespace texscope
