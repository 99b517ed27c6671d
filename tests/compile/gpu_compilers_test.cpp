// NVRTC and nvcc need no GPU, so these run wherever there is a toolkit.
#include <gtest/gtest.h>

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "compile/cache.h"
#include "compile/compile.h"
#include "platform/files.h"
#include "platform/process.h"

namespace texscope {
namespace {

class GpuCompilers : public testing::Test {
  protected:
    void SetUp() override {
        if (!find_nvcc() || !toolkit_include_folder()) GTEST_SKIP() << "there is no CUDA Toolkit";
    }
};

constexpr Target turing{75};

TEST_F(GpuCompilers, NvrtcBuildsEveryBuiltinWithAndWithoutChecks) {
    ASSERT_GE(all_builtins().size(), 9U);
    for (const Builtin& builtin : all_builtins()) {
        for (const bool checked : {true, false}) {
            const Compilation compilation = compile_kernel({{builtin.name}, turing, checked, {}});
            ASSERT_TRUE(compilation.program) << to_string(compilation.findings.at(0));
            const Program& program = *compilation.program;
            EXPECT_EQ(program.compiler, Compiler::nvrtc);
            EXPECT_EQ(std::count_if(program.symbols.begin(), program.symbols.end(),
                                    [](const Symbol& symbol) { return symbol.is_kernel; }),
                      1);
            EXPECT_EQ(program.checked != nullptr, checked);
        }
    }
}

TEST_F(GpuCompilers, NvrtcBuildsTheTools) {
    const CompilerOutput output =
        compile_with_nvrtc("#include \"texscope/cuda/tools.cu\"\n", "", turing);
    EXPECT_FALSE(output.binary.empty()) << output.messages;
}

TEST_F(GpuCompilers, PlainNvccBuildsEveryBuiltinWithoutAWarning) {
    const TemporaryFolder folder(std::filesystem::temp_directory_path());
    for (const Builtin& builtin : all_builtins()) {
        write_file_atomically(folder.path() / "kernel.cu", {builtin.source}, Durability::quick);
        const ProgramResult result = run_program(
            {*find_nvcc(), "-cubin", "-Werror=all-warnings", "-I" + header_folder().string(),
             folder.path() / "kernel.cu", "-o", folder.path() / "kernel.cubin"},
            std::chrono::seconds(120));
        EXPECT_TRUE(result.succeeded) << builtin.name << result.errors;
    }
}

TEST_F(GpuCompilers, NvccTakesOverWhenDeviceCodeUsesTheStandardLibrary) {
    KernelChoice kernel{"limits.cu"};
    kernel.edited_text =
        "#include <limits>\nstatic __constant__ int table[3] = {1, 2, 3};\n"
        "template <class T> __global__ void k(cudaSurfaceObject_t out, int i) { "
        "surf2Dwrite(std::numeric_limits<T>::max() - table[i], out, 0, 0); }";
    kernel.entry = "k<int>";
    const Compilation compilation = compile_kernel({kernel, turing, true, {}});
    ASSERT_TRUE(compilation.program) << to_string(compilation.findings.at(0));
    EXPECT_EQ(compilation.program->compiler, Compiler::nvcc);
    EXPECT_EQ(compilation.program->signature.slots.at(2).initial,
              (std::vector<u8>{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0}));
}

TEST_F(GpuCompilers, NvrtcErrorsKeepTheUsersLine) {
    KernelChoice kernel{"typo.cu"};
    kernel.edited_text =
        "#include <vector>\nint main() {\n}\n__global__ void k(int* out) {\n    *out = tpyo;\n}";
    const Compilation compilation = compile_kernel({kernel, turing, true, {}});
    ASSERT_EQ(compilation.findings.size(), 1U);
    EXPECT_EQ(compilation.findings[0].where, (SourceLine{"typo.cu", 5}));
    EXPECT_NE(compilation.findings[0].message.find("tpyo"), std::string::npos);
}

}  // namespace
}  // namespace texscope
