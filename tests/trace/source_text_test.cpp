#include <gtest/gtest.h>

#include "trace/capture/symbol.h"
#include "trace/recording/debug_info.h"
#include "trace/recording/kernel_source.h"

namespace texscope::trace {
namespace {

using Texts = std::vector<std::string>;

TEST(KernelSymbols, GiveNameAndParameterTypes) {
    const Demangled blur = demangle_kernel("_ZN7filters4blurILi4E6float4EEvyPKT0_i");
    EXPECT_EQ(blur.name, "filters::blur<4, float4>");
    EXPECT_EQ(bare_name(blur.name), "blur");
    EXPECT_EQ(blur.parameter_types, (Texts{"unsigned long long", "float4 const*", "int"}));
    EXPECT_EQ(demangle_kernel("plain").name, "plain");
    EXPECT_EQ(demangle_kernel("_Znot a symbol").name, "_Znot a symbol");
    EXPECT_TRUE(demangle_kernel("_Z4idlev").parameter_types.empty());
}

TEST(KernelSymbols, TypesGiveTheirElement) {
    const std::pair<const char*, const char*> cases[] = {
        {"float4 const*", "f32x4"}, {"const uchar3 *__restrict__", "u8x3"},
        {"unsigned", "u32x1"},      {"unsigned short int", "u16x1"},
        {"__half2*", "f16x2"},      {"long long", "i64x1"}};
    for (const auto& [type, code] : cases) {
        ASSERT_TRUE(parse_type(type).element) << type;
        EXPECT_EQ(texel_code(*parse_type(type).element), code) << type;
    }
    EXPECT_FALSE(parse_type("float**").element);
    EXPECT_FALSE(parse_type("cudaTextureObject_t").element);
    EXPECT_FALSE(parse_type("float* const").is_const);
}

TEST(KernelSource, FindsTheDefinitionAmongLookalikes) {
    const char* const source =
        "// __global__ void blur(int commented) {}\n"
        "__global__ void blur(cudaTextureObject_t, float*);\n"
        "__global__ void unblur(cudaTextureObject_t a, float* b) {}\n"
        "__global__ void blur(cudaTextureObject_t in, int* other) {}\n"
        "__global__ __launch_bounds__(256) void\n"
        "blur(cudaTextureObject_t in /* a, b */,\n     float out[] = nullptr) {}\n";
    const std::optional<KernelDefinition> found = find_definition(source, "_Z4bluryPf");
    ASSERT_TRUE(found);
    EXPECT_EQ(found->line, 6);
    ASSERT_EQ(found->parameters.size(), 2U);
    EXPECT_EQ(found->parameters[0].declared_type, "cudaTextureObject_t");
    EXPECT_EQ(found->parameters[1].name, "out");
    EXPECT_FALSE(find_definition(source, "blur")) << "two overloads fit a symbol without types";
}

TEST(KernelSource, NamesTheGlFunctionOfALine) {
    const char* const source = "single(); // glClear()\nCHECK(glTexImage2D(global, 0));\n";
    EXPECT_EQ(gl_function_on_line(source, 1), "");
    EXPECT_EQ(gl_function_on_line(source, 2), "glTexImage2D");
    EXPECT_EQ(gl_function_on_line(source, 9), "");
}

TEST(Callers, LieBeyondTheStubsOfALaunch) {
    std::vector<std::string> stubs;
    const std::optional<SourceFrame> caller =
        find_caller({{"cudaLaunchKernel<char>", {"/opt/kit/include/cuda_runtime.h", 200}},
                     {"__device_stub__Z4bluryPf", {"/tmp/tmpxft_1.cudafe1.stub.c", 13}},
                     {"blur", {"kernels.cu", 4}},
                     {"render", {"main.cu", 31}},
                     {"main", {"main.cu", 50}}},
                    stubs);
    ASSERT_TRUE(caller);
    EXPECT_EQ(caller->line, (SourceLine{"main.cu", 31}));
    EXPECT_EQ(stubs, Texts{"kernels.cu"});
}

}  // namespace
}  // namespace texscope::trace
