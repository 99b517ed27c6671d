#include "device/generated/random_flow.h"

#include <array>
#include <random>

#include <fmt/format.h>

#include "support/ptx_runner.h"

namespace texscope::test {
namespace {

/// The first half start the same in all threads of a block, and mostly stay so.
constexpr int flow_registers = 8;
constexpr int flow_predicates = 4;
constexpr int local_words = 4;
constexpr int flow_functions = 3;  // the first is the kernel
/// Each loop and each call uses one up, so that all threads end.
constexpr u32 kernel_fuel = 12;

enum class Operation {
    add,
    multiply,
    mix,
    constant,
    test,
    choose,
    keep,
    recall,
    skip,
    repeat,
    call,
    call_any,
    leave,
    end,
    wait
};

struct FlowStep {
    Operation operation;
    int target, first, second, predicate;
    bool is_guarded;
    u32 number;  // a constant, a step or a function
};

using FlowFunction = std::vector<FlowStep>;

FlowFunction random_function(std::mt19937& random, int steps) {
    using enum Operation;
    constexpr Operation choices[] = {add,  add,  multiply, mix,    mix,   constant,
                                     test, test, test,     choose, keep,  recall,
                                     skip, skip, skip,     repeat, repeat};
    constexpr Operation rare[] = {call, call, call_any, leave, end, wait, wait};
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    FlowFunction function;
    for (int at = 0; at < steps; ++at) {
        const Operation operation =
            below(steps) < 4 ? rare[below(std::size(rare))] : choices[below(std::size(choices))];
        const int share = below(12) == 0 ? 0 : 1;
        const int half = below(2);
        const auto pick = [&](int count) {
            return share == 0 ? below(count) : half * count / 2 + below(count / 2);
        };
        FlowStep step{operation,
                      pick(flow_registers),
                      pick(flow_registers),
                      pick(flow_registers),
                      pick(flow_predicates),
                      below(6) == 0,
                      static_cast<u32>(random())};
        if (operation == skip) step.number = std::min(at + 1 + below(8), steps);
        if (operation == repeat) step.number = std::max(at - below(12), 0);
        if (operation == call) step.number = 1 + below(flow_functions - 1);
        step.is_guarded = step.is_guarded || operation == leave || operation == end ||
                          operation == repeat || (operation == skip && below(4) != 0);
        function.push_back(step);
    }
    return function;
}

std::string call_ptx(const FlowStep& step, std::string_view callee, std::string_view prototype) {
    return fmt::format(
        "setp.eq.u32 %is, %fuel, 0;\n@%is bra skipped;\nsub.u32 %fuel, %fuel, 1;\nshr.u32 %t, "
        "%fuel, 2;\n"
        ".param .align 4 .b8 a[12];\n.param .b32 r;\nst.param.b32 [a], %r{};\nst.param.b32 [a+4], "
        "%r{};\nst.param.b32 [a+8], %t;\n"
        "call (r), {}, (a){};\nld.param.b32 %r{}, [r];\n",
        step.first, step.second, callee, prototype, step.target);
}

std::string step_ptx(const FlowStep& step, bool waits) {
    const auto with = [&](std::string_view format) {
        return fmt::format(fmt::runtime(format), step.target, step.first, step.second,
                           step.predicate, step.number);
    };
    switch (step.operation) {
        case Operation::add: return with("add.u32 %r{0}, %r{1}, %r{2};\n");
        case Operation::multiply: return with("mad.lo.u32 %r{0}, %r{1}, {4}, %r{2};\n");
        case Operation::mix: return with("shr.u32 %t, %r{1}, 7;\nxor.b32 %r{0}, %t, %r{2};\n");
        case Operation::constant: return with("mov.u32 %r{0}, {4};\n");
        case Operation::test: return with("setp.lt.u32 %p{3}, %r{1}, %r{2};\n");
        case Operation::choose: return with("selp.b32 %r{0}, %r{1}, %r{2}, %p{3};\n");
        case Operation::keep:
        case Operation::recall:
            return with(
                       "and.b32 %t, %r{1}, 3;\nmov.u64 %w, words;\nmad.wide.u32 %w, %t, 4, %w;\n") +
                   (step.operation == Operation::keep ? with("st.local.u32 [%w], %r{2};\n")
                                                      : with("ld.local.u32 %r{0}, [%w];\n"));
        case Operation::skip: return with("bra step{4};\n");
        case Operation::repeat:
            return with(
                "setp.eq.u32 %is, %fuel, 0;\n@%is bra skipped;\nsub.u32 %fuel, %fuel, 1;\nbra "
                "step{4};\n");
        case Operation::call: return call_ptx(step, fmt::format("f{}", step.number), "");
        case Operation::call_any:
            return with(
                       "and.b32 %t, %r{1}, 1;\nsetp.eq.u32 %is, %t, 0;\nmov.u64 %w, f2;\n@%is "
                       "mov.u64 %w, f1;\n"
                       "shape: .callprototype (.param .b32 _) _ (.param .align 4 .b8 _[12]);\n") +
                   call_ptx(step, "%w", ", shape");
        case Operation::leave: return "bra done;\n";
        case Operation::end: return "exit;\n";
        case Operation::wait: return waits ? "barrier.sync 0;\n" : "";
    }
    return {};
}

/// %r0 and %r4 are set already, and so is %fuel. The result is in %r0.
std::string body_ptx(const FlowFunction& function, bool waits) {
    std::string text;
    for (int i = 0; i < flow_registers; ++i) {
        if (i % 4 != 0)
            text += fmt::format("mad.lo.u32 %r{}, %r{}, 2654435761, {};\n", i, i - 1, i);
    }
    for (int i = 0; i < flow_predicates; ++i)
        text += fmt::format("setp.lt.s32 %p{}, %r{}, 0;\n", i, 2 * i + 1);
    for (int i = 0; i < local_words; ++i)
        text += fmt::format("st.local.u32 [words+{}], {};\n", 4 * i, i);
    for (std::size_t at = 0; at < function.size(); ++at) {
        const FlowStep& step = function[at];
        text +=
            fmt::format("step{}:\n{{\n{}{}skipped:\n}}\n", at,
                        step.is_guarded ? fmt::format("@!%p{} bra skipped;\n", step.predicate) : "",
                        step_ptx(step, waits));
    }
    text += fmt::format("step{}:\ndone:\n", function.size());
    // Half of the registers are not needed at the end, so that their places are used again.
    for (int i = 2; i < flow_registers; i += 2)
        text += fmt::format("mad.lo.u32 %r0, %r0, 31, %r{};\n", i);
    return text;
}

std::string flow_ptx(const std::vector<FlowFunction>& functions, bool waits) {
    const std::string registers =
        ".reg .b32 %r<8>, %t, %fuel;\n.reg .b64 %w;\n.reg .pred %p<4>, %is;\n.local .align 4 .b8 "
        "words[16];\n";
    const auto head = [](int index) {
        return fmt::format(".func (.param .b32 result) f{}(.param .align 4 .b8 given[12])", index);
    };
    std::string text = head(1) + ";\n" + head(2) + ";\n";
    for (int i = 1; i < flow_functions; ++i)
        text += head(i) + " {\n" + registers +
                "ld.param.b32 %r0, [given];\nld.param.b32 %r4, [given+4];\nld.param.b32 %fuel, "
                "[given+8];\n" +
                body_ptx(functions[i], waits) + "st.param.b32 [result], %r0;\nret;\n}\n";
    return ptx_kernel_start(text) + registers +
           fmt::format(
               "mov.u32 %r0, %ctaid.x;\nmov.u32 %r4, %tid.x;\nmad.lo.u32 %r4, %r0, {}, %r4;\n"
               "mad.wide.u32 %out, %r4, 8, %out;\nmov.u32 %fuel, {};\n",
               random_flow_shape.block.x, kernel_fuel) +
           body_ptx(functions[0], waits) + "st.b32 [%out], %r0;\nret;\n}\n";
}

/// Nothing if the thread ends.
std::optional<u32> run_alone(const std::vector<FlowFunction>& functions, u32 index, u32 first,
                             u32 second, u32 fuel) {
    std::array<u32, flow_registers> r{first, 0, 0, 0, second};
    std::array<bool, flow_predicates> p{};
    std::array<u32, local_words> words{0, 1, 2, 3};
    for (u32 i = 0; i < flow_registers; ++i) r[i] = i % 4 != 0 ? r[i - 1] * 2654435761U + i : r[i];
    for (int i = 0; i < flow_predicates; ++i) p[i] = static_cast<i32>(r[2 * i + 1]) < 0;
    const FlowFunction& function = functions[index];
    for (std::size_t at = 0; at < function.size();) {
        const FlowStep& step = function[at++];
        if (step.is_guarded && !p[step.predicate]) continue;
        const u32 a = r[step.first];
        const u32 b = r[step.second];
        switch (step.operation) {
            case Operation::add: r[step.target] = a + b; break;
            case Operation::multiply: r[step.target] = a * step.number + b; break;
            case Operation::mix: r[step.target] = a >> 7 ^ b; break;
            case Operation::constant: r[step.target] = step.number; break;
            case Operation::test: p[step.predicate] = a < b; break;
            case Operation::choose: r[step.target] = p[step.predicate] ? a : b; break;
            case Operation::keep: words[a & 3] = b; break;
            case Operation::recall: r[step.target] = words[a & 3]; break;
            case Operation::skip: at = step.number; break;
            case Operation::leave: at = function.size(); break;
            case Operation::end: return std::nullopt;
            case Operation::wait: break;
            default:
                if (fuel == 0) break;
                --fuel;
                if (step.operation == Operation::repeat) {
                    at = step.number;
                } else if (const auto result = run_alone(
                               functions,
                               step.operation == Operation::call ? step.number : 1 + (a & 1), a, b,
                               fuel >> 2)) {
                    r[step.target] = *result;
                } else {
                    return std::nullopt;
                }
        }
    }
    for (int i = 2; i < flow_registers; i += 2) r[0] = r[0] * 31 + r[i];
    return r[0];
}

}  // namespace

RandomFlow random_flow(unsigned seed, int steps) {
    std::mt19937 random(seed);
    std::vector<FlowFunction> functions;
    for (int i = 0; i < flow_functions; ++i)
        functions.push_back(random_function(random, i == 0 ? steps : 14));
    // Threads that wait at different barriers are split apart.
    RandomFlow flow{flow_ptx(functions, seed % 2 == 0)};
    for (u32 thread = 0; thread < random_flow_shape.grid.x * random_flow_shape.block.x; ++thread)
        flow.expected.push_back(
            run_alone(functions, 0, thread / random_flow_shape.block.x, thread, kernel_fuel)
                .value_or(0));
    return flow;
}

}  // namespace texscope::test
