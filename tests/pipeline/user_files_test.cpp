// Files as they sit in people's projects.
#include <fmt/format.h>

#include "pipeline/engine/background_compiler.h"
#include "support/on_every_device.h"

namespace texscope::test {
namespace {

class UserFiles : public OnEveryDevice {
  protected:
    std::string bindings() const {
        std::vector<std::string_view> roles;
        for (const Binding& binding : pipeline->plan().bindings)
            roles.push_back(name_of(binding.role));
        return fmt::format("{}", fmt::join(roles, " "));
    }
};
INSTANTIATE_TEST_SUITE_P(, UserFiles, testing::Values(Transport::host, Transport::staged),
                         device_label);

TEST_P(UserFiles, HostCodeAndMissingHeadersAreLeftOut) {
    write("Common/vec ops.h",
          "#pragma once\ninline __host__ __device__ float2 operator*(float2 a, float k) { return "
          "make_float2(a.x * k, a.y * k); }\n"
          "inline void host_only() { throw 1; }\n");
    Settings chosen =
        settings(R"({"format": "r32f", "entry": "paint", "defines": ["OFFSET=100"]})");
    chosen.pass().kernel.source = write("src/grün $(x) #1/app.cu",
                                        "\xef\xbb\xbf#include <iostream>\r\n#include "
                                        "<opencv2/core.hpp>\r\n#include \"vec ops.h\"\r\n"
                                        R"cu(
        using namespace cv;
        using namespace std;
        #define DEVICE __device__ inline
        cudaArray* d_array; static std::string scale = R"(} not code {)";
        const std::vector<int> sizes = {1, 2};
        REGISTER_PLUGIN(app)
        namespace a::b { namespace { const int twice = 2; }
        struct Gain { float k; Gain() = default; Gain(const Mat& m) : k{m.at(0)} { std::cout << k; }
                      DEVICE float of(float v) const; };
        DEVICE float Gain::of(float v) const { return (make_float2(v, 0) * k).x; } }
        __global__ void other(Unknown* p) { broken(p); }
        extern "C" { __global__ void __launch_bounds__(256) paint(cudaSurfaceObject_t out) {
            a::b::Gain gain; gain.k = a::b::twice; float scale = 1;
            int x = blockIdx.x * 16 + threadIdx.x;
        #pragma unroll
            for (int y = 0; y < 1; ++y) surf2Dwrite(gain.of(x) * scale + OFFSET, out, x * 4, blockIdx.y * 16 + threadIdx.y);
        } }
        int main() { paint<<<dim3(2, 1), dim3(16, 16)>>>(0); })cu");
    load(chosen);
    pipeline->step(1);
    ASSERT_EQ(verdicts().size(), 1U) << verdict_text();
    EXPECT_EQ(verdicts()[0].rule, Rule::header_missing);
    EXPECT_TRUE(contains(verdicts()[0].message, "opencv2/core.hpp"));
    EXPECT_EQ(output_as<float>()[37], 110);
    EXPECT_EQ(pipeline->compilation()->kernels.size(), 2U);
    EXPECT_FALSE(files_changed_since(*pipeline->compilation()));
    write("Common/vec ops.h", "");
    EXPECT_TRUE(files_changed_since(*pipeline->compilation()));
}

TEST_P(UserFiles, TemplatesTakeArgumentsOrFollowTheFile) {
    const std::string_view source = R"(#define FIVE 5
        enum Mode { add, times };
        template <typename T, int N, Mode M = add>
        __global__ void fill(T* out, T base, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = M == add ? base + N : base * N; }
        void launch() { fill<short, 3><<<1, 1>>>(nullptr, 0, 0); })";
    load_source(source, R"({"set": {"base": -10}})");
    pipeline->step(1);
    EXPECT_EQ(output_as<short>(), std::vector<short>(512, -7));
    load_source(source, R"({"entry": "fill<float, FIVE, times>", "set": {"base": 0.5}})");
    pipeline->step(1);
    EXPECT_EQ(output_as<float>(), std::vector<float>(512, 2.5F));
}

TEST_P(UserFiles, StructsAndConstantsAreFilledMemberByMember) {
    load_source(
        R"(constexpr int radius = 1;
        typedef struct { char tag; double weight; float3 tint; } Look;
        struct Job { bool flip; Look look; int* dst; unsigned short width; };
        namespace { static __constant__ float taps[2 * radius + 1]; }
        __constant__ int table[] = {7, 8, 9}, unused[4];
        __global__ void k(Job job,
                          int level,  // 1..9 = 4  How much
                          const short* weights) {
            int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
            int all[] = {job.flip, job.look.tag, int(job.look.weight), int(job.look.tint.z), int(taps[2]), table[2], level, weights[1]};
            job.dst[y * job.width + x] = all[x % 8];
        })",
        R"({"format": "r32i", "set": {"job.flip": true, "tag": -3, "weight": 1e6, "tint": [1, 2, 3], "taps": "0,0,5", "weights": [0, -6]}})");
    pipeline->step(1);
    const std::vector<int> values = output_as<int>();
    EXPECT_EQ(std::vector<int>(values.end() - 8, values.end()),
              (std::vector<int>{1, -3, 1000000, 3, 5, 9, 4, -6}));
}

TEST_P(UserFiles, NamesAndTypesDecideTheBindings) {
    const std::pair<const char*, const char*> cases[] = {
        {"float* od, float* id, int imageW, int imageH, int tilew",
         "output input width height value"},
        {"uchar* pSrcCopy, cudaTextureObject_t t, int sharedPitch, int dstStep",
         "output input value pitch-elements"},
        {"const u_char* a, const float* filter, GLubyte* filtered, int max_x",
         "input table output width"},
        {"float* a, float* b, int rows, int cols", "input output height width"},
        {"float* gIData, cudaSurfaceObject_t s", "input output"},
        {"float* data, cudaTextureObject_t t, float time, int frame, float2 mouse",
         "output input time frame mouse"},
        {"cudaSurfaceObject_t extra, cudaSurfaceObject_t dstSurf, cudaSurfaceObject_t src",
         "scratch output input"},
        {"const float* p, float* index, int src_width, size_t pitchBytes, int stride, float h",
         "input output input-width pitch-bytes pitch-elements value"}};
    for (const auto& [parameters, roles] : cases) {
        load_source(fmt::format("__global__ void k({}) {{}}", parameters));
        EXPECT_EQ(bindings(), roles) << parameters;
    }
}

TEST_P(UserFiles, AKernelWithNoYIndexGetsAThreadForEachRow) {
    load_source(
        "__global__ void k(float* od, int w) { int y = blockIdx.x * blockDim.x + threadIdx.x; for "
        "(int x = 0; x < w; ++x) od[y * w + x] = y; }",
        R"({"size": "7x300"})");
    pipeline->step(1);
    EXPECT_EQ(verdict_text(), "");
    EXPECT_EQ(output_as<float>().back(), 299);
}

TEST_P(UserFiles, AWriteJustBeforePackedRgbIsOneTexel) {
    load_source("__global__ void k(uchar3* out, int n) { out[-1] = out[0] = {1, 2, 3}; }",
                R"({"size": "1x1", "block": "1x1"})");
    pipeline->step(1);
    ASSERT_EQ(verdicts().size(), 1U) << verdict_text();
    EXPECT_EQ(verdicts()[0].rule, Rule::buffer_out_of_bounds);
    // A GPU stores the three channels one by one.
    EXPECT_EQ(verdicts()[0].count, 3U);
}

TEST_P(UserFiles, PackedRgbAndFurtherInputs) {
    const std::string mask = write("mask.pgm", "P2 2 1 255 0 255");
    load_source(
        R"(struct Pixel { unsigned char r, g, b; };
        __global__ void k(const uchar3* in, Pixel* out, cudaTextureObject_t mask, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) out[i] = {in[i].z, in[i].x, tex2D<unsigned char>(mask, i, 0)};
        })",
        fmt::format(R"({{"input": "gradient", "size": "2x1", "bind": {{"mask": "{}"}}}})", mask));
    pipeline->step(1);
    EXPECT_EQ(output_as<u8>(), (std::vector<u8>{255, 0, 0, 255, 0, 255, 255, 255}));
}

TEST_P(UserFiles, InterleavedColourBecomesGrey) {
    load_source(R"(__global__ void k(unsigned char* a, unsigned char* b, int w) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            if (x >= w || y > 0) return;
            int at = (y * w + x) * 3;
            unsigned char* row = a + y * w;
            row[x] = b[at] + b[at + 2];
        })",
                fmt::format(R"({{"input": "{}"}})", write("in.ppm", "P3 2 1 255 1 2 3 40 50 60")));
    pipeline->step(1);
    EXPECT_EQ(output_as<u8>(), (std::vector<u8>{4, 100}));
}

TEST_P(UserFiles, ShrinkingByThreeIsNotTakenForInterleaving) {
    load_source(
        "__global__ void k(const unsigned char* in, unsigned char* out) { int x = threadIdx.x, y = "
        "threadIdx.y; out[x] = in[(3 * y + 1) * 6 + 3 * x + 1]; }",
        fmt::format(R"({{"input": "{}", "output_size": "2x1", "block": "2x1"}})",
                    write("in.pgm", "P2 6 2 255 1 2 3 4 5 6 7 8 9 10 11 12")));
    pipeline->step(1);
    EXPECT_EQ(output_as<u8>(), (std::vector<u8>{8, 11}));
}

TEST_P(UserFiles, ASharedTileGetsTheBlockOfItsOwnLaunch) {
    load_source(R"(#define TILE 8
        __device__ cudaTextureObject_t picture;
        __global__ void k(unsigned long long target) {
            __shared__ float4 tile[TILE][TILE];
            extern __shared__ int never_used[];
            int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
            tile[threadIdx.y][threadIdx.x] = tex2D<float4>(picture, x, y);
            __syncthreads();
            uchar4 texel = make_uchar4(tile[threadIdx.x][threadIdx.y].x > 0, 0, 0, 9);
            surf2Dwrite(texel, target, x * 4, y);
        }
        void go() { dim3 grid(4, 2), threads(TILE, TILE); k<<<grid, threads>>>(0); })",
                R"({"input": "impulse"})");
    pipeline->step(1);
    EXPECT_EQ(verdict_text(), "");
    EXPECT_EQ(pipeline->plan().launch.block, (Dim3{8, 8, 1}));
    EXPECT_EQ(output_as<u32>()[8 * 32 + 16], 0x09000001U);
}

TEST_P(UserFiles, MistakesAreNamedAtTheirLine) {
    const std::string header = write("bad.h", "\n__device__ int f() { return missing; }\n");
    struct Case {
        const char* source;
        Rule rule;
        int line;
    };
    const Case cases[] = {
        {"#include \"bad.h\"\n\n\n__global__ void k(int* out) { *out = f(); }", Rule::compile_error,
         2},
        {"\n\n#error stop\n", Rule::compile_error, 3},
        {"__device__ void f() {\n\n__global__ void k() {}", Rule::compile_error, 1},
        {"__global__ void k(cudaSurfaceObject_t s) {\n\nsurf2Dwrite(make_float3(1, 2, 3), s, 0, "
         "0); }",
         Rule::compile_error, 3},
        {"\nsurface<void, 2> s;\n__global__ void k() { surf2Dwrite(1, s, 0, 0); }",
         Rule::texture_reference_removed, 2},
        {"\n__global__ void k(int* out) { extern __shared__ int s[]; *out = s[0]; }",
         Rule::launch_invalid, 2},
        {"__global__ void k(int* out,\nint unset) { *out = unset; }", Rule::parameter_unset, 2}};
    for (int number = 0; const Case& one : cases) {
        Settings chosen = settings();
        chosen.pass().kernel.source = write(fmt::format("{}.cu", ++number), one.source);
        pipeline->configure(chosen);
        pipeline->compile_if_wanted();
        ASSERT_FALSE(verdicts().empty()) << one.source;
        EXPECT_EQ(verdicts()[0].rule, one.rule) << verdict_text();
        EXPECT_EQ(verdicts()[0].where,
                  (SourceLine{number == 1 ? header : chosen.pass().kernel.source, one.line}))
            << verdict_text();
    }
}

TEST_P(UserFiles, NearMissesOfThoseMistakesRaiseNothing) {
    const std::string_view source = R"(texture<float, 2> only_for_the_old_kernel;
        __global__ void old(float* out) { *out = tex2D(only_for_the_old_kernel, 0, 0); }
        __global__ void k(int* out,
                          int texture)  // = 5
        { extern __shared__ int s[]; s[0] = texture < 9; *out = s[0] * texture; })";
    load_source(
        source,
        R"({"entry": "k", "format": "r32i", "size": "1x1", "block": "1", "grid": "1", "shared": 4, "bind": {"out": "output"}})");
    pipeline->step(1);
    EXPECT_TRUE(pipeline->findings().empty()) << verdict_text();
    EXPECT_EQ(output_as<int>()[0], 5);
    load_source(source,
                R"({"entry": "k", "format": "r32i", "block": "1", "grid": "1", "shared": 4})");
    ASSERT_EQ(pipeline->findings().size(), 1U);
    EXPECT_EQ(pipeline->findings()[0].rule, Rule::binding_guessed);
}

TEST_P(UserFiles, WhatTheCpuCannotRunIsRefusedByNameAtItsLine) {
    if (!on_cpu()) GTEST_SKIP() << "a GPU runs these";
    const std::pair<std::string, std::string> cases[] = {
        {R"(asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %0}, {%0}, {%0}, {%0, %0};" : "+r"(*out));)",
         "tensor cores"},
        {R"(asm volatile("barrier.cluster.arrive;");)", "clusters"},
        {R"(asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(*out));)", "clusters"},
        {"k<<<1, 1>>>(out);", "launches from a kernel"},
        {R"(asm("addd.u32 %0, %0, 1;" : "+r"(*out));)", "'addd"},
        {"*out = elsewhere(3);", "'elsewhere(int)' is declared, but not defined"}};
    for (const auto& [line, words] : cases) {
        for (const bool checks : {true, false}) {
            Settings chosen = settings(R"({"format": "r32i", "size": "1x1"})");
            chosen.checks = checks;
            chosen.pass().kernel.source = write(
                "refused.cu",
                "__device__ int elsewhere(int); __global__ void k(int* out) {\n" + line + "\n}");
            pipeline->configure(chosen);
            pipeline->install(compile_kernel(pipeline->compile_request()));
            ASSERT_FALSE(pipeline->can_step()) << line;
            EXPECT_EQ(verdicts().at(0).where.line, 2) << verdict_text();
            EXPECT_TRUE(contains(verdict_text(), words)) << verdict_text();
        }
    }
}

}  // namespace
}  // namespace texscope::test
