#include <glad/gl.h>

#include "compile/builtins.h"
#include "pipeline/compare.h"
#include "pipeline/engine/trail.h"
#include "pipeline/inspect/inspection.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

TEXSCOPE_ON_EVERY_DEVICE(PingPong);
TEXSCOPE_ON_EVERY_DEVICE(Builtins);

constexpr std::string_view add_one =
    "surf2Dwrite(surf2Dread<int>(in, x * 4, y) + 1, out, x * 4, y);";
constexpr std::string_view counting =
    R"({"format": "r32i", "input": "zero", "swap_each_step": true})";

TEST_P(PingPong, EachStepReadsWhatTheLastWrote) {
    load_body(add_one, counting);
    pipeline->step(3);
    pipeline->step(2);
    EXPECT_EQ(output_as<int>(), std::vector<int>(512, 5));
    EXPECT_EQ(pipeline->texture(input_key).download().value({31, 15}, 0), 4);
    EXPECT_EQ(pipeline->textures().at(output_key).label, "B");
    pipeline->reset();
    EXPECT_EQ(output_as<int>(), std::vector<int>(512, 0));
}

TEST_P(PingPong, AFullGpuRefusesAChangeAndKeepsTheTexels) {
    if (on_cpu()) GTEST_SKIP() << "filling the host's memory would end other programs";
    load_body(add_one, counting);
    pipeline->step(3);
    Settings larger = pipeline->settings();
    larger.size = Size{16384, 16384};
    {
        std::vector<std::unique_ptr<Buffer>> ballast;
        EXPECT_THROW(while (ballast.size() < 4096)
                         ballast.push_back(pipeline->device().make_buffer(512 << 20)),
                     SystemError);
        try {
            pipeline->configure(larger);
            ADD_FAILURE() << "it was not refused";
        } catch (const SystemError& error) {
            EXPECT_TRUE(contains(error.what(), "out of memory")) << error.what();
        }
    }
    pipeline->step(2);
    EXPECT_EQ(output_as<int>(), std::vector<int>(512, 5));
}

TEST_P(PingPong, SwapExchangesRolesAndCopiesNothing) {
    load_body(add_one, R"({"format": "r32i", "input": "zero"})");
    pipeline->step(2);
    EXPECT_EQ(output_as<int>()[0], 1);
    const Texture* const written = &pipeline->texture(output_key);
    pipeline->swap();
    EXPECT_EQ(&pipeline->texture(input_key), written);
    EXPECT_EQ(pipeline->textures().at(input_key).label, "B");
    pipeline->step(1);
    EXPECT_EQ(output_as<int>()[0], 2);
}

TEST_P(PingPong, AFrameHasOneMapAndMakesNothing) {
    load_body(add_one, counting);
    Trail steps;
    InspectionRequest request;
    request.pin = Point{3, 4};
    request.wants_statistics = request.wants_history = request.wants_difference = true;
    steps.step(*pipeline, 2, {}, request);
    steps.step(*pipeline, 1, {}, request);
    const DeviceCounters before = pipeline->device().counters();
    for (int frame = 0; frame < 10; ++frame) steps.step(*pipeline, 7, {}, request);
    const DeviceCounters& after = pipeline->device().counters();
    const u64 maps = GetParam() == Transport::interop ? 10 : 0;
    EXPECT_EQ(after.maps - before.maps, maps);
    EXPECT_EQ(after.unmaps - before.unmaps, maps);
    EXPECT_EQ(after.allocations, before.allocations);
    EXPECT_EQ(after.objects_created, before.objects_created);
    EXPECT_EQ(after.registrations, before.registrations);
    const std::vector<TrailPoint>& trail = steps.points();
    ASSERT_EQ(trail.size(), 73U);
    for (const TrailPoint& point : trail) EXPECT_EQ(point.stored.word[0], point.step);
}

TEST_P(PingPong, WithInteropGlSeesWhatTheKernelWrote) {
    load_body("surf2Dwrite(y * 100 + x, out, x * 4, y);", counting);
    pipeline->step(1);
    const unsigned name = pipeline->texture(output_key).gl_name();
    ASSERT_EQ(name != 0, GetParam() == Transport::interop);
    if (name == 0) return;
    std::vector<int> texels(512);
    glBindTexture(GL_TEXTURE_2D, name);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED_INTEGER, GL_INT, texels.data());
    EXPECT_EQ(texels[3 * 32 + 7], 307);
}

TEST_P(PingPong, TexelsSurviveChangesOfDeviceFormatAndSize) {
    load_body(add_one, counting);
    pipeline->step(51);
    Settings changed = pipeline->settings();
    changed.device = "cpu";
    changed.transport = Transport::staged;
    load(changed);
    pipeline->step(1);
    changed.device = settings().device;
    changed.transport = settings().transport;
    changed.format = &format_named("r32f");
    changed.size = Size{8, 3};
    pipeline->configure(changed);
    EXPECT_EQ(output_as<float>(), std::vector<float>(24, static_cast<float>(52.0 / 255)));
}

TEST_P(PingPong, RefusedSettingsChangeNothing) {
    load_body(add_one, counting);
    pipeline->step(3);
    const Settings before = pipeline->settings();
    for (const char* json :
         {R"({"input": "/no/such.png"})", R"({"size": "40000x2"})", R"({"device": "cuda:99"})"}) {
        Settings bad = before;
        apply_settings_json(bad, json);
        EXPECT_THROW(pipeline->configure(bad), Error) << json;
    }
    EXPECT_TRUE(pipeline->settings() == before);
    pipeline->step(1);
    EXPECT_EQ(output_as<int>()[0], 4);
}

TEST_P(PingPong, AFailedCompileKeepsTheLastGoodKernel) {
    load_body(add_one, counting);
    Settings broken = pipeline->settings();
    broken.pass().kernel.edited_text = "\n\n__global__ void k() { nonsense; }";
    pipeline->configure(broken);
    pipeline->compile_if_wanted();
    ASSERT_EQ(verdicts().size(), 1U);
    EXPECT_EQ(verdicts()[0].rule, Rule::compile_error);
    EXPECT_EQ(verdicts()[0].where.line, 3);
    ASSERT_TRUE(pipeline->can_step());
    pipeline->step(2);
    EXPECT_EQ(output_as<int>()[0], 2);
}

TEST_P(PingPong, ComparingWithTheCpuFindsJustWhatDiffers) {
    // The CPU device passes for sm_75.
    load_body("surf2Dwrite(x == 5 && y > 13 ? __CUDA_ARCH__ : 1, out, x * 4, y);", counting);
    const std::optional<Difference> difference = step_and_compare_with_cpu(*pipeline, {});
    const int architecture = on_cpu() ? 75 : pipeline->device().info().target.architecture;
    ASSERT_TRUE(difference);
    EXPECT_EQ(difference->texels, architecture == 75 ? 0U : 2U);
    EXPECT_EQ(difference->largest, std::abs(architecture - 75) * 10);
    ASSERT_EQ(verdicts().size(), architecture == 75 ? 0U : 1U);
    for (const Finding& finding : verdicts()) EXPECT_EQ(finding.texel, (Point{5, 14}));
}

/// `share` splits the formats, so that the compiles of this test spread over the cores.
void expect_clean_builtins(Pipeline& pipeline, const Settings& machine, std::size_t share) {
    for (const Builtin& builtin : all_builtins()) {
        for (std::size_t i = share; i < all_formats().size(); i += 2) {
            Settings chosen = with_kernel(machine, builtin.name);
            chosen.format = &all_formats()[i];
            chosen.size = Size{45, 29};
            if (chosen.output_size) chosen.output_size = Size{21, 19};
            pipeline.configure(chosen);
            pipeline.compile_if_wanted();
            ASSERT_TRUE(pipeline.can_step()) << builtin.name << " " << chosen.format->name
                                             << to_string(pipeline.findings().at(0));
            pipeline.reset();
            EXPECT_TRUE(pipeline.step(3, {20, 10}));
            for (const Finding& finding : pipeline.findings())
                ADD_FAILURE() << chosen.format->name << " " << to_string(finding);
        }
    }
}

TEST_P(Builtins, AreCleanInEvenFormats) { expect_clean_builtins(*pipeline, settings(), 0); }
TEST_P(Builtins, AreCleanInOddFormats) { expect_clean_builtins(*pipeline, settings(), 1); }

TEST_P(Builtins, GiveTheSameTexelsWithAndWithoutChecks) {
    for (const Builtin& builtin : all_builtins()) {
        std::vector<Image> results;
        for (const bool checks : {true, false}) {
            Settings chosen = with_kernel(settings(), builtin.name);
            chosen.size = Size{90, 70};
            chosen.checks = checks;
            load(chosen);
            pipeline->reset();
            pipeline->step(4);
            results.push_back(output());
        }
        EXPECT_TRUE(results[0] == results[1]) << builtin.name;
        EXPECT_FALSE(results[0] == Image(results[0].shape()))
            << builtin.name << " wrote only zeros";
    }
}

}  // namespace
}  // namespace texscope::test
