// Many checked steps in one frame, which a GPU runs as CUDA graphs.
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

TEXSCOPE_ON_EVERY_DEVICE(ManySteps);

constexpr int step_count = 70;
constexpr std::string_view swapping =
    R"({"format": "r32ui", "size": "32x16", "input": "zero", "swap_each_step": true})";

/// Each step has another thread write a texel, so the checks must tell the steps apart.
std::string moving_kernel(std::string_view extra) {
    return std::string(R"(
        __global__ void moving(cudaTextureObject_t in, cudaSurfaceObject_t out, int frame) {
            const int x = (blockIdx.x * blockDim.x + threadIdx.x + frame) % 32;
            const int y = blockIdx.y * blockDim.y + threadIdx.y;
            surf2Dwrite(tex2D<unsigned>(in, x, y) * 3 + x + frame, out, x * 4, y);
        )") +
           std::string(extra) + "}";
}

u32 expected_at(u32 x) {
    u32 value = 0;
    for (u32 frame = 0; frame < step_count; ++frame) value = value * 3 + x + frame;
    return value;
}

TEST_P(ManySteps, EachHasItsOwnArgumentsAndChecks) {
    load_source(moving_kernel(""), swapping);
    // The second frame reuses the first one's graphs, with the textures the other way round.
    ASSERT_TRUE(pipeline->step(step_count / 2));
    ASSERT_TRUE(pipeline->step(step_count / 2));
    EXPECT_EQ(verdict_text(), "");
    const std::vector<u32> texels = output_as<u32>();
    for (u32 i = 0; i < texels.size(); ++i) ASSERT_EQ(texels[i], expected_at(i % 32)) << i;
    EXPECT_EQ(pipeline->device().counters().graphs > 0, !on_cpu());
}

TEST_P(ManySteps, AMistakeInOneOfThemIsFound) {
    load_source(moving_kernel("if (frame == 23 && x == 5) surf2Dwrite(1u, out, 32 * 4, y);"),
                swapping);
    ASSERT_TRUE(pipeline->step(step_count));
    ASSERT_EQ(verdicts().size(), 1U) << verdict_text();
    EXPECT_EQ(verdicts()[0].rule, Rule::surface_out_of_bounds);
    EXPECT_EQ(verdicts()[0].count, 16U);
}

TEST_P(ManySteps, CopiesBetweenThemKeepTheirPlace) {
    load_source(R"(
        __global__ void through_pointers(const unsigned* in, unsigned* out, int frame) {
            const int x = blockIdx.x * blockDim.x + threadIdx.x;
            const int i = (blockIdx.y * blockDim.y + threadIdx.y) * 32 + x;
            out[i] = in[i] * 3 + x + frame;
        })",
                swapping);
    ASSERT_TRUE(pipeline->step(step_count));
    EXPECT_EQ(verdict_text(), "");
    EXPECT_EQ(output_as<u32>().at(37), expected_at(5));
}

TEST_P(ManySteps, OneThatRunsTooLongStopsTheFrame) {
    load_source(moving_kernel(R"(
            volatile unsigned spin = 0;
            if (frame == 23) for (long long i = 0; i < 400000000; ++i) spin = spin + 1;)"),
                R"({"format": "r32ui", "size": "32x16", "timeout": 0.3})");
    EXPECT_FALSE(pipeline->step(step_count));
    EXPECT_EQ(verdicts().at(0).rule, Rule::kernel_timeout) << verdict_text();
}

}  // namespace
}  // namespace texscope::test
