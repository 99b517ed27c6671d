// What the passes make of a few lines. That the checks then find mistakes takes a GPU: see
// tests/traced/kernels.
#include <gtest/gtest.h>

#include "compile/backend/toolchain.h"
#include "instrument/launch/stamp_plan.h"

namespace texscope::instrument {
namespace {

class Passes : public testing::Test {
  protected:
    void SetUp() override {
        if (!find_nvcc() || !toolkit_include_folder()) GTEST_SKIP() << "there is no CUDA Toolkit";
    }

    /// The kernel is named k, and runs beside its original. The result must link.
    static CheckedKernel from_ptx(const std::string& text) {
        CheckedKernel kernel = instrument_kernel(ptx::read_module(text), "k",
                                                 {[](const std::string&) { return true; }});
        const CompilerOutput linked = link_with_checks(kernel.ptx, {80});
        EXPECT_FALSE(linked.binary.empty()) << linked.messages;
        return kernel;
    }
    static CheckedKernel from_instructions(const std::string& body) {
        return from_ptx(
            ".version 7.8\n.target sm_80\n.address_size 64\n.visible .entry k(.param .u64 data) {\n"
            ".reg .f32 %f<9>; .reg .b64 %rd<2>; .reg .b32 %r<2>; ld.param.u64 %rd1, [data]; "
            "ld.global.v2.f32 {%f1, %f2}, [%rd1];\n" +
            body + "\nret; }");
    }
    static CheckedKernel from_source(const std::string& source) {
        const CompilerOutput output =
            compile_with_nvrtc("#line 1 \"/k.cu\"\n" + source, "", {80}, GpuOutput::ptx);
        if (output.binary.empty()) throw std::runtime_error(output.messages);
        return from_ptx(output.binary.c_str());
    }

    /// For 2 blocks of 64 threads, whose first argument points to 4096 bytes.
    static StampPlan stamps_for(const std::string& body, u64 room = 1 << 20) {
        const CheckedKernel kernel = from_source(
            "extern \"C\" __global__ void k(float* data) { int i = blockIdx.x * blockDim.x + "
            "threadIdx.x; " +
            body + " }");
        constexpr u64 address = 1 << 20;
        const LaunchRequest request{
            {{2, 1, 1}, {64, 1, 1}},
            {std::string(reinterpret_cast<const char*>(&address), sizeof address)},
            {{7, 0, address, 4096}}};
        return plan_stamps(kernel, request,
                           find_reach(kernel, request, std::vector<u64>(kernel.roots.size())),
                           [&] { return room; });
    }
};

TEST_F(Passes, ASiteHasTheUsersLineItsTypeAndItsArgument) {
    const CheckedKernel kernel = from_source(R"(struct In { int n; cudaTextureObject_t t; };
__device__ float at(cudaTextureObject_t t, int x) { return tex2DLayered<float2>(t, x, 0.5f, 1).y; }
extern "C" __global__ void k(float* out, In in) {
    out[threadIdx.x] = at(in.t, threadIdx.x);
})");
    ASSERT_EQ(kernel.sites.size(), 2U);
    EXPECT_EQ(kernel.sites[0].where, (SourceLine{"/k.cu", 4}));
    EXPECT_EQ(kernel.sites[0].argument, 0U);
    const KernelSite& fetch = kernel.sites[1];
    EXPECT_EQ(std::tuple(fetch.function, fetch.where.line, fetch.called_from.line),
              std::tuple("tex2DLayered", 2, 4));
    EXPECT_EQ(fetch.traits.type, pack_type({Numeric::floating, 2, 4}));
    EXPECT_EQ(fetch.whole_axes, 1U);
    EXPECT_EQ(kernel.roots.at(fetch.origin.only_root().value()).offset, 8U);
}

TEST_F(Passes, VariablesStayInTheOriginalModule) {
    const CheckedKernel kernel = from_source(
        "__device__ int total; __constant__ int step[4];\nextern \"C\" __global__ void k() { total "
        "+= step[threadIdx.x]; }");
    const ptx::Module module = ptx::read_module(kernel.ptx);
    EXPECT_EQ(module.variable("total"), nullptr);
    EXPECT_EQ(kernel.copied_constants, std::vector<std::string>{"step"});
}

TEST_F(Passes, AProductIsFusedAcrossACheckOnlyIfItWouldHaveBeen) {
    const auto fuses = [](const std::string& rounding, const std::string& stored) {
        return contains(
            from_instructions("mul" + rounding + ".f32 %f3, %f1, %f2; st.global.f32 [%rd1+8], " +
                              stored + "; add.f32 %f4, %f3, %f1; st.global.f32 [%rd1+12], %f4;")
                .ptx,
            "fma.rn.f32 %f4");
    };
    EXPECT_TRUE(fuses("", "%f1"));
    EXPECT_FALSE(fuses(".rn", "%f1"));
    EXPECT_FALSE(fuses("", "%f3"));
}

TEST_F(Passes, AnAccessThatIsNotKnownPassesThroughAndIsNamed) {
    const CheckedKernel kernel = from_instructions(
        ".shared .align 16 .b8 tile[16]; cp.async.ca.shared.global [tile], [%rd1], 16;");
    EXPECT_TRUE(contains(kernel.ptx, "cp.async.ca.shared.global [tile], [%rd1], 16;"));
    EXPECT_EQ(kernel.traits.unknown_accesses, std::set<std::string>{"cp"});
}

TEST_F(Passes, LaunchBoundsLeaveRoomForTheChecks) {
    const CheckedKernel kernel = from_source(
        "extern \"C\" __global__ void __launch_bounds__(1024, 2) k(int* out) { *out = 1; }");
    EXPECT_TRUE(contains(kernel.ptx, ".maxntid"));
}

TEST_F(Passes, BitTestsBeforeAVoteCompareWithAHiddenZero) {
    const std::string test =
        ".reg .pred %p; mov.b32 %r0, %f1; and.b32 %r1, %r0, 64; setp.ne.u32 %p, %r1, 0;";
    EXPECT_TRUE(contains(from_instructions(test).ptx, "%p, %r1, 0;"));
    EXPECT_FALSE(
        contains(from_instructions(test + "vote.sync.ballot.b32 %r0, %p, -1;").ptx, "%p, %r1, 0;"));
}

TEST_F(Passes, CodeAddressesAreRefused) {
    EXPECT_THROW(from_source("extern \"C\" __global__ void k(void (*call)()) { call(); }"),
                 ptx::PtxError);
}

TEST_F(Passes, OnlyAccessesThatCanMeetGetStamps) {
    EXPECT_EQ(stamps_for("data[i] += 1;").bytes, 0U);
    EXPECT_EQ(stamps_for("data[2 * i] = data[2 * i + 1];").bytes, 0U);
    EXPECT_EQ(stamps_for("atomicAdd(data, 1);").bytes, 0U);
    EXPECT_EQ(stamps_for("data[threadIdx.x] = i;").bytes, 2U * 4096);
    EXPECT_EQ(stamps_for("data[i] = data[i + 1];").bytes, 6U * 4096);
}

TEST_F(Passes, StampsThatDoNotFitAreLeftOutAndNamed) {
    const StampPlan plan = stamps_for("data[i] = data[i + 1];", 4096);
    EXPECT_TRUE(plan.storages.empty());
    EXPECT_EQ(plan.left_out, std::vector<u32>{7});
}

TEST(StampWidths, HoldEveryThreadAndSiteWhole) {
    EXPECT_EQ(choose_widths(1 << 20, 500, false, 16)->largest_granule, 4U);
    EXPECT_EQ(choose_widths(1 << 30, 5000, false, 16)->largest_granule, 2U);
    EXPECT_EQ(choose_widths(1 << 30, 5000, false, 16)->layout.site_bits, 13);
    EXPECT_FALSE(choose_widths(u64{1} << 45, 5000, false, 16));
}

}  // namespace
}  // namespace texscope::instrument
