// For each rule, kernels that break it and near misses that do not.
#include <cmath>

#include "support/on_every_device.h"

namespace texscope::test {
namespace {

class Checks : public OnEveryDevice {
  protected:
    /// Runs one step, and returns the first finding, which must be of this rule.
    Finding fires(Rule rule, Severity severity) {
        EXPECT_TRUE(pipeline->step(1));
        const std::vector<Finding> findings = verdicts();
        if (findings.empty() || findings[0].rule != rule)
            throw std::runtime_error("another finding came first:\n" + verdict_text());
        EXPECT_EQ(findings[0].severity, severity) << verdict_text();
        EXPECT_FALSE(findings[0].hint.empty());
        return findings[0];
    }
    Finding fires(Rule rule) { return fires(rule, rule_info(rule).severity); }

    std::string after_step() {
        EXPECT_TRUE(pipeline->step(1));
        return verdict_text();
    }
};
INSTANTIATE_TEST_SUITE_P(, Checks,
                         testing::Values(Transport::host, Transport::staged, Transport::interop),
                         device_label);

constexpr std::string_view floats = R"({"format": "r32f"})";
constexpr std::string_view linear = R"({"format": "r32f", "filter": "linear"})";

TEST_P(Checks, SurfaceXNotInBytes) {
    load_body("surf2Dwrite(make_float2(1, 2), out, x, y);", R"({"format": "rg32f"})");
    const Finding finding = fires(Rule::surface_x_not_in_bytes);
    EXPECT_EQ(finding.where.line, 5);
    EXPECT_EQ(finding.count, 28U * 16);
    EXPECT_EQ(finding.first_thread, (ThreadPlace{{0, 0}, {1, 0}}));
    EXPECT_EQ(verdicts().at(1).caused_by, Rule::surface_x_not_in_bytes);
    load_body("surf2Dwrite((unsigned char)1, out, x, y);", R"({"format": "r8"})");
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, SurfaceOutOfBoundsIsSkippedAndTheDeviceLivesOn) {
    load_body("surf2Dwrite(1.0f, out, x * 4, y);", R"({"format": "r32f", "size": "30x16"})", false);
    const Finding finding = fires(Rule::surface_out_of_bounds);
    EXPECT_EQ(finding.count, 32U);
    EXPECT_EQ(finding.texel, (Point{30, 0}));
    EXPECT_EQ(output_as<float>(), std::vector<float>(480, 1));
    load_body(
        "surf2Dwrite(surf2Dread<float>(in, x * 4 - 4, y + 1, cudaBoundaryModeClamp), out, x * 4, "
        "y, cudaBoundaryModeZero);",
        R"({"format": "r32f", "size": "30x16"})", false);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, UnwrittenTexelsAreAConsequenceOnlyOfAsManyMisplacedWrites) {
    const std::pair<const char*, std::optional<Rule>> cases[] = {
        {"surf2Dwrite(1.0f, out, x * 4 + 4, y);", Rule::surface_out_of_bounds},
        {"surf2Dwrite(float(x), out, x / 2 * 4, y);", Rule::write_conflict},
        {"if (y < 8) surf2Dwrite(1.0f, out, x * 4 + 4, y);", std::nullopt},
        {"if (y < 8) surf2Dwrite(float(x), out, max(x, 1) * 4, y);", std::nullopt}};
    for (const auto& [body, cause] : cases) {
        load_body(body, floats);
        ASSERT_TRUE(pipeline->step(20));
        ASSERT_EQ(verdicts().size(), 2U) << verdict_text();
        EXPECT_EQ(verdicts()[1].rule, Rule::texels_unwritten) << body;
        EXPECT_EQ(verdicts()[1].caused_by, cause) << body;
    }
}

TEST_P(Checks, SurfaceTypeMismatch) {
    for (const char* body :
         {"surf2Dwrite(x, out, x * 4, y);", "surf2Dwrite(make_uchar4(1, 2, 3, 4), out, x * 4, y);",
          "float2 v; surf2Dread(&v, in, x / 2 * 8, y); surf2Dwrite(v.x, out, x * 4, y);"}) {
        load_body(body, floats);
        EXPECT_EQ(fires(Rule::surface_type_mismatch).count, 512U) << body;
    }
    load_body("if (x % 4 == 0) surf2Dwrite(make_uint4(1, 2, 3, 4), out, x * 4, y);", floats);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, SurfaceDimensionMismatch) {
    load_body("surf3Dwrite(1.0f, out, x * 4, y, 0);", floats);
    EXPECT_EQ(fires(Rule::surface_dimension_mismatch).where.line, 5);
    load_body("surf2Dwrite(1.0f, out, x * 4, 0);", R"({"format": "r32f", "size": "10x1"})");
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, BufferOutOfBounds) {
    const std::string start =
        "__global__ void k(float* out, int w) { int i = (blockIdx.y * 16 + threadIdx.y) * w + "
        "blockIdx.x * 16 + threadIdx.x;";
    load_source(start + "out[i] = 1; out[i - 3] = 1; }", floats);
    const Finding finding = fires(Rule::buffer_out_of_bounds);
    EXPECT_EQ(finding.count, 3U);
    load_source(start + "out[i] = 0; }", floats);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, TexelsUnwritten) {
    load_body("if (x != 7 || y < 14) surf2Dwrite(0.0f, out, x * 4, y);", floats);
    const Finding finding = fires(Rule::texels_unwritten);
    EXPECT_EQ(finding.count, 2U);
    EXPECT_EQ(finding.texel, (Point{7, 14}));
    const Image marks = pipeline->read_marks(output_key, {{0, 0}, {32, 16}, 2});
    EXPECT_EQ(marks.value({3, 7}, 0), mark_unwritten);
    EXPECT_EQ(std::count(marks.bytes().begin(), marks.bytes().end(), 0), 127);
    load_body("if (x > 1 && y > 1 && x < w - 2 && y < h - 2) surf2Dwrite(1.0f, out, x * 4, y);",
              floats);
    EXPECT_EQ(fires(Rule::texels_unwritten, Severity::note).count, 512U - 28 * 12);
}

TEST_P(Checks, TexelsUnwrittenThroughAPointerLeavesTheResultAlone) {
    load_source(
        "__device__ int calls;\n__global__ void k(int* out, int n) { int i = blockIdx.x * "
        "blockDim.x + threadIdx.x;"
        "if (i == 0) out[0] = ++calls; else if (i < n - 5) out[i] += 2; }",
        R"({"format": "r32i"})");
    EXPECT_EQ(fires(Rule::texels_unwritten).count, 5U);
    EXPECT_EQ(output_as<int>()[0], 1);
    EXPECT_EQ(output_as<int>()[1], 2);
    EXPECT_EQ(output_as<int>()[511], 0);
}

TEST_P(Checks, WriteConflict) {
    load_body("surf2Dwrite(float(x), out, (x == 20 ? 3 : x) * 4, y);", floats);
    const Finding finding = fires(Rule::write_conflict);
    EXPECT_EQ(finding.count, 16U);
    EXPECT_EQ(finding.texel, (Point{3, 0}));
    load_body("surf2Dwrite(1.0f, out, x * 4, y); surf2Dwrite(1.0f, out, 0, y);", floats);
    fires(Rule::write_conflict, Severity::note);
    load_body(
        "surf2Dwrite(1.0f, out, x * 4, y); surf2Dwrite(2.0f, out, x * 4, y); __syncthreads(); "
        "surf2Dwrite(3.0f, out, (x ^ 1) * 4, y);",
        floats);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, AWriteToAnotherThreadsOwnTexelIsBlamedOnTheLowerThread) {
    // Own texels are recorded apart, so this conflict is found only after the launch.
    load_body(
        "surf2Dwrite(1.0f, out, x * 4, y);\nif (x == 20 && y == 9) surf2Dwrite(2.0f, out, 3 * 4, "
        "2);",
        floats);
    for (u64 step = 1; step <= 2; ++step) {
        const Finding finding = fires(Rule::write_conflict);
        EXPECT_EQ(finding.count, step);
        EXPECT_EQ(finding.where.line, 5);
        EXPECT_EQ(finding.texel, (Point{3, 2}));
        EXPECT_EQ(finding.first_thread, (ThreadPlace{{0, 0}, {3, 2}}));
    }
    EXPECT_EQ(pipeline->read_marks(output_key, Region::texel({3, 2})).bytes()[0], mark_conflict);
    // One thread's two writes are no conflict, although only the first takes the shortcut.
    load_body(
        "surf2Dwrite(1.0f, out, x * 4, y); if (x == 31) surf2Dwrite(2.0f, out, 4000, y, "
        "cudaBoundaryModeClamp);",
        floats);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, ReadWriteHazard) {
    const std::string_view in_place =
        R"({"format": "r32f", "bind": {"in": "output", "tex": "output"}})";
    load_body("float v = surf2Dread<float>(in, (x ^ 1) * 4, y);\nsurf2Dwrite(v, out, x * 4, y);",
              in_place);
    const Finding finding = fires(Rule::read_write_hazard);
    EXPECT_EQ(finding.where.line, 5);
    EXPECT_EQ(finding.count, 512U);
    // A barrier orders only the threads of one block.
    load_body(
        "float v = tex2D<float>(tex, (x ^ 16) + 0.5f, y + 0.5f); __syncthreads(); surf2Dwrite(v, "
        "out, x * 4, y);",
        in_place);
    fires(Rule::read_write_hazard);
    load_body(
        "surf2Dwrite(surf2Dread<float>(in, (x ^ 1) * 4, y), in, x * 4, y); surf2Dwrite(1.0f, out, "
        "x * 4, y);",
        floats);
    EXPECT_EQ(fires(Rule::read_write_hazard).texture, input_key);
    for (const char* body :
         {"float v = surf2Dread<float>(in, (x ^ 1) * 4, y) + surf2Dread<float>(in, x * 4, y); "
          "__syncthreads(); surf2Dwrite(v, out, x * 4, y);",
          "surf2Dwrite(surf2Dread<float>(in, x * 4, y) + 1, out, x * 4, y);"}) {
        load_body(body, in_place);
        EXPECT_EQ(after_step(), "") << body;
    }
}

TEST_P(Checks, FetchTypeMismatch) {
    const auto fetching = [](std::string_view call) {
        return "auto v = " + std::string(call) +
               "; surf2Dwrite(unsigned(*(unsigned char*)&v), out, x * 4, y);";
    };
    const std::pair<const char*, const char*> wrong[] = {
        {"tex2D<uchar4>(tex, x, y)", R"({"format": "rgba8", "read_mode": "normalized"})"},
        {"tex2D<unsigned>(tex, x, y)", R"({"format": "rgba8"})"},
        {"tex2D<float4>(tex, x, y)", R"({"format": "r32f"})"},
        {"tex2D<short>(tex, x, y)", R"({"format": "r32i"})"},
        {"tex3D<float>(tex, x, y, 0)", R"({"format": "r32f"})"}};
    for (const auto& [call, json] : wrong) {
        load_body(fetching(call), json);
        EXPECT_EQ(fires(Rule::fetch_type_mismatch).count, 512U) << call;
    }
    for (const char* call : {"tex2D<uchar4>(tex, x, y)", "tex2D<float4>(tex, x, y)",
                             "tex2Dgather<float4>(tex, x, y, 1)"}) {
        load_body(fetching(call), R"({"format": "rgba8"})");
        EXPECT_EQ(after_step(), "") << call;
    }
}

TEST_P(Checks, FetchMissingHalfTexel) {
    load_body("surf2Dwrite(tex2D<float>(tex, x / float(w), y / float(h)), out, x * 4, y);",
              R"({"format": "r32f", "filter": "linear", "normalized": true, "size": "45x29"})");
    EXPECT_EQ(fires(Rule::fetch_missing_half_texel).count, 45U * 29);
    load_body("surf2Dwrite(tex2D<float>(tex, 2 * x + 1, 2 * y + 1), out, x * 4, y);",
              R"({"format": "r32f", "filter": "linear", "output_size": "16x8"})");
    fires(Rule::fetch_missing_half_texel, Severity::note);
    load_body("surf2Dwrite(tex2D<float>(tex, x, y), out, x * 4, y);", floats);
    EXPECT_EQ(after_step(), "");
    load_body("surf2Dwrite(tex2D<float>(tex, x * 0.5f, y + 0.5f), out, x * 4, y);", linear);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, FetchCoordinateScale) {
    const std::string_view unit =
        "surf2Dwrite(tex2D<float>(tex, (x + 0.5f) / w, (y + 0.5f) / h), out, x * 4, y);";
    load_body(unit, floats);
    const Finding finding = fires(Rule::fetch_coordinate_scale);
    Settings fixed = pipeline->settings();
    apply_settings_json(fixed, finding.fix.value().settings_json);
    load(fixed);
    EXPECT_EQ(after_step(), "");
    const std::string_view wrapping =
        R"({"format": "r32f", "normalized": true, "address": "wrap"})";
    load_body("surf2Dwrite(tex2D<float>(tex, x + 0.5f, y + 0.5f), out, x * 4, y);", wrapping);
    fires(Rule::fetch_coordinate_scale);
    load_body(
        "surf2Dwrite(tex2D<float>(tex, 12 * (x + 0.5f) / w, 12 * (y + 0.5f) / h), out, x * 4, y);",
        wrapping);
    EXPECT_EQ(after_step(), "");
    load_body("surf2Dwrite(tex2D<float>(tex, 0.5f, 1.5f), out, x * 4, y);", floats);
    EXPECT_EQ(after_step(), "");
}

TEST_P(Checks, NonFiniteValue) {
    load_body("surf2Dwrite(make_ushort2(0, x == 9 && y == 2 ? 0x7c00 : 0x7bff), out, x * 4, y);",
              R"({"format": "rg16f"})");
    const Finding finding = fires(Rule::non_finite_value);
    EXPECT_EQ(finding.count, 1U);
    EXPECT_EQ(finding.texel, (Point{9, 2}));
    load_body("surf2Dwrite(2 * tex2D<float>(tex, x + 1.5f, y + 0.5f), out, x * 4, y);", floats);
    EXPECT_EQ(after_step(), "");
    Image input(pipeline->plan().input);
    input.set_value({4, 4}, 0, NAN);
    pipeline->texture(input_key).upload(input);
    EXPECT_EQ(fires(Rule::non_finite_value, Severity::note).texel, (Point{3, 4}));
}

TEST_P(Checks, SamplersThatAreIgnoredOrRefused) {
    const auto rules_for = [&](std::string_view json) {
        pipeline->configure(settings(json));
        std::vector<Rule> rules;
        for (const Finding& finding : verdicts()) rules.push_back(finding.rule);
        return rules;
    };
    EXPECT_EQ(rules_for(R"({"address": "clamp,mirror"})"), std::vector{Rule::address_mode_ignored});
    EXPECT_TRUE(rules_for(R"({"address": "wrap", "normalized": true})").empty());
    EXPECT_TRUE(rules_for(R"({"address": "wrap", "allow": ["address-mode-ignored"]})").empty());
    EXPECT_EQ(rules_for(R"({"format": "r32ui", "filter": "linear"})"),
              std::vector{Rule::sampler_invalid});
    EXPECT_EQ(rules_for(R"({"format": "r16f", "read_mode": "normalized"})"),
              std::vector{Rule::sampler_invalid});
    EXPECT_TRUE(
        rules_for(R"({"format": "r8ui", "filter": "linear", "read_mode": "normalized"})").empty());
}

TEST_P(Checks, AssertionFailed) {
    load_body("assert(x + y < 46);\nassert(x >= 0); surf2Dwrite(1.0f, out, x * 4, y);", floats);
    EXPECT_EQ(fires(Rule::assertion_failed).first_thread, (ThreadPlace{{1, 0}, {15, 15}}));
    EXPECT_EQ(verdicts().size(), 1U);
}

TEST_P(Checks, AnImplicitCastOutOfRangeSaturates) {
    load_body(
        "unsigned v = x - 3.0f; unsigned char c = 300.0f + x; surf2Dwrite(v + (c & 0), out, x * 4, "
        "y);",
        R"({"format": "r32ui"})");
    EXPECT_EQ(after_step(), "");
    EXPECT_EQ(output_as<unsigned>()[0], 0U);
}

TEST_P(Checks, HistoryNamesTheWriterAndWhatItRead) {
    load_body(
        "float v = tex2D<float>(tex, x + 0.75f, y + 0.5f);\nsurf2Dwrite(v, out, (w - 1 - x) * 4, "
        "y);",
        R"({"format": "r32f", "filter": "linear", "input": "gradient"})");
    pipeline->step(1);
    const Image before = output();
    const TexelHistory history = pipeline->history(output_key, {2, 9}).value();
    ASSERT_EQ(history.writers.size(), 1U) << history.unavailable;
    EXPECT_EQ(history.writers[0].thread, (ThreadPlace{{1, 0}, {13, 9}}));
    EXPECT_EQ(history.writers[0].where.line, 6);
    ASSERT_EQ(history.accesses.size(), 2U);
    const HistoryAccess& fetched = history.accesses[0];
    EXPECT_EQ(fetched.at.x, 29.75F);
    EXPECT_EQ(fetched.taps.at(0).weight, 192);
    EXPECT_EQ(fetched.taps.at(1).texel, (TexelPlace{30, 9}));
    EXPECT_NEAR(bits_as<float>(fetched.value.word[0]), 29.25 / 31, 1e-6);
    EXPECT_EQ(history.accesses[1].value.word[0], fetched.value.word[0]);
    EXPECT_TRUE(output() == before);
}

}  // namespace
}  // namespace texscope::test
