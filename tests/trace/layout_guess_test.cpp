#include "trace/texels/layout_guess.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/error.h"
#include "trace/capture/describe.h"

namespace texscope::trace {
namespace {

/// A program with one allocation, which is resource 0.
class LayoutGuessTest : public testing::Test {
  protected:
    struct Integer {
        std::string name;
        int value;
    };

    void allocate(u64 bytes, u64 pitch = 0, u64 row_bytes = 0) {
        capture = {};
        capture.calls.emplace_back();
        RecordedResource& memory = capture.resources.emplace_back();
        memory.kind = ResourceKind::memory;
        memory.name = "memory 1";
        memory.memory = {bytes, pitch, row_bytes};
        memory.life = {0};
    }

    Call& add_call() {
        capture.resources[0].life.push_back(static_cast<CallIndex>(capture.calls.size()));
        Call& call = capture.calls.emplace_back();
        call.resources = {0};
        return call;
    }

    /// Without a `pointer` type, the kernel is extern "C" and has no source.
    RecordedLaunch& launch(const std::string& pointer, const std::vector<Integer>& integers) {
        RecordedLaunch& made = *(add_call().launch = std::make_unique<RecordedLaunch>());
        made.kernel = static_cast<u32>(capture.kernels.size());
        made.shape = {{1, 1, 1}, {1, 1, 1}};
        made.arguments = {std::string(8, '\x7f')};
        made.references = {{0, 0, 0, 0}};
        Kernel& kernel = capture.kernels.emplace_back();
        kernel.parameters = {{pointer, pointer, "out"}};
        for (const Integer& integer : integers) {
            made.arguments.emplace_back(reinterpret_cast<const char*>(&integer.value), 4);
            kernel.parameters.push_back({"int", "int", integer.name});
        }
        if (pointer.empty()) kernel.parameters.clear();
        return made;
    }

    void add_texture(const MemoryView& view) {
        capture.resources[0].objects.push_back(1);
        RecordedResource& texture = capture.resources.emplace_back();
        texture.kind = ResourceKind::texture;
        texture.view = {.target = 0, .memory = view};
    }

    LayoutGuess guess(const LayoutCorrection& correction = {}) const {
        return guess_layout(capture, 0, static_cast<CallIndex>(capture.calls.size() - 1),
                            correction);
    }

    /// "WxH format pitch".
    std::string guessed(const LayoutCorrection& correction = {}) const {
        const PictureLayout layout = guess(correction).layout;
        return fmt::format("{} {} {}", to_string(layout.size), texel_name(layout.texel),
                           layout.pitch);
    }

    Capture capture;
};

constexpr TexelLayout one_float{Numeric::floating, 1, 4};

TEST_F(LayoutGuessTest, ATexturesViewIsTakenAsItIs) {
    allocate(512UL * 31);
    add_texture({{Numeric::floating, 2, 4}, {50, 30}, 512, 512});
    launch("unsigned char*", {{"width", 512}, {"height", 31}});
    EXPECT_EQ(guessed(), "50x30 rg32f 512");
    EXPECT_EQ(guess().layout.offset, 512U);
    EXPECT_TRUE(guess().is_declared);
}

TEST_F(LayoutGuessTest, ALinearTextureGivesOnlyTheTexel) {
    allocate(60UL * 20 * 8);
    add_texture({{Numeric::floating, 2, 4}, {1200}});
    launch("", {{"", 60}, {"", 20}});
    EXPECT_EQ(guessed(), "60x20 rg32f 480");
    EXPECT_FALSE(guess().is_declared);
}

TEST_F(LayoutGuessTest, NamedArgumentsGiveTheSizeInEitherOrder) {
    allocate(100UL * 40 * 4);
    launch("float*", {{"rows", 40}, {"cols", 100}, {"radius", 3}});
    EXPECT_EQ(guessed(), "100x40 r32f 400");
    EXPECT_EQ(guess().size_from, "the arguments cols and rows");
    launch("uchar4*", {{"imageW", 40}, {"imageH", 100}});
    EXPECT_EQ(guessed(), "40x100 rgba8 160");
}

TEST_F(LayoutGuessTest, OfTwoSizesTheOneThatFillsTheMemoryWins) {
    allocate(100UL * 40 * 4);
    launch("float*", {{"src_w", 50}, {"src_h", 10}, {"dst_w", 100}, {"dst_h", 40}});
    EXPECT_EQ(guessed(), "100x40 r32f 400");
}

TEST_F(LayoutGuessTest, UnnamedArgumentsCountOnlyIfTheyFit) {
    allocate(100UL * 40 * 16);
    launch("", {{"", 7}, {"", 100}, {"", 40}});
    EXPECT_EQ(guessed(), "100x40 rgba32f 1600");
    launch("float4*", {{"seed", 7}, {"count", 9}});
    EXPECT_EQ(guessed(), "80x50 rgba32f 1280");
}

TEST_F(LayoutGuessTest, ScalarsMayBeInterleavedChannels) {
    allocate(64UL * 10 * 3);
    launch("unsigned char*", {{"w", 64}, {"h", 10}});
    EXPECT_EQ(guessed(), "64x10 rgb8 192");
    allocate(64UL * 10 * 12);
    launch("float3*", {{"w", 64}, {"h", 10}});
    EXPECT_EQ(guessed(), "64x10 rgb32f 768");
}

TEST_F(LayoutGuessTest, AWordIsAPackedColour) {
    allocate(64UL * 10 * 4);
    launch("unsigned int*", {{"w", 64}, {"h", 10}});
    EXPECT_EQ(guessed(), "64x10 rgba8 256");
}

TEST_F(LayoutGuessTest, PitchesComeFromAllocationsCopiesAndArguments) {
    allocate(512UL * 30, 512, 400);
    EXPECT_EQ(guessed(), "100x30 r32f 512");
    launch("char*", {{"pitch", 512}});
    EXPECT_EQ(guessed(), "100x30 r32f 512");
    launch("", {{"", 25}, {"", 30}});
    EXPECT_EQ(guessed(), "25x30 rgba32f 512");

    allocate(512UL * 30);
    add_call().copy = std::make_unique<Copy>(Copy{{0, 0, 0, 512}, {}, 400, 30});
    EXPECT_EQ(guessed(), "100x30 r32f 512");

    for (const int pitch : {512, 128}) {
        allocate(512UL * 30);
        launch("float*", {{"pitch", pitch}, {"width", 100}, {"height", 30}});
        EXPECT_EQ(guessed(), "100x30 r32f 512");
    }
}

TEST_F(LayoutGuessTest, ANamedPitchIsPaddingRatherThanChannels) {
    allocate(512UL * 30);
    launch("float*", {{"pitch", 512}, {"width", 64}, {"height", 30}});
    EXPECT_EQ(guessed(), "64x30 r32f 512");
}

TEST_F(LayoutGuessTest, AGridMayOvershoot) {
    allocate(100UL * 37 * 4);
    RecordedLaunch& made = launch("float*", {});
    made.shape = {{7, 3, 1}, {16, 16, 1}};
    EXPECT_EQ(guessed(), "100x37 r32f 400");
}

TEST_F(LayoutGuessTest, AnArrayLendsItsSizeAndFormat) {
    allocate(90UL * 10 * 4);
    RecordedResource& array = capture.resources.emplace_back();
    array.name = "array 1";
    array.array = {TexelLayout{Numeric::uint, 4, 1}, "", {90, 10}};
    EXPECT_EQ(guessed(), "90x10 rgba8 360");
    EXPECT_EQ(guess().size_from, "the size of array 1");
}

TEST_F(LayoutGuessTest, OtherCallsUseTheNearestLaunch) {
    allocate(100UL * 40 * 4);
    launch("float*", {{"width", 100}, {"height", 40}});
    add_call();
    EXPECT_EQ(guessed(), "100x40 r32f 400");
}

TEST_F(LayoutGuessTest, AVolumeHasSlices) {
    allocate(20UL * 10 * 7 * 4);
    launch("float*", {{"nx", 20}, {"ny", 10}, {"nz", 7}});
    EXPECT_EQ(guessed(), "20x10 r32f 80");
    EXPECT_EQ(guess().layout.slices, 7U);
}

TEST_F(LayoutGuessTest, WithoutCluesItIsNearlySquareAndAlwaysFits) {
    allocate(256UL * 256 * 4);
    EXPECT_EQ(guessed(), "256x256 r32f 1024");
    allocate(9UL * 4);
    EXPECT_EQ(guessed(), "9x1 r32f 36");
    for (const u64 bytes : {1UL, 3UL, 4001UL * 4, 1000003UL, 1UL << 40}) {
        allocate(bytes);
        launch("float4*", {{"width", 30000}, {"height", 1 << 30}});
        const PictureLayout layout = guess().layout;
        EXPECT_LE(layout.slice_bytes * layout.slices, bytes);
        EXPECT_LE(std::max(layout.size.width, layout.size.height), 32768);
    }
}

TEST_F(LayoutGuessTest, TheRestFollowsACorrection) {
    allocate(100UL * 40 * 4);
    launch("", {{"", 100}, {"", 40}});
    EXPECT_EQ(guessed({.width = 50}), "50x80 r32f 200");
    EXPECT_EQ(guessed({.width = 50, .pitch = 400}), "50x40 r32f 400");
    EXPECT_EQ(guessed({.height = 10}), "100x10 r32f 400");
    EXPECT_EQ(guessed({.texel = TexelLayout{Numeric::unorm, 4, 1}}), "100x40 rgba8 400");
    EXPECT_EQ(guessed({.texel = one_float, .width = 100, .offset = 400}), "100x39 r32f 400");
}

TEST(CutPicture, ThreeChannelsGetAlphaAndPaddingIsSkipped) {
    const std::string bytes = "-abcdef..ghijkl";
    const PictureLayout layout{{Numeric::unorm, 3, 1}, {2, 2}, 8, 1};
    const Image image = cut_picture(bytes, layout, 0);
    EXPECT_EQ(std::string(image.bytes().begin(), image.bytes().end()),
              "abc\xff"
              "def\xffghi\xffjkl\xff");
    EXPECT_EQ(count_changes(bytes, "+abcdef!!ghijkL", layout, 0), 1U);
    EXPECT_THROW(cut_picture(bytes.substr(1), layout, 0), FileError);
}

}  // namespace
}  // namespace texscope::trace
