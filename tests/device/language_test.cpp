// The CUDA that image kernels use gives the same, independently known, results on every device.
#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

class Language : public OnEveryDevice {
  protected:
    /// `body` runs in `threads` threads of one block, and sets `result` from its number `t`.
    std::vector<int> per_thread(std::string_view preamble, std::string_view body, int threads = 64,
                                int shared = 0) {
        load_source(
            fmt::format("{}\n__global__ void k(int* out, float one) {{ int t = threadIdx.x, result "
                        "= 0;\n{}\nout[t] = result; }}",
                        preamble, body),
            fmt::format(
                R"({{"format": "r32i", "size": "{0}x1", "block": "{0}", "grid": "1", "shared": {1}, "set": {{"one": 1}}, "allow": ["non-finite-value", "barrier-skipped"]}})",
                threads, shared));
        EXPECT_TRUE(pipeline->step(1));
        EXPECT_EQ(verdict_text(), "");
        return output_as<int>();
    }

    void expect_each(std::string_view preamble, std::string_view body, int (*expected)(int),
                     int shared = 0) {
        const std::vector<int> results = per_thread(preamble, body, 64, shared);
        for (int t = 0; t < 64; ++t)
            ASSERT_EQ(results[t], expected(t)) << "thread " << t << " of " << body;
    }

    /// `one` is 1 at run time, so that the compiler cannot work the expressions out.
    void expect_values(std::string_view preamble,
                       const std::vector<std::pair<std::string, int>>& cases) {
        std::string body;
        for (std::size_t i = 0; i < cases.size(); ++i)
            body += fmt::format("if (t == {}) result = {};\n", i, cases[i].first);
        const std::vector<int> results = per_thread(preamble, body, static_cast<int>(cases.size()));
        for (std::size_t i = 0; i < cases.size(); ++i)
            EXPECT_EQ(results[i], cases[i].second) << cases[i].first;
    }
};
INSTANTIATE_TEST_SUITE_P(, Language, testing::Values(Transport::host, Transport::staged),
                         device_label);

TEST_P(Language, CastsSaturate) {
    expect_values("", {{"(int)(3e9f * one)", 2147483647},
                       {"int(-3e9f * one)", -2147483647 - 1},
                       {"static_cast<unsigned>(-one)", 0},
                       {"(int)((one - 1) / (one - 1))", 0},
                       {"(unsigned char)(-5 * one)", 0},
                       {"(unsigned char)(300 * one)", 44},
                       {"(short)(40000 * one)", -25536},
                       {"(unsigned short)(70000 * one)", 4464},
                       {"(signed char)(-200 * one)", 56},
                       {"make_uchar4(-one, 2, 3.5f, 255).x", 0},
                       {"(int)-2.75f * 2", -4},
                       {"(unsigned)(5e9 * one) / 2", 2147483647},
                       {"__float2int_rn(2.5f * one)", 2},
                       {"__float2int_rd(-2.5f * one)", -3},
                       {"__float2uint_ru(-7 * one)", 0},
                       {"sizeof(int) * 2 + (int)sizeof(float3)", 20}});
}

TEST_P(Language, MathAndIntrinsics) {
    expect_values(
        "#include <math.h>\n#include <float.h>\n#include <stdint.h>",
        {{"rintf(1000 * sinf(M_PI / 6 * one))", 500},
         {"rintf(1000 * __expf(one))", 2718},
         {"sqrt(16 * one) + pow(2, 3) + 0.5", 12},
         {"rintf(100 * rsqrtf(4 * one))", 50},
         {"fminf(one, NAN) + fmaxf(NAN, 2.0f)", 3},
         {"min(3u, 2) + max(1.5f, 2.5 * one)", 4},
         {"10 * __saturatef(7 * one) + __saturatef(-one)", 10},
         {"cospif(one) + sinpif(one)", -1},
         {"abs(-2.5f * one) * 2", 5},
         {"isnan(sqrtf(-one)) + 2 * isinf(FLT_MAX * (one + 1))", 3},
         {"__popc(0xf0f) + __clz(1) + __ffs(8)", 43},
         {"__brev(1) >> 28", 8},
         {"__byte_perm(0x44332211, 0x88776655, 0x0527)", 0x11663388},
         {"__mul24(-3, 5) + __umulhi(1u << 31, 6)", -12},
         {"__vaddus4(0x01f00102, 0x01200304)", 0x02ff0406},
         {"__vabsdiffu2(0x00010009, 0x00040002)", 0x00030007},
         {"__float_as_int(one)", 0x3f800000},
         {"__double2hiint(__hiloint2double(0x40000000, -1) * one) + __double2loint(one + 0x1p-52)",
          0x40000001},
         {"__sad(-3, 4, 1) + uint8_t(259)", 11},
         {"alignof(float4) + alignof(uchar2)", 18}});
}

TEST_P(Language, HalfFloats) {
    expect_values("#include <cuda_fp16.h>",
                  {{"__half_as_ushort(__float2half(one / 3))", 0x3555},
                   {"__half_as_ushort(__float2half_ru(one / 3))", 0x3556},
                   {"__half_as_ushort(__float2half(65520 * one))", 0x7c00},
                   {"__half_as_ushort(__float2half_rz(1e9f * one))", 0x7bff},
                   {"__half_as_ushort(__float2half(6e-8f * one))", 1},
                   {"__half2float(half(2048 * one) + half(one))", 2048},
                   {"__high2float(__hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3 * one), "
                    "__float2half2_rn(4)))",
                    10},
                   {"__hlt(half(one), half(2.0f)) + (half(one) == half(1.0f))", 2}});
}

TEST_P(Language, SharedMemoryAndBarriers) {
    expect_each("", "__shared__ int a[64]; a[t] = t * t; __syncthreads(); result = a[63 - t];",
                [](int t) { return (63 - t) * (63 - t); });
    expect_each(
        "extern __shared__ __align__(16) unsigned char pool[];\ntemplate <class T> __device__ T* "
        "at() { extern __shared__ T typed[]; return typed; }",
        "((int*)pool)[t] = t; __syncthreads(); result = at<int>()[t ^ 33];",
        [](int t) { return t ^ 33; }, 256);
    expect_each("",
                "result = __syncthreads_count(t % 3 == 0) + 100 * __syncthreads_and(t < 63) + 1000 "
                "* __syncthreads_or(t == 63);",
                [](int) { return 1022; });
    expect_each("",
                "__shared__ int v; if (t < 32) { out[t] = 7; return; } if (t == 40) v = 7; "
                "__syncthreads(); result = v;",
                [](int) { return 7; });
}

TEST_P(Language, WarpOperations) {
    expect_each(
        "", "result = t; for (int d = 16; d; d /= 2) result += __shfl_xor_sync(~0u, result, d);",
        [](int t) { return t < 32 ? 496 : 1520; });
    expect_each("", "result = __shfl_down_sync(~0u, t, 3, 8) * 100 + __shfl_up_sync(~0u, t, 1);",
                [](int t) { return (t % 8 < 5 ? t + 3 : t) * 100 + (t % 32 > 0 ? t - 1 : t); });
    expect_each("",
                "unsigned odd = __ballot_sync(~0u, t & 1); if (t & 1) result = __shfl_sync(odd, t, "
                "5) + __all_sync(odd, t & 1);",
                [](int t) { return t % 2 == 1 ? t / 32 * 32 + 6 : 0; });
    expect_each("", "result = __match_any_sync(~0u, t / 4);",
                [](int t) { return static_cast<int>(15U << (t % 32 / 4 * 4)); });
}

TEST_P(Language, CooperativeGroups) {
    expect_each(
        "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\nnamespace cg = "
        "cooperative_groups;",
        "__shared__ int sums[8]; cg::thread_block block = cg::this_thread_block(); "
        "cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);"
        "int sum = cg::reduce(tile, (int)block.thread_rank(), cg::plus<int>()); if "
        "(tile.thread_rank() == 0) sums[tile.meta_group_rank()] = sum;"
        "cg::sync(block); result = sums[t % 8];",
        [](int t) { return t % 8 * 64 + 28; });
    expect_each(
        "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;",
        "cg::thread_block_tile<4> quad = "
        "cg::tiled_partition<4>(cg::tiled_partition<16>(cg::this_thread_block()));"
        "result = quad.meta_group_size() * 100 + quad.meta_group_rank() * 10 + quad.thread_rank();",
        [](int t) { return 400 + t % 16 / 4 * 10 + t % 4; });
}

TEST_P(Language, AtomicsAcrossBlocksInAGridStrideLoop) {
    load_source(
        R"(__global__ void k(const unsigned char* in, unsigned char* out, unsigned* counts, float* total, int n) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
            atomicAdd(&counts[(out[i] = in[i]) / 255], 1); atomicMax(&counts[2], i); atomicAdd(total, 0.5f);
        } })",
        R"({"format": "r8", "size": "256x256", "input": "checker", "grid": "37", "block": "96"})");
    pipeline->step(1);
    EXPECT_EQ(verdict_text(), "");
    const Image counts = pipeline->texture("@counts").download();
    EXPECT_EQ(counts.value({0, 0}, 0), 32768);
    EXPECT_EQ(counts.value({1, 0}, 0), 32768);
    EXPECT_EQ(counts.value({2, 0}, 0), 65535);
    EXPECT_EQ(pipeline->texture("@total").download().value({0, 0}, 0), 32768);
}

TEST_P(Language, GatherAndBoundaryModes) {
    load_body(
        "uchar4 g = tex2Dgather<uchar4>(tex, 2.0f, 1.0f);"
        "unsigned char all[] = {g.x, g.y, g.z, g.w, surf2Dread<unsigned char>(in, 9, -1, "
        "cudaBoundaryModeClamp), surf2Dread<unsigned char>(in, 4, 0, cudaBoundaryModeZero),"
        "surf2Dread<uchar2>(in, 6, 1, cudaBoundaryModeClamp).x, tex2DLod<unsigned char>(tex, 0.5f, "
        "1.5f, 3)}; surf2Dwrite(all[y * 4 + x], out, x, y);",
        R"({"format": "r8ui", "size": "4x2"})");
    Image input(pipeline->plan().input);
    for (u8 i = 0; i < 8; ++i) input.bytes()[i] = i + 1;
    pipeline->texture(input_key).upload(input);
    pipeline->step(1);
    EXPECT_EQ(output_as<u8>(), (std::vector<u8>{6, 7, 3, 2, 4, 0, 7, 5}));
}

TEST_P(Language, TheStandardLibraryInDeviceCode) {
    expect_values(
        "#include <algorithm>\n#include <cmath>\n#include <limits>\n#include <vector>\nusing "
        "std::sqrt;",
        {{"std::max(3, (int)sqrt(16 * one))", 4},
         {"std::numeric_limits<short>::max()", 32767},
         {"std::floor(-0.5f * one)", -1}});
}

TEST_P(Language, InlinePtx) {
    expect_values(
        "__device__ int twice(int x) { asm(\"{ .reg .pred p; .reg .b32 t; setp.gt.s32 p, %0, 0; @p "
        "add.s32 t, %0, %0; \"\n"
        "\"@!p mov.s32 t, -1; mov.s32 %0, t; }\" : \"+r\"(x)); return x; }",
        {{"twice(21 * one)", 42},
         {"twice(twice(-3 * one) + 4)", 6},
         {"(1u << (int)(32 * one)) - 1", -1}});
}

TEST_P(Language, CallsOfEveryKind) {
    const std::string_view functions = R"(
        __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        struct Row { short items[7]; char tail; };
        __device__ __noinline__ Row raised(Row row, int i) { row.items[i] += row.tail; return row; }
        struct Shape { __device__ virtual int sides() const { return 3; } };
        struct Square : Shape { __device__ int sides() const override { return 4; } };
        __device__ __noinline__ int negated(int x) { return -x; }
        __device__ int (*functions[])(int) = {negated, fibonacci};
        __device__ const char* words[] = {"\1", "\6"};
        __device__ __noinline__ int neighbour(int* tile, int t) { tile[t] = t; __syncthreads(); return tile[t ^ 63]; })";
    expect_each(functions, "result = fibonacci(t % 8);",
                [](int t) { return std::array{0, 1, 1, 2, 3, 5, 8, 13}[t % 8]; });
    expect_each(functions,
                "Row row = raised({{1, 2, 3, 4, 5, 6, 7}, char(-t)}, t % 7); result = row.items[t "
                "% 7] * row.tail;",
                [](int t) { return (t % 7 + 1 - t) * -t; });
    expect_each(functions,
                "Shape a; Square b; Shape* volatile shape = t % 3 ? &a : &b; result = "
                "shape->sides() * functions[t % 2](6) + *words[(int)one];",
                [](int t) { return (t % 3 != 0 ? 3 : 4) * (t % 2 == 0 ? -6 : 8) + 6; });
    expect_each(functions, "__shared__ int tile[64]; result = neighbour(tile, t);",
                [](int t) { return t ^ 63; });
    expect_each("",
                "int* own = (int*)malloc(4 * t + 4); own[t] = t; result = *(volatile int*)&own[t]; "
                "free(own);",
                [](int t) { return t; });
    expect_each(
        "",
        "int* own = new int[t + 1]; own[t] = t; result = *(volatile int*)&own[t]; delete[] own;",
        [](int t) { return t; });
}

TEST_P(Language, ALongSwitch) {
    std::string cases;
    for (int i = 0; i < 40; ++i)
        cases += fmt::format("case {0}: atomicAdd(&sum, {0}); result = {0} * t; break;\n", i);
    expect_each("__device__ int sum;", "switch (t) {" + cases + "default: result = -1; }",
                [](int t) { return t < 40 ? t * t : -1; });
}

TEST_P(Language, LanesOfAWarpMeetFromDifferentBranches) {
    expect_each("__device__ __noinline__ int swapped(int v) { return __shfl_xor_sync(~0u, v, 1); }",
                "if (t & 1) { result = swapped(t) + 100; } else { result = __shfl_xor_sync(~0u, "
                "-t, 1); } result += __popc(__ballot_sync(~0u, t % 4 == 0));",
                [](int t) { return (t % 2 == 1 ? 101 - t : t + 1) + 8; });
}

TEST_P(Language, ThreadsWaitForEachOtherThroughMemory) {
    expect_each("",
                "__shared__ int lock; __shared__ volatile int sum; if (t == 0) lock = sum = 0; "
                "__syncthreads();"
                "while (atomicCAS(&lock, 0, 1) != 0) {} __threadfence_block(); sum = sum + t; "
                "__threadfence_block(); atomicExch(&lock, 0);"
                "__syncthreads(); result = sum;",
                [](int) { return 2016; });
    expect_each("",
                "__shared__ volatile int turn; if (t == 0) turn = 63; __syncthreads(); while (turn "
                "!= t) {} result = t; turn = t - 1;",
                [](int t) { return t; });
}

TEST_P(Language, NamedBarriers) {
    expect_each("", R"(__shared__ int box[32];
        if (t >= 32) { box[t - 32] = t; asm volatile("bar.arrive 1, 64;" ::: "memory"); }
        if (t < 32) { asm volatile("bar.sync 1, 64;" ::: "memory"); result = box[t]; })",
                [](int t) { return t < 32 ? t + 32 : 0; });
}

TEST_P(Language, AWarpThatCountsOnRunningInStep) {
    expect_each(
        "",
        "__shared__ volatile int v[96]; v[t] = t; if (t < 32) v[64 + t] = 0; __syncthreads();"
        "if (t < 32) { for (int d = 32; d > 0; d /= 2) v[t] = v[t] + v[t + d]; } __syncthreads(); "
        "result = v[0];",
        [](int) { return 2016; });
}

class LanguageWithToolkit : public Language {
  protected:
    void SetUp() override {
        if (!find_nvcc()) GTEST_SKIP() << "there is no CUDA Toolkit";
        Language::SetUp();
    }
};
INSTANTIATE_TEST_SUITE_P(, LanguageWithToolkit, testing::Values(Transport::host, Transport::staged),
                         device_label);

TEST_P(LanguageWithToolkit, CubReducesScansAndSorts) {
    expect_each(
        "#include <cub/block/block_reduce.cuh>\n#include <cub/block/block_scan.cuh>\n#include "
        "<cub/block/block_radix_sort.cuh>",
        "using Reduce = cub::BlockReduce<float, 64>; using Scan = cub::BlockScan<int, 64>; using "
        "Sort = cub::BlockRadixSort<int, 64, 1>;"
        "__shared__ Reduce::TempStorage a; __shared__ Scan::TempStorage b; __shared__ "
        "Sort::TempStorage c;"
        "float sum = Reduce(a).Sum(t * one); int before; Scan(b).ExclusiveSum(t, before); int "
        "keys[] = {t * 37 % 64 - 9}; Sort(c).Sort(keys);"
        "result = t == 0 ? sum : before * 100 + keys[0];",
        [](int t) { return t == 0 ? 2016 : t * (t - 1) / 2 * 100 + t - 9; });
}

TEST_P(LanguageWithToolkit, CurandAndBfloat16) {
    // Philox4x32-10's published first block for a key and a counter of zeros.
    expect_values(
        "#include <cuda_bf16.h>\n#include <curand_kernel.h>\n"
        "__device__ uint4 philox(int seed) { curandStatePhilox4_32_10_t state; curand_init(seed, "
        "0, 0, &state); return curand4(&state); }",
        {{"philox(one - 1).x", 0x6627e8d5},
         {"philox(one - 1).w", static_cast<int>(0x9b00dbd8)},
         {"__bfloat16_as_ushort(__float2bfloat16(one / 3))", 0x3eab},
         {"__bfloat162float(__hadd(__float2bfloat16(256 * one), __float2bfloat16(3)))", 260}});
}

TEST_P(LanguageWithToolkit, AsynchronousCopiesAndCoalescedGroups) {
    expect_each(
        "#include <cooperative_groups.h>\n#include <cooperative_groups/memcpy_async.h>\nnamespace "
        "cg = cooperative_groups;\n"
        "__device__ __align__(16) int source[64] = {0, 10, 20, 30};",
        "__shared__ __align__(16) int tile[64]; auto block = cg::this_thread_block(); "
        "cg::memcpy_async(block, tile, source, sizeof tile); cg::wait(block);"
        "result = tile[t % 4]; if (t % 8 == 1) result += cg::coalesced_threads().size();",
        [](int t) { return t % 4 * 10 + (t % 8 == 1 ? 4 : 0); });
}

TEST_P(LanguageWithToolkit, WhatOnlyTheToolkitsHeadersHave) {
    expect_each("#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;",
                "result = cg::tiled_partition<8>(cg::this_thread_block()).match_any(t / 4);",
                [](int t) { return t % 8 < 4 ? 0x0f : 0xf0; });
    expect_each("#include <cuda_pipeline.h>\n__device__ int source[2] = {5, 6};",
                "__shared__ int tile[64]; __pipeline_memcpy_async(tile + t, source + t % 2, 4);"
                "__pipeline_commit(); __pipeline_wait_prior(0); result = tile[t];",
                [](int t) { return 5 + t % 2; });
}

TEST_P(Language, PrintfThatIsNotInterceptedLandsInTheLogOnTheCpu) {
    if (!on_cpu()) GTEST_SKIP() << "a GPU's driver prints it";
    per_thread("", R"(if (t == 33) (printf)("%3d %.2f%% %s %lld\n", t, one / 4, "text", -5LL);)");
    EXPECT_EQ(log.entries().back().text, " 33 0.25% text -5");
}

TEST_P(Language, PrintfLandsInTheLog) {
    per_thread(
        "#include <cstdio>",
        R"(if (t < 2) { printf("%d:%5.2f %s", t - 1, one / 4, "100%n"); std::printf(" %llx%% %c %d\n", 255ULL, 'A', one); })");
    std::vector<std::string> lines;
    for (const LogEntry& entry : log.entries()) {
        if (entry.source == "printf") lines.push_back(entry.text);
    }
    EXPECT_EQ(lines, (std::vector<std::string>{"-1: 0.25 100%n ff% A (%d given the float 1)",
                                               "0: 0.25 100%n ff% A (%d given the float 1)"}));
}

}  // namespace
}  // namespace texscope::test
