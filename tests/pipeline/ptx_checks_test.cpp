// The rules on pointers, shared memory and barriers. checks_test.cpp has those on textures.
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

class PtxRules : public OnEveryDevice {
  protected:
    /// The body starts on line 3.
    void load_pointer_kernel(const std::string& body,
                             std::string_view json = R"({"format": "r32f", "input": "gradient"})") {
        load_source(
            "__constant__ float taps[4] = {1, 2, 3, 4};\n__global__ void k(const float* in, float* "
            "out, int w, int h) { int x = blockIdx.x * blockDim.x + threadIdx.x, "
            "y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x, t = threadIdx.y * 16 + "
            "threadIdx.x; __shared__ float tile[256];\n" +
                body + "\n}",
            json);
        ASSERT_TRUE(pipeline->step(1));
    }
};
INSTANTIATE_TEST_SUITE_P(, PtxRules, testing::Values(Transport::host, Transport::staged),
                         device_label);

TEST_P(PtxRules, FireAtTheirLineAndNotForANearMiss) {
    struct Case {
        Rule rule;
        const char* wrong;
        const char* right;
    };
    const Case cases[] = {
        {Rule::buffer_out_of_bounds, "out[i] = in[i + 1];", "out[i] = in[min(i + 1, w * h - 1)];"},
        {Rule::misaligned_access,
         "out[i] = ((const float2*)(in + x % 2))->x * ((const float2*)(in + x % 2))->y;",
         "out[i] = ((const float2*)in)[x % 2].x * ((const float2*)in)[x % 2].y;"},
        {Rule::write_conflict, "out[i / 2] = i;", "out[i] = 0; __syncthreads(); out[i ^ 1] = i;"},
        {Rule::read_write_hazard, "out[i] = out[i ^ 16] + 1;", "out[i] = out[i] + 1;"},
        {Rule::non_finite_value, "out[i] = (in[i] + 1) / x;", "out[i] = (in[i] + 1) / (x + 1);"},
        {Rule::variable_out_of_bounds, "out[i] = taps[x % 5];", "out[i] = taps[x % 4];"},
        {Rule::shared_out_of_bounds, "tile[t] = i; __syncthreads(); out[i] = tile[t + 1];",
         "tile[t] = i; __syncthreads(); out[i] = tile[(t + 1) % 256];"},
        {Rule::shared_race, "tile[t] = i; out[i] = tile[255 - t];",
         "tile[t] = i; __syncthreads(); out[i] = tile[255 - t];"},
        {Rule::uninitialized_read,
         "if (t < 200) tile[t] = i; __syncthreads(); out[i] = tile[255 - t] > 0;",
         "if (t < 200) tile[t] = i; __syncthreads(); out[i] = tile[t % 200];"},
        {Rule::barrier_skipped, "tile[t] = i; if (t < 64) __syncthreads(); out[i] = tile[t];",
         "tile[t] = i; if (blockIdx.x == 0) __syncthreads(); out[i] = tile[t];"}};
    for (const auto& [rule, wrong, right] : cases) {
        load_pointer_kernel(wrong);
        const std::vector<Finding> found = verdicts();
        EXPECT_TRUE(!found.empty() && found[0].rule == rule && found[0].where.line == 3 &&
                    found[0].first_thread)
            << wrong << "\n"
            << verdict_text();
        load_pointer_kernel(right);
        EXPECT_EQ(verdict_text(), "") << right;
    }
}

TEST_P(PtxRules, HistoryFollowsPointers) {
    load_pointer_kernel("const float value = in[i];\nout[y * w + w - 1 - x] = value + 1;");
    const TexelHistory history = pipeline->history(output_key, {2, 9}).value();
    ASSERT_EQ(history.writers.size(), 1U) << history.unavailable;
    EXPECT_EQ(history.writers[0].thread, (ThreadPlace{{1, 0}, {13, 9}}));
    EXPECT_EQ(history.writers[0].where.line, 4);
    ASSERT_EQ(history.accesses.size(), 2U);
    EXPECT_EQ(bits_as<float>(history.accesses[1].value.word[0]),
              bits_as<float>(history.accesses[0].value.word[0]) + 1);
}

}  // namespace
}  // namespace texscope::test
