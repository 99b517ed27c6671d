// The model against what record_kinds.cu got from a GPU.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "../hardware/seeded_texels.h"
#include "core/image/image.h"
#include "core/recorded_fetches.h"
#include "core/sampler/reciprocal.h"
#include "core/sampler/texture_array.h"

namespace texscope {
namespace {

class RecordedKind {
  public:
    explicit RecordedKind(const std::string& line) : json_(nlohmann::json::parse(line)) {
        const std::map<std::string, Geometry> geometries{{"1d", Geometry::line},
                                                         {"2d", Geometry::plane},
                                                         {"3d", Geometry::volume},
                                                         {"1d-layered", Geometry::lines},
                                                         {"layered", Geometry::planes},
                                                         {"cubemap", Geometry::cube},
                                                         {"cubemap-layered", Geometry::cubes},
                                                         {"linear", Geometry::linear_memory},
                                                         {"pitched", Geometry::plane}};
        const Format& format = *find_format(json_.at("format").get<std::string>());
        const nlohmann::json& size = json_.at("size");
        array_ = {nullptr,    size.at(0),        size.at(1), format.layout, geometries.at(kind()),
                  size.at(2), json_.at("levels")};
        fill();
        sampler_ = recorded_sampler(json_, format);
        sampler_.address_z = address_named(json_.at("address").at(2));
        sampler_.mipmap_filter =
            json_.at("mip_filter") == "linear" ? Filter::linear : Filter::point;
        sampler_.level_bias = json_.at("bias");
        sampler_.least_level = json_.at("level_range").at(0);
        sampler_.most_level = json_.at("level_range").at(1);
        sampler_.anisotropy = json_.at("anisotropy");
        sampler_.exact_trilinear = json_.at("exact_trilinear");
        sampler_.seamless_cubemap = json_.at("seamless");
    }

    std::string kind() const { return json_.at("kind"); }
    std::size_t fetches() const { return json_.at("coords").size(); }

    Words of_gpu(std::size_t i) const {
        const std::string text = json_.at("results").at(i);
        return {{word_at(text, 0), word_at(text, 1), word_at(text, 2), word_at(text, 3)}};
    }

    Words of_model(std::size_t i) const {
        const std::string text = json_.at("coords").at(i);
        const auto real = [&](int word) { return bits_as<float>(word_at(text, word)); };
        const Coordinates at{real(0), real(1), real(2), static_cast<int>(word_at(text, 3)),
                             json_.at("call") == "level" ? real(4) : base_level};
        if (json_.at("call") != "gradients") return fetch(array_, sampler_, at);
        return fetch(array_, sampler_, at,
                     {{{real(5), real(6), real(7)}, {real(8), real(9), real(10)}}});
    }

  private:
    void fill() {
        const nlohmann::json& floats = json_.at("floats");
        const SeededFloats seeded{floats.at(0), floats.at(1), floats.at(2)};
        const u32 seed = json_.at("seed");
        const int bits = 8 * array_.layout.channel_bytes;
        u64 channel = 0;
        for (int level = 0; level < array_.levels; ++level) {
            const auto [width, height, depth] = array_.size_at(level);
            for (int i = 0; i < width * height * depth * array_.layout.channels; ++i) {
                const u32 value = seeded_channel(seed, channel++, bits, seeded);
                for (int shift = 0; shift < bits; shift += 8)
                    texels_.push_back(static_cast<u8>(value >> shift));
            }
        }
        array_.texels = texels_.data();
    }

    nlohmann::json json_;
    std::vector<u8> texels_;
    TexelArray array_;
    Sampler sampler_;
};

/// Returns the number of kinds in the file.
std::size_t expect_the_gpus_bits(const std::filesystem::path& path) {
    std::ifstream file(path);
    std::map<std::string, std::pair<int, int>> fetches_and_wrong;
    int number = 0;
    int reported = 0;
    for (std::string line; std::getline(file, line);) {
        const RecordedKind recorded(line);
        auto& [fetches, wrong] = fetches_and_wrong[recorded.kind()];
        ++number;
        for (std::size_t i = 0; i < recorded.fetches(); ++i, ++fetches) {
            const Words model = recorded.of_model(i);
            const Words gpu = recorded.of_gpu(i);
            if (std::ranges::equal(model.word, gpu.word)) continue;
            ++wrong;
            if (++reported <= 20)
                ADD_FAILURE() << fmt::format("line {}, fetch {}: model {:08x}, GPU {:08x}", number,
                                             i, fmt::join(model.word, " "),
                                             fmt::join(gpu.word, " "));
        }
    }
    for (const auto& [kind, counts] : fetches_and_wrong)
        fmt::print("{}: {} of {} fetches differ\n", kind, counts.second, counts.first);
    return fetches_and_wrong.size();
}

std::filesystem::path kept_recording(const char* name) {
    return std::filesystem::path(TEXSCOPE_SOURCE_DIR) / "tests/hardware" / name;
}

TEST(TextureKinds, MatchTheRecordingBitForBit) {
    const char* const other = std::getenv("TEXSCOPE_RECORDING");
    EXPECT_EQ(expect_the_gpus_bits(other != nullptr ? other : kept_recording("kinds.jsonl")), 9U);
}

/// Fetches picked from large recordings, as each needs a rule that few others do.
TEST(TextureKinds, MatchRareFetchesBitForBit) {
    EXPECT_GE(expect_the_gpus_bits(kept_recording("rare_fetches.jsonl")), 6U);
}

TEST(TextureKinds, TheReciprocalIsAGpus) {
    u64 sum = 0;
    for (u32 fraction = 0; fraction < 1 << 23; fraction += 61)
        sum =
            sum * 31 + bits_as<u32>(approximate_reciprocal(bits_as<float>(0x3f800000 | fraction)));
    EXPECT_EQ(sum, 0x74a5789d389af3a7U) << "the same sum of an H100's rcp.approx.ftz.f32";
}

}  // namespace
}  // namespace texscope
