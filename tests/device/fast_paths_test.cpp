// The CPU device's short ways, each against the long one.
#include <cmath>
#include <random>

#include "core/sampler/texture_unit.h"
#include "device/cpu/fetchers.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

Words general_fetch(const Image& image, const Sampler& sampler, float x, float y) {
    const TexelRows rows{image.bytes().data(), image.size().width, image.size().height};
    const Footprint taps = footprint(sampler, rows.width, rows.height, x, y);
    Words stored[4];
    for (int tap = 0; tap < 4; ++tap)
        stored[tap] = load_tap(image.format().layout, sampler, rows, taps, tap);
    return blend(image.format().layout, sampler, taps, stored);
}

/// Mostly in and around the texture, often within one float of a texel's edge or centre.
float awkward_coordinate(std::mt19937& random, int size, bool normalized) {
    constexpr float special[] = {0,       0x1p-149F, 0x1p-127F, 0x1p-126F, 1,
                                 0x1p20F, 0x1p31F,   1e30F,     INFINITY,  NAN};
    const auto side = static_cast<float>(size);
    float at = std::uniform_real_distribution<float>(-1.2F, 2.2F)(random) * side;
    const auto kind = random() % 8;
    if (kind < 3) at = std::round(2 * at) / 2;
    if (normalized) at /= side;
    if (kind == 3) at = special[random() % std::size(special)] * (random() % 2 == 0 ? 1.0F : -1.0F);
    if (kind == 4) return bits_as<float>(static_cast<u32>(random()));
    return random() % 2 == 0 ? at : std::nextafter(at, random() % 2 == 0 ? INFINITY : -INFINITY);
}

TEST(FastPaths, EveryFetcherAgreesWithTheGeneralModel) {
    std::mt19937 random(1);
    for (const Format& format : all_formats()) {
        for (const Size size : {Size{19, 7}, Size{1, 2}, Size{3, 9001}}) {
            Image image = random_image({&format, size}, 2);
            for (int variant = 0; variant < 32; ++variant) {
                const Sampler sampler{static_cast<Filter>(variant & 1),
                                      static_cast<Address>(variant >> 3),
                                      static_cast<Address>(random() % 4),
                                      static_cast<ReadMode>(variant >> 1 & 1),
                                      (variant & 4) != 0,
                                      {0.25F, 0.5F, 0.75F, 1}};
                if (!is_accepted(format, sampler)) continue;
                const cpu::TextureObject object = cpu::describe_texture(
                    image.bytes().data(), size.width, size.height, format.layout, sampler);
                for (int i = 0; i < 400; ++i) {
                    const float x = awkward_coordinate(random, size.width, sampler.normalized);
                    const float y = awkward_coordinate(random, size.height, sampler.normalized);
                    const Words model = general_fetch(image, sampler, x, y);
                    for (const auto set : {cpu::Instructions::best, cpu::Instructions::baseline}) {
                        const cpu::WordLanes got =
                            cpu::fetcher_table(set)[object.fetcher](&object, x, y);
                        ASSERT_EQ(std::memcmp(&model, &got, sizeof got), 0)
                            << format.name << " variant " << variant << " at " << x << ", " << y;
                    }
                }
            }
        }
    }
}

TEST(FastPaths, EverySixteenBitValueWidensAlike) {
    for (u32 bits = 0; bits < 65536; ++bits) {
        const auto value = static_cast<i32>(bits);
        ASSERT_EQ(u32{lanes::widen_halves(lanes::Unsigneds{bits})[0]},
                  bits_as<u32>(half_to_float(static_cast<u16>(bits))));
        ASSERT_EQ(float{lanes::exact_ratios(lanes::Ints{value}, 65535)[0]},
                  exact_ratio(value, 65535));
    }
}

class CpuKernels : public OnEveryDevice {};
INSTANTIATE_TEST_SUITE_P(, CpuKernels, testing::Values(Transport::host), device_label);

TEST_P(CpuKernels, InlinedFetchesAgreeWithTheGeneralModel) {
    constexpr int count = 1024;
    std::mt19937 random(3);
    for (const std::string type : {"float4", "float", "uchar4", "short2"}) {
        // The output holds the coordinates at first, and then the results.
        const std::string source = "using T = " + type + R"(;
            __global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out) {
                const int x = (blockIdx.x * blockDim.x + threadIdx.x) * 16;
                const int y = blockIdx.y * blockDim.y + threadIdx.y;
                uint4 words = surf2Dread<uint4>(out, x, y);
                const T got = tex2D<T>(in, __uint_as_float(words.x), __uint_as_float(words.y));
                memcpy(&words, &got, sizeof got);
                surf2Dwrite(words, out, x, y);
            })";
        load_source(
            source,
            R"({"size": "19x7", "output_size": "32x32", "output_format": "rgba32ui", "checks": false})");
        const int channels = type == "float" ? 1 : type.back() - '0';
        const int channel_bytes = type == "uchar4" ? 1 : (type == "short2" ? 2 : 4);
        Settings chosen = pipeline->settings();
        for (const Format& format : all_formats()) {
            for (int variant = 0; variant < 4; ++variant) {
                chosen.format = &format;
                chosen.sampler.chosen = SamplerChoice::all_fields;
                chosen.sampler.fields.normalized = (variant & 1) != 0;
                chosen.sampler.fields.read_mode = static_cast<ReadMode>(variant >> 1);
                chosen.sampler.fields.address_x = static_cast<Address>(random() % 4);
                pipeline->configure(chosen);
                const Sampler sampler = pipeline->plan().sampler;
                if (!is_accepted(format, sampler)) continue;
                const Image image = random_image(pipeline->plan().input, 4);
                std::vector<float> at(4 * count);
                for (int i = 0; i < 4 * count; ++i)
                    at[i] = awkward_coordinate(random, i % 2 == 0 ? 19 : 7, sampler.normalized);
                Image places(pipeline->plan().output);
                std::memcpy(places.bytes().data(), at.data(), places.bytes().size());
                pipeline->texture(input_key).upload(image);
                pipeline->texture(output_key).upload(places);
                ASSERT_TRUE(pipeline->can_step() && pipeline->step(1)) << verdict_text();
                const std::vector<u8> got = output_as<u8>();
                for (int i = 0; i < count; ++i) {
                    const Words model = general_fetch(image, sampler, at[4 * i], at[4 * i + 1]);
                    for (int c = 0; c < channels; ++c) {
                        ASSERT_EQ(std::memcmp(&got[16 * i + c * channel_bytes], &model.word[c],
                                              channel_bytes),
                                  0)
                            << type << " from " << format.name << " variant " << variant;
                    }
                }
            }
        }
    }
}

TEST_P(CpuKernels, CachedMathResultsAreThoseOfTheLibrary) {
    load_body(
        R"(const float v = tex2D<float>(in, x + 0.5f, y + 0.5f);
                 surf2Dwrite(make_float4(sinf(v), cosf(v), expf(v), v), out, x * 16, y);)",
        R"({"size": "100x90", "format": "r32f", "output_format": "rgba32f", "checks": false})");
    std::mt19937 random(5);
    Image image(pipeline->plan().input);
    for (int i = 0; i < 9000; ++i)
        image.set_value({i % 100, i / 100}, 0, awkward_coordinate(random, 9, false));
    std::memset(image.bytes().data(), 0xff, 4);  // the argument of an empty entry
    pipeline->texture(input_key).upload(image);
    ASSERT_TRUE(pipeline->step(2));
    const std::vector<float> got = output_as<float>();
    for (std::size_t i = 0; i < got.size(); i += 4) {
        const float v = got[i + 3];
        const float wanted[] = {std::sin(v), std::cos(v), std::exp(v)};
        for (int f = 0; f < 3; ++f) {
            ASSERT_TRUE(std::isnan(wanted[f]) ? std::isnan(got[i + f])
                                              : bits_as<u32>(wanted[f]) == bits_as<u32>(got[i + f]))
                << "function " << f << " of " << v;
        }
    }
}

}  // namespace
}  // namespace texscope::test
