// Single instructions: against values worked out from the PTX manual, against this processor's own
// arithmetic, and against a GPU.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <fstream>
#include <utility>

#include "compile/backend/toolchain.h"
#include "core/digest.h"
#include "device/devices.h"
#include "device/generated/instruction_forms.h"
#include "device/generated/random_flow.h"
#include "support/on_every_device.h"
#include "support/ptx_runner.h"

namespace texscope::test {
namespace {

constexpr int trials = 1024;

class Instructions : public OnEveryDevice {
  protected:
    Device& device() {
        pipeline->configure(settings());
        return pipeline->device();
    }
};
INSTANTIATE_TEST_SUITE_P(, Instructions, testing::Values(Transport::host, Transport::staged),
                         device_label);

std::string trial_text(const std::vector<std::string>& forms, const std::vector<u64>& operands,
                       std::size_t index) {
    std::string text = forms[index / trials] + " of";
    for (int i = 0; i < std::ranges::count(forms[index / trials], '$'); ++i)
        text += fmt::format(
            " {:#x}",
            operands[(index / trials * most_form_operands + i) * trials + index % trials]);
    return text;
}

/// Reports the first trial of each form in which the two differ.
void expect_same_results(const std::vector<std::string>& forms, const std::vector<u64>& operands,
                         const std::vector<u64>& got, const std::vector<u64>& wanted) {
    for (std::size_t index = 0; index < got.size(); ++index) {
        if (got[index] == wanted[index]) continue;
        ADD_FAILURE() << fmt::format("{} is {:#x}, not {:#x}", trial_text(forms, operands, index),
                                     got[index], wanted[index]);
        index += trials - 1 - index % trials;
    }
}

TEST_P(Instructions, GiveWhatTheManualSays) {
    struct Known {
        std::string form;
        std::array<u64, most_form_operands> operands;
        u64 result;
    };
    const Known known[] = {
        {"shl.b32 =r,$r,$r", {1, 32}, 0},
        {"shr.s32 =r,$r,$r", {0x80000000, 200}, 0xffffffff},
        {"shr.u16 =h,$h,$r", {0x8000, 0x10001}, 0},
        {"shf.l.clamp.b32 =r,$r,$r,$r", {0x11223344, 0x55667788, 40}, 0x11223344},
        {"shf.r.wrap.b32 =r,$r,$r,$r", {0x11223344, 0x55667788, 40}, 0x88112233},
        {"add.sat.s32 =r,$r,$r", {0x7fffffff, 5}, 0x7fffffff},
        {"mul.hi.s64 =l,$l,$l", {~u64{0} << 62, 12}, ~u64{2}},
        {"mul.hi.u64 =l,$l,$l", {~u64{0}, ~u64{0}}, ~u64{1}},
        {"mul24.hi.s32 =r,$r,$r", {0x77800000, 0x10}, 0xfffff800},
        {"div.s32 =r,$r,$r", {0xfffffff9, 2}, 0xfffffffd},
        {"rem.s32 =r,$r,$r", {0xfffffff9, 2}, 0xffffffff},
        {"div.u32 =r,$r,$r", {0xfffffffe, 0xffffffff}, 0},
        {"rem.u64 =l,$l,$l", {~u64{0}, 10}, 5},
        {"sub.cc.u32 %t,$r,$r; subc.u32 =r,$r,$r", {1, 2, 10, 3}, 6},
        {"add.cc.u32 %t,$r,$r; addc.u32 =r,$r,$r", {0xffffffff, 1, 10, 3}, 14},
        {"bfe.s32 =r,$r,$r,$r", {0x00000f00, 8, 4}, 0xffffffff},
        {"bfe.s32 =r,$r,$r,$r", {0x80000000, 30, 8}, 0xfffffffe},
        {"bfe.u32 =r,$r,$r,$r", {0xabcd1234, 0x110, 0x108}, 0xcd},
        {"bfi.b32 =r,$r,$r,$r,$r", {0xfff, 0x12345678, 28, 12}, 0xf2345678},
        {"bfind.s32 =r,$r", {0xffffffff}, 0xffffffff},
        {"bfind.shiftamt.u64 =r,$l", {0x100}, 55},
        {"fns.b32 =r,$r,$r,$r", {0xaaaaaaaa, 3, 1}, 3},
        {"fns.b32 =r,$r,$r,$r", {0xaaaaaaaa, 2, 0xffffffff}, 1},
        {"prmt.b32 =r,$r,$r,$r", {0x83828100, 0x07060504, 0xc941}, 0x00ff0481},
        {"prmt.b32.b4e =r,$r,$r,$r", {0x03020100, 0x07060504, 1}, 0x06070001},
        {"lop3.b32 =r,$r,$r,$r,0x1a", {0xf0, 0xcc, 0xaa}, 0x1a},
        {"dp2a.hi.s32.u32 =r,$r,$r,$r", {0xffff0002, 0x0503ffff, 100}, 101},
        {"vabsdiff4.u32.u32.u32.add =r,$r,$r,$r", {0x01ff0005, 0x02000103, 1000}, 1259},
        {"setp.ne.f32 =p,$f,$f", {0x7fc00000, 0}, 0},
        {"setp.lt.ftz.f32 =p,$f,$f", {0, 1}, 0},
        {"set.lt.f16x2.f16x2 =r,$y,$y", {0x00004000, 0x3c003c00}, 0x3c000000},
        {"min.f32 =r,$f,$f", {0, 0x80000000}, 0x80000000},
        {"max.f32 =r,$f,$f", {0xffc00001, 0xbf800000}, 0xbf800000},
        {"max.NaN.f32 =r,$f,$f", {0x3f800000, 0xffc00001}, 0x7fffffff},
        {"add.rn.f32 =r,$f,$f", {0x7f800000, 0xff800000}, 0x7fffffff},
        {"mul.rn.ftz.f32 =r,$f,$f", {0x80800000, 0x3f000000}, 0x80000000},
        {"add.rn.sat.f32 =r,$f,$f", {0x7fc00000, 0}, 0},
        // Without a rounding mode the two are fused, and the product's low bits survive.
        {"mul.f32 %t,$f,$f; sub.f32 =r,%t,$f", {0x3f800001, 0x3f800001, 0x3f800002}, 0x28800000},
        {"mul.rn.f32 %t,$f,$f; sub.f32 =r,%t,$f", {0x3f800001, 0x3f800001, 0x3f800002}, 0},
        {"fma.rn.bf16 =h,$x,$x,$x", {0x3f88, 0x3f88, 0x0080}, 0x3f91},
        {"add.rn.f16x2 =r,$y,$y", {0x68006800, 0x42003c00}, 0x68026800},
        {"cvt.rzi.u8.f32 =r,$f", {0x43960000}, 255},
        {"cvt.rni.s16.f32 =r,$f", {0xc7800000}, 0xffff8000},
        {"cvt.rzi.s32.f32 =r,$f", {0x7fc00000}, 0},
        {"cvt.rzi.u64.f32 =l,$f", {0x7fc00000}, u64{1} << 63},
        {"cvt.rzi.u32.f32 =r,$f", {0x4f7fffff}, 0xffffff00},
        {"cvt.s32.s8 =r,$r", {0x1280}, 0xffffff80},
        {"cvt.sat.u8.s64 =r,$l", {~u64{0}}, 0},
        {"cvt.pack.sat.u8.s32.b32 =r,$r,$r,$r", {300, 0xffffffff, 0x1234}, 0x1234ff00},
        {"cvt.rp.f32.u64 =r,$l", {(u64{1} << 60) + 1}, 0x5d800001},
        {"cvt.rz.f16.f32 =h,$f", {0x7f000000}, 0x7bff},
        {"cvt.rm.f16.f32 =h,$f", {0x80000001}, 0x8001},
        {"cvt.rn.bf16.f32 =h,$f", {0x3f818000}, 0x3f82},
        {"cvt.rn.f16x2.f32 =r,$f,$f", {0x3f800000, 0x40000000}, 0x3c004000},
        {"cvt.rna.tf32.f32 =r,$f", {0x3f801000}, 0x3f802000},
        {"cvt.rn.satfinite.e4m3x2.f32 =h,$f,$f", {0x47000000, 0xbf800000}, 0x7eb8},
        {"cvt.rn.f16x2.e4m3x2 =r,$h", {0x7e01}, 0x5f001800},
    };
    std::vector<std::string> forms;
    std::vector<u64> operands;
    for (const Known& one : known) {
        forms.push_back(one.form);
        operands.insert(operands.end(), one.operands.begin(), one.operands.end());
    }
    for (const bool is_uniform : {false, true}) {
        const std::vector<u64> results = run_forms(device(), forms, operands, is_uniform);
        for (std::size_t i = 0; i < forms.size(); ++i)
            EXPECT_EQ(fmt::format("{:#x}", results[i]), fmt::format("{:#x}", known[i].result))
                << forms[i];
    }
}

TEST_P(Instructions, RoundFloatsAsTheProcessorDoesInThatMode) {
    // Through volatile, so that each is computed at run time, in the mode.
    using Single = const volatile float&;
    const std::pair<std::string_view, float (*)(Single, Single, Single, u64)> operations[] = {
        {"add.{}.f32 =r,$f,$f", [](Single a, Single b, Single, u64) { return a + b; }},
        {"sub.{}.f32 =r,$f,$f", [](Single a, Single b, Single, u64) { return a - b; }},
        {"mul.{}.f32 =r,$f,$f", [](Single a, Single b, Single, u64) { return a * b; }},
        {"div.{}.f32 =r,$f,$f", [](Single a, Single b, Single, u64) { return a / b; }},
        {"fma.{}.f32 =r,$f,$f,$f",
         [](Single a, Single b, Single c, u64) { return std::fma(a, b, c); }},
        {"sqrt.{}.f32 =r,$f", [](Single a, Single, Single, u64) { return std::sqrt(a); }},
        {"cvt.{}.f32.s64 =r,$l",
         [](Single, Single, Single, u64 a) { return static_cast<float>(static_cast<i64>(a)); }},
        {"cvt.{}.f32.s32 =r,$r",
         [](Single, Single, Single, u64 a) { return static_cast<float>(static_cast<i32>(a)); }},
        {"cvt.{}.f32.f64 =r,$d",
         [](Single, Single, Single, u64 a) { return static_cast<float>(bits_as<double>(a)); }}};
    std::vector<std::string> forms;
    std::vector<u64> operands;
    std::vector<u64> wanted;
    for (const auto& [name, mode] : {std::pair{"rn", FE_TONEAREST},
                                     {"rz", FE_TOWARDZERO},
                                     {"rm", FE_DOWNWARD},
                                     {"rp", FE_UPWARD}}) {
        for (const auto& [form, operation] : operations) {
            const std::vector<u64> own =
                operands_for({forms.emplace_back(fmt::format(fmt::runtime(form), name))}, trials);
            operands.insert(operands.end(), own.begin(), own.end());
            std::fesetround(mode);
            for (int i = 0; i < trials; ++i) {
                const auto single = [&](int operand) {
                    return bits_as<float>(static_cast<u32>(own[operand * trials + i]));
                };
                const volatile float values[] = {single(0), single(1), single(2)};
                const volatile float result = operation(values[0], values[1], values[2], own[i]);
                wanted.push_back(std::isnan(result) && !form.starts_with("cvt")
                                     ? 0x7fffffff
                                     : bits_as<u32>(float{result}));
            }
            std::fesetround(FE_TONEAREST);
        }
    }
    expect_same_results(forms, operands, run_forms(device(), forms, operands, false), wanted);
}

TEST_P(Instructions, EveryHalfSurvivesWideningAndItsNeighboursRoundToIt) {
    const std::vector<std::string> forms{"cvt.f32.f16 =r,$x", "cvt.rn.f16.f32 =h,$f",
                                         "cvt.f64.f32 %w,$f; cvt.rn.f16.f64 =h,%w"};
    constexpr u32 count = 1 << 16;
    std::vector<u64> operands(forms.size() * most_form_operands * count);
    const auto near = [](u32 half) {
        return bits_as<u32>(half_to_float(static_cast<u16>(half))) + half % 7 * 0x800 + half % 3 -
               1;
    };
    for (u32 half = 0; half < count; ++half) {
        operands[half] = half;
        operands[most_form_operands * count + half] =
            operands[2 * most_form_operands * count + half] = near(half);
    }
    const std::vector<u64> results = run_forms(device(), forms, operands, false);
    for (u32 half = 0; half < count; ++half) {
        const float wide = half_to_float(static_cast<u16>(half));
        ASSERT_EQ(results[half], std::isnan(wide) ? 0x7fffffff : bits_as<u32>(wide)) << half;
        ASSERT_EQ(results[count + half], float_to_half(bits_as<float>(near(half)))) << half;
        if (std::isnan(bits_as<float>(near(half)))) continue;
        ASSERT_EQ(results[2 * count + half], results[count + half]) << half;
    }
}

TEST_P(Instructions, PowersOfTwoAreWithinTwoUnitsOfTheLastPlace) {
    std::vector<u64> operands(std::size_t{most_form_operands} << 16);
    const auto argument = [](int i) { return static_cast<float>(i - 38000) / 217; };
    for (int i = 0; i < 1 << 16; ++i) operands[i] = bits_as<u32>(argument(i));
    const std::vector<u64> results = run_forms(device(), {"ex2.approx.f32 =r,$f"}, operands, false);
    for (int i = 0; i < 1 << 16; ++i)
        ASSERT_LE(std::abs(static_cast<i64>(results[i]) -
                           bits_as<u32>(static_cast<float>(std::exp2(double{argument(i)})))),
                  on_cpu() ? 1 : 2)
            << argument(i);
}

TEST_P(Instructions, ThreadsThatJumpAndCallAtRandomGetWhatEachWouldAlone) {
    const char* const wanted_seeds = std::getenv("TEXSCOPE_FLOW_SEEDS");
    const int seeds = wanted_seeds != nullptr ? std::atoi(wanted_seeds) : 40;
    for (int seed = 0; seed < seeds; ++seed) {
        const RandomFlow flow = random_flow(seed, seed % 10 == 0 ? 400 : 10 + seed % 50);
        ASSERT_EQ(run_ptx(device(), flow.ptx, random_flow_shape, {}, flow.expected.size()),
                  flow.expected)
            << "seed " << seed;
    }
}

TEST(InstructionsOnTheCpu, GiveTheSameBitsForOneThreadAsForAWarp) {
    Log log;
    const std::unique_ptr<Device> cpu = open_device("cpu", Transport::automatic, nullptr, log);
    const std::vector<std::string>& forms = all_instruction_forms();
    const std::vector<u64> operands = operands_for(forms, trials);
    expect_same_results(forms, operands, run_forms(*cpu, forms, operands, true),
                        run_forms(*cpu, forms, operands, false));
}

TEST(InstructionsWithToolkit, TheGeneratedKernelsAreValidPtx) {
    if (!find_nvcc()) GTEST_SKIP() << "there is no CUDA Toolkit";
    for (const std::string& ptx :
         {forms_ptx(all_instruction_forms(), trials, false), random_flow(0, 400).ptx}) {
        const CompilerOutput output = assemble_ptx(ptx::write_module(ptx::read_module(ptx)), {90});
        if (contains(output.messages, "Unsupported .version"))
            GTEST_SKIP() << "some need CUDA 12.1";
        EXPECT_FALSE(output.binary.empty()) << output.messages;
    }
}

/// PTX bounds the error of these by a fixed amount, as their results come as near 0 as one likes.
bool has_absolute_error(std::string_view form) {
    return form.starts_with("sin") || form.starts_with("cos") || form.starts_with("lg2");
}

/// In units of the last place; for those, of 1 at least. Nothing unless both are finite.
std::optional<u64> distance(std::string_view form, u64 a, u64 b) {
    // The quick forms for doubles fill only the upper word.
    const bool is_rough = contains(form, "approx.ftz.f64");
    const int bits = contains(form, "=l") ? 64 : (contains(form, "=r") ? 32 : 16);
    const int fraction = bits == 64 ? 52 : (bits == 32 ? 23 : (contains(form, "bf16") ? 7 : 10));
    const u64 sign = u64{1} << (bits - 1);
    const auto rank = [&](u64 word) {
        return (word & sign) != 0 ? sign - (word ^ sign) : sign + word;
    };
    if (std::max(a & ~sign, b & ~sign) >> fraction == (sign - 1) >> fraction) return std::nullopt;
    const auto real = [](u64 word) { return double{bits_as<float>(static_cast<u32>(word))}; };
    if (has_absolute_error(form) && std::abs(real(a)) < 1)
        return static_cast<u64>(std::ceil(std::abs(real(a) - real(b)) * 0x1p23));
    return (std::max(rank(a), rank(b)) - std::min(rank(a), rank(b))) >> (is_rough ? 32 : 0);
}

/// As docs/kernels.md states it.
u64 most_distance(std::string_view form) {
    if (form.starts_with("tanh.approx.f32")) return 128;
    return has_absolute_error(form) ? 8 : 2;
}

std::string digest_of_form(const std::vector<u64>& results, std::size_t form) {
    return sha256({reinterpret_cast<const char*>(&results[form * trials]), trials * sizeof(u64)})
        .substr(0, 16);
}

const std::filesystem::path recording =
    std::filesystem::path(__FILE__).parent_path() / "../../hardware/instructions.tsv";

/// On a GPU this compares the two devices trial by trial, and with TEXSCOPE_RECORD=FILE writes what
/// the CPU is then held to without one.
TEST_P(Instructions, AgreeWithAGpu) {
    const std::vector<std::string>& forms = all_instruction_forms();
    std::ifstream recorded(recording);

    const std::vector<u64> operands = operands_for(forms, trials);
    std::vector<u64> results = run_forms(device(), forms, operands, false);
    if (on_cpu()) {
        std::map<std::string, std::string> digests;
        for (std::string form, digest;
             std::getline(recorded, form, '\t') && std::getline(recorded, digest);)
            digests[form] = digest;
        for (std::size_t i = 0; i < forms.size(); ++i)
            EXPECT_TRUE(is_approximate(forms[i]) || digest_of_form(results, i) == digests[forms[i]])
                << forms[i];
        return;
    }
    const std::vector<u64> of_cpu =
        run_forms(*open_device("cpu", Transport::automatic, nullptr, log), forms, operands, false);
    std::string table;
    for (std::size_t i = 0; i < forms.size(); ++i) {
        if (!is_approximate(forms[i])) {
            table += fmt::format("{}\t{}\n", forms[i], digest_of_form(results, i));
            continue;
        }
        std::vector<u64> distances;
        for (std::size_t at = i * trials; at < (i + 1) * trials; ++at) {
            if (const auto apart =
                    distance(forms[i], of_cpu[at], std::exchange(results[at], of_cpu[at])))
                distances.push_back(*apart);
        }
        std::ranges::sort(distances);
        fmt::print("{}: {} units of the last place apart at the median, {} at most\n", forms[i],
                   distances.at(distances.size() / 2), distances.back());
        EXPECT_LE(distances.back(), most_distance(forms[i])) << forms[i];
    }
    if (const char* const path = std::getenv("TEXSCOPE_RECORD"))
        write_file_atomically(path, {table});
    expect_same_results(forms, operands, of_cpu, results);
}

}  // namespace
}  // namespace texscope::test
