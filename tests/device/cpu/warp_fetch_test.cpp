// The texture unit for a warp at once, against the model of one fetch.
#include <cmath>
#include <numeric>
#include <random>

#include "core/sampler/texture_unit.h"
#include "device/cpu/texture/warp_fetch.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

Words general_fetch(const Image& image, const Sampler& sampler, float x, float y) {
    return fetch(image.format().layout, sampler,
                 {image.bytes().data(), image.size().width, image.size().height}, x, y);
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

/// Random bits make floats that are far apart. These are close, and often zero or tiny.
Image image_of_near_values(const Shape& shape) {
    Image image = random_image(shape, 3);
    const int step = shape.format->layout.channel_bytes;
    for (std::size_t at = 0; shape.format->is_float() && at < image.bytes().size(); at += step) {
        u8& top = image.bytes()[at + step - 1];
        if (top % 7 == 0) std::fill_n(&image.bytes()[at], step - 1, 0);
        top = (top & 0x80) | (top % 7 < 2 ? 0 : 0x3c + top % 4);
    }
    return image;
}

TEST(WarpFetch, AgreesWithTheGeneralModel) {
    std::mt19937 random(1);
    for (const Format& format : all_formats()) {
        for (const Size size : {Size{19, 7}, Size{1, 2}, Size{3, 9001}}) {
            Image images[] = {random_image({&format, size}, 2),
                              image_of_near_values({&format, size})};
            for (int variant = 0; variant < 32; ++variant) {
                const Sampler sampler{static_cast<Filter>(variant & 1),
                                      static_cast<Address>(variant >> 3),
                                      static_cast<Address>(random() % 4),
                                      static_cast<ReadMode>(variant >> 1 & 1),
                                      (variant & 4) != 0,
                                      {0.25F, 0.5F, 0.75F, 1}};
                if (!is_accepted(format, sampler)) continue;
                for (int round = 0; round < 8; ++round) {
                    Image& image = images[round % 2];
                    cpu::Row x{};
                    cpu::Row y{};
                    for (int lane = 0; lane < cpu::warp_size; ++lane) {
                        x.lane[lane] = bits_as<u32>(
                            awkward_coordinate(random, size.width, sampler.normalized));
                        y.lane[lane] = bits_as<u32>(
                            awkward_coordinate(random, size.height, sampler.normalized));
                    }
                    cpu::Row got[4];
                    cpu::fetch_for_warp({texel_array(image.shape(), image.bytes().data()), sampler},
                                        x, y, cpu::all_lanes, got);
                    for (int lane = 0; lane < cpu::warp_size; ++lane) {
                        const auto across = bits_as<float>(x.lane[lane]);
                        const auto down = bits_as<float>(y.lane[lane]);
                        const Words model = general_fetch(image, sampler, across, down);
                        for (int c = 0; c < 4; ++c)
                            ASSERT_EQ(got[c].lane[lane], model.word[c])
                                << format.name << " variant " << variant << " at " << across << ", "
                                << down;
                    }
                }
            }
        }
    }
}

TEST(WarpFetch, VolumesAndLayersAgreeWithTheGeneralModel) {
    std::mt19937 random(2);
    for (const Format& format : all_formats()) {
        for (int variant = 0; variant < 64; ++variant) {
            const Shape shape{
                &format, {7, 5}, variant < 48 ? Geometry::volume : Geometry::planes, 3};
            Image image = variant % 3 == 0 ? random_image(shape, 2) : image_of_near_values(shape);
            const auto any_mode = [&] { return static_cast<Address>(random() % 4); };
            const Sampler sampler{variant % 4 == 0 ? Filter::point : Filter::linear,
                                  any_mode(),
                                  any_mode(),
                                  natural_read_mode(format),
                                  (variant & 4) != 0,
                                  {0.25F, 0.5F, 0.75F, 1},
                                  any_mode()};
            if (!is_accepted(format, sampler)) continue;
            const cpu::TextureObject texture{texel_array(shape, image.bytes().data()), sampler};
            cpu::Row at[3];
            for (int lane = 0; lane < cpu::warp_size; ++lane) {
                for (int axis = 0; const int side : {7, 5, 3}) {
                    const float inside = std::uniform_real_distribution<float>(
                        0, sampler.normalized ? 1 : static_cast<float>(side))(random);
                    at[axis++].lane[lane] = bits_as<u32>(
                        lane % 2 == 0 ? inside
                                      : awkward_coordinate(random, side, sampler.normalized));
                }
                if (shape.geometry == Geometry::planes) at[2].lane[lane] = lane % 5 - 1;
            }
            cpu::Row got[4];
            cpu::fetch_from_slices(texture, at[0], at[1], at[2], cpu::all_lanes, got);
            for (int lane = 0; lane < cpu::warp_size; ++lane) {
                const auto real = [&](int axis) { return bits_as<float>(at[axis].lane[lane]); };
                const Words model =
                    fetch(texture, sampler,
                          {real(0), real(1), real(2), static_cast<int>(at[2].lane[lane])});
                for (int c = 0; c < 4; ++c)
                    ASSERT_EQ(got[c].lane[lane], model.word[c])
                        << format.name << " variant " << variant << " at " << real(0) << ", "
                        << real(1) << ", " << real(2);
            }
        }
    }
}

TEST(WarpFetch, EverySixteenBitValueWidensAlike) {
    for (const char* name : {"r16", "r16_snorm", "r16f"}) {
        Image image({&format_named(name), {65536 / 2, 2}});
        std::iota(reinterpret_cast<u16*>(image.bytes().data()),
                  reinterpret_cast<u16*>(image.bytes().data()) + 65536, u16{0});
        for (const Filter filter : {Filter::point, Filter::linear}) {
            const Sampler sampler{
                .filter = filter,
                .read_mode = image.format().is_float() ? ReadMode::element : ReadMode::normalized};
            for (int first = 0; first < 65536; first += cpu::warp_size) {
                cpu::Row x{};
                cpu::Row y{};
                for (int lane = 0; lane < cpu::warp_size; ++lane) {
                    x.lane[lane] = bits_as<u32>(static_cast<float>((first + lane) % 32768) + 0.5F);
                    y.lane[lane] = bits_as<u32>(first < 32768 ? 0.5F : 1.5F);
                }
                cpu::Row got[4];
                cpu::fetch_for_warp({texel_array(image.shape(), image.bytes().data()), sampler}, x,
                                    y, cpu::all_lanes, got);
                for (int lane = 0; lane < cpu::warp_size; ++lane)
                    ASSERT_EQ(got[0].lane[lane],
                              general_fetch(image, sampler, bits_as<float>(x.lane[lane]),
                                            bits_as<float>(y.lane[lane]))
                                  .word[0])
                        << name << " " << first + lane;
            }
        }
    }
}

class CpuKernels : public OnEveryDevice {};
INSTANTIATE_TEST_SUITE_P(, CpuKernels, testing::Values(Transport::host), device_label);

TEST_P(CpuKernels, FetchesOfEveryTypeAgreeWithTheGeneralModel) {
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

}  // namespace
}  // namespace texscope::test
