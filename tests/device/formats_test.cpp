#include <random>

#include "core/image/measure.h"
#include "core/sampler/texture_unit.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

TEXSCOPE_ON_EVERY_DEVICE(Formats);

TEST_P(Formats, EveryFormatSurvivesUploadKernelAndReadback) {
    ASSERT_EQ(all_formats().size(), 37U);
    for (const Format& format : all_formats()) {
        Settings chosen = settings(R"({"size": "45x29"})");
        chosen.format = &format;
        load(chosen);
        const Image image = random_image(pipeline->plan().input, 1);
        pipeline->texture(input_key).upload(image);
        ASSERT_TRUE(pipeline->step(1));
        EXPECT_TRUE(output() == image) << format.name;
        const bool refused =
            GetParam() == Transport::interop && format.layout.numeric == Numeric::snorm;
        EXPECT_EQ(pipeline->transport(), refused ? Transport::staged : GetParam()) << format.name;
        for (const Finding& finding : verdicts())
            EXPECT_EQ(finding.severity, Severity::note) << to_string(finding);
    }
}

TEST_P(Formats, FetchesMatchTheModelInEveryFormat) {
    std::mt19937 random(7);
    std::uniform_real_distribution<float> anywhere(-1.5F, 2.5F);
    pipeline->configure(settings());
    for (const Format& format : all_formats()) {
        const Image image = random_image({&format, {19, 7}}, 2);
        const std::unique_ptr<Texture> texture = pipeline->device().make_texture(image.shape());
        texture->upload(image);
        for (int variant = 0; variant < 16; ++variant) {
            const Sampler sampler{static_cast<Filter>(variant & 1),
                                  static_cast<Address>(variant >> 2),
                                  static_cast<Address>(random() % 4),
                                  static_cast<ReadMode>(variant >> 1 & 1),
                                  true,
                                  {0.25F, 0.5F, 0.75F, 1}};
            if (!is_accepted(format, sampler)) continue;
            std::vector<Coordinates> places(40);
            for (Coordinates& place : places) place = {anywhere(random), anywhere(random)};
            const std::vector<Words> results = texture->sample(sampler, places, {});
            for (std::size_t i = 0; i < places.size(); ++i) {
                const Words model = fetch(format.layout, sampler, {image.bytes().data(), 19, 7},
                                          places[i].x, places[i].y);
                ASSERT_EQ(std::memcmp(&model, &results[i], sizeof model), 0)
                    << format.name << " variant " << variant;
            }
        }
    }
}

TEST_P(Formats, RegionsAreReadWithTheirStride) {
    pipeline->configure(settings());
    for (const char* name : {"r8", "rg8", "rgba8", "rgba16f", "rgba32i"}) {
        const Image image = random_image({&format_named(name), {45, 29}}, 3);
        const std::unique_ptr<Texture> texture = pipeline->device().make_texture(image.shape());
        EXPECT_TRUE(texture->download() == Image(image.shape()))
            << name << " does not start as zeros";
        texture->upload(image);
        const Image taken = texture->download({{3, 5}, {40, 20}, 3});
        ASSERT_EQ(taken.size(), (Size{14, 7}));
        EXPECT_EQ(
            std::memcmp(taken.texel({13, 6}), image.texel({42, 23}), image.format().texel_bytes()),
            0)
            << name;
    }
}

TEST_P(Formats, StatisticsCountExactly) {
    pipeline->configure(settings());
    Image image({&format_named("rg32f"), {300, 2}});
    for (int x = 0; x < 300; ++x) image.set_value({x, 0}, 0, x - 100);
    image.set_value({0, 1}, 1, NAN);
    image.set_value({1, 1}, 1, -INFINITY);
    image.set_value({2, 1}, 1, INFINITY);
    const std::unique_ptr<Texture> texture = pipeline->device().make_texture(image.shape());
    texture->upload(image);
    const Statistics statistics = texture->measure({0, 128});
    EXPECT_EQ(statistics.channel[0].minimum, -100);
    EXPECT_EQ(statistics.channel[0].maximum, 199);
    EXPECT_EQ(mean(statistics.channel[0], image.size()), 24.75);
    EXPECT_EQ(statistics.channel[1].nans, 1U);
    EXPECT_EQ(statistics.channel[1].infinities, 2U);
    EXPECT_EQ(statistics.histogram[0][0], 301U);
    EXPECT_EQ(statistics.histogram[0][1], 0U);
    EXPECT_EQ(statistics.histogram[0][255], 1U);
    EXPECT_EQ(statistics.histogram[1][0], 597U);
}

TEST_P(Formats, WideIntegersAreMeasuredAndComparedToTheLastBit) {
    pipeline->configure(settings());
    Image image({&format_named("r32ui"), {5, 4}});
    image.set_value({3, 2}, 0, 4294967295.0);
    image.set_value({4, 3}, 0, 7);
    const std::unique_ptr<Texture> a = pipeline->device().make_texture(image.shape());
    const std::unique_ptr<Texture> b = pipeline->device().make_texture(image.shape());
    a->upload(image);
    image.set_value({3, 2}, 0, 4294967294.0);
    image.set_value({4, 3}, 0, 4);
    b->upload(image);
    EXPECT_EQ(b->measure({0, 1}).channel[0].maximum, 4294967294.0);
    const Difference difference = a->compare(*b, 1);
    EXPECT_EQ(difference.texels, 2U);
    EXPECT_EQ(difference.first, 13U);
    EXPECT_EQ(difference.largest, 3);
    EXPECT_DOUBLE_EQ(root_mean_square(difference), std::sqrt(10.0 / 20));
}

}  // namespace
}  // namespace texscope::test
