// What a processor lets pass and a GPU does not comes out alike on both.
#include <fmt/format.h>

#include "build_config.h"
#include "compile/backend/toolchain.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

class GpuLimits : public OnEveryDevice {
  protected:
    void compile(std::string_view source, std::string_view json = "{}") {
        Settings chosen = settings(json);
        chosen.pass().kernel.source = write("limits.cu", source);
        pipeline->configure(chosen);
        pipeline->install(compile_kernel(pipeline->compile_request()));
    }
};
INSTANTIATE_TEST_SUITE_P(, GpuLimits, testing::Values(Transport::host, Transport::staged),
                         device_label);

TEST_P(GpuLimits, StaticSharedMemoryEndsAt48KiB) {
    for (const int floats : {12288, 12289}) {
        compile(fmt::format("__global__ void k(float* out) {{ __shared__ float s[{}]; "
                            "s[threadIdx.x] = 1; __syncthreads(); *out = s[3]; }}",
                            floats),
                R"({"format": "r32f"})");
        EXPECT_EQ(pipeline->compilation()->program == nullptr, floats > 12288) << verdict_text();
    }
    EXPECT_TRUE(contains(verdict_text(), "shared")) << verdict_text();
}

class GpuLimitsWithToolkit : public GpuLimits {
  protected:
    void SetUp() override {
        if (!find_nvcc()) GTEST_SKIP() << "there is no CUDA Toolkit";
        GpuLimits::SetUp();
    }
};
INSTANTIATE_TEST_SUITE_P(, GpuLimitsWithToolkit,
                         testing::Values(Transport::host, Transport::staged), device_label);

TEST_P(GpuLimitsWithToolkit, InlinePtxThatPtxasRefusesIsAnErrorAtItsLine) {
    for (const char* instruction :
         {"add.rq.f32 %0, %0, %0;", "fma.f32 %0, %0, %0, %0;", "add.s32 %0, %0, %0;",
          "add.f32 %0, %0;", "add.f32 %0, %0, %0", "bra NOWHERE;", "{ neg.f32 %0, %0;"}) {
        compile(
            fmt::format("__global__ void k(float* out) {{ float v = out[1];\nasm volatile(\"{}\" : "
                        "\"+f\"(v));\nv += 1;\nif (v > 0) *out = v; }}",
                        instruction));
        EXPECT_EQ(verdicts().at(0).rule, Rule::compile_error) << instruction;
        EXPECT_EQ(verdicts().at(0).where.line, 2) << verdict_text();
    }
}

TEST_P(GpuLimitsWithToolkit, ACallThatNvccWouldDropIsAnErrorAtItsLine) {
    const std::string start =
        "#include <array>\n#include <numeric>\n__global__ void k(int* out) { int t = "
        "threadIdx.x;\n";
    compile(start + "out[t] = std::gcd(t, 12); }");
    EXPECT_TRUE(contains(verdicts().at(0).message, "needs the host")) << verdict_text();
    EXPECT_EQ(verdicts().at(0).where.line, 4);
    compile(start + "out[t] = std::array{1, 2}.at(t % 2); }");
    EXPECT_NE(pipeline->compilation()->program, nullptr) << verdict_text();
}

TEST_P(GpuLimits, LaunchBoundsAreKept) {
    compile(
        "__global__ void __launch_bounds__(128) k(cudaSurfaceObject_t out) { surf2Dwrite(1, out, "
        "0, 0); }");
    EXPECT_FALSE(pipeline->step(1));
    EXPECT_EQ(verdicts().at(0).rule, Rule::launch_invalid);
    EXPECT_TRUE(contains(verdict_text(), "128 threads")) << verdict_text();
}

TEST_P(GpuLimits, AReadPastAGivenTableIsNamedAtItsLine) {
    compile(
        "__global__ void k(cudaSurfaceObject_t out, const float* weights, int w) {\nint x = "
        "threadIdx.x;\n"
        "if (x < w && threadIdx.y == 0) surf2Dwrite(weights[x], out, x * 4, 0); }",
        R"({"format": "r32f", "size": "6x1", "set": {"weights": "1, 2"}})");
    ASSERT_TRUE(pipeline->step(1));
    EXPECT_EQ(verdicts().at(0).rule, Rule::buffer_out_of_bounds) << verdict_text();
    EXPECT_EQ(verdicts().at(0).where.line, 3);
}

TEST_P(GpuLimits, AMissingReturnRunsAndIsNamedAgainFromTheCache) {
    for (int round = 0; round < 2; ++round) {
        compile(
            "__device__ float put(cudaSurfaceObject_t s, int x) {\nsurf2Dwrite(1.0f, s, x * 4, 0); "
            "}\n"
            "__global__ void k(cudaSurfaceObject_t out) { int unused; put(out, threadIdx.x); }",
            R"({"format": "r32f", "size": "16x1", "block": "16"})");
        ASSERT_TRUE(pipeline->step(1));
        EXPECT_EQ(output_as<float>(), std::vector<float>(16, 1));
        if (verdicts().empty() && has_nvrtc() &&
            is_one_of(TEXSCOPE_NVRTC_LIBRARY, "libnvrtc.so.11.2 libnvrtc.so.12"))
            GTEST_SKIP() << "NVRTC 11.8 and 12.0 do not warn of it";
        ASSERT_EQ(verdicts().size(), 1U) << verdict_text();
        EXPECT_EQ(verdicts()[0].rule, Rule::compile_warning);
        EXPECT_EQ(verdicts()[0].where.line, 2);
    }
}

TEST_P(GpuLimits, AByteThatWrapsIsANote) {
    load_body("surf2Dwrite((unsigned char)(surf2Dread<unsigned char>(in, x, y) + 200), out, x, y);",
              R"({"format": "r8", "input": "noise"})");
    ASSERT_TRUE(pipeline->step(1));
    EXPECT_EQ(verdicts().at(0).rule, Rule::value_wraps);
}

TEST_P(GpuLimits, WithoutChecksTheCpuFaultsWhereAGpuWould) {
    if (!on_cpu()) GTEST_SKIP() << "it would end CUDA for the other tests";
    for (const auto& [access, words] :
         {std::pair{"*(float4*)out = *(const float4*)(in + 1 + 4 * threadIdx.x);", "misaligned"},
          {"*(float2*)out = *(const float2*)(in + 1);", "misaligned"},
          {"__shared__ float s[8]; s[threadIdx.x * 40] = 1; __syncthreads(); *out = s[1];",
           "shared memory"}}) {
        compile(fmt::format("__global__ void k(const float* in, float* out) {{ {} }}", access),
                R"({"format": "r32f", "checks": false, "block": "16"})");
        EXPECT_FALSE(pipeline->step(1)) << access;
        EXPECT_TRUE(contains(verdict_text(), words)) << verdict_text();
    }
}

}  // namespace
}  // namespace texscope::test
