// Rules about calls that fail and kernels that fault.
#include <fmt/format.h>

#include <set>

#include "check/setup_rules.h"
#include "core/cuda_result.h"
#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

/// Whether the call's error result is a normal answer rather than a failure.
bool is_question(const Call& call) {
    return call.result == cuda_result::not_ready || call.result == cuda_result::shutting_down ||
           call.result == cuda_result::peer_already_enabled || call.operation == Operation::query;
}

std::string failure_text(const Capture& capture, CallIndex index) {
    const Call& call = capture.calls[index];
    const std::string what =
        call.launches_kernel() ? "the launch of " + call_title(capture, index) : call.name;
    const std::string& log = call.details().driver_log;
    return fmt::format("{} failed with {} ({}){}", what, call.result, call.details().error,
                       log.empty() ? "" : ": " + log);
}

std::string hint_for(const Checker& checker, const Call& call) {
    const std::optional<RecordedResource>& refused = call.details().refused;
    if (call.result == cuda_result::invalid_channels)
        return "an array has 1, 2 or 4 channels of equal size; pad three to four";
    if (call.result == cuda_result::out_of_memory)
        return "allocate less, or free what is no longer needed";
    if (call.result == cuda_result::out_of_resources)
        return "the block needs more registers or shared memory than there are; make it smaller";
    if (const auto refusal =
            call.launches_kernel() ? check_launch_shape(call.launch->shape) : std::nullopt)
        return refusal->message + "; " + refusal->hint;
    if (call.kind == CallKind::launch)
        return "a block has at most 1,024 threads, no side of the grid or block may be 0, and more "
               "than 48 KiB of shared memory must be asked for";
    if (call.copy && call.copy->to.resource &&
        (call.operation == Operation::copy_with_array ||
         call.operation == Operation::copy_across_rows))
        return fmt::format("offsets and widths count bytes, and must stay inside {}",
                           checker.described(*call.copy->to.resource));
    if (call.kind == CallKind::copy)
        return "check the direction and the size; a cudaArray_t is no pointer, and needs "
               "cudaMemcpy2DToArray or cudaMemcpy2DFromArray";
    if (refused && refused->view.memory && refused->view.memory->pitch > 0)
        return fmt::format(
            "the pitch is {}; it and the address must be aligned as cudaMallocPitch "
            "aligns them",
            count_of(refused->view.memory->pitch, "byte"));
    if (refused && refused->kind == ResourceKind::registration) {
        const GlObject& gl = refused->registration.gl;
        if (gl.exists == false)
            return fmt::format("this context has no {}; generate and bind it first",
                               gl_object_name(gl));
        if (gl.exists && gl.size.width == 0)
            return fmt::format("{} has no storage; give it some before it is registered",
                               gl_object_name(gl));
    }
    if (call.operation == Operation::create_array)
        return "check the size against the device's maxTexture and maxSurface limits, and the "
               "flags";
    if (call.result == cuda_result::not_found)
        return "a C++ kernel's name is mangled; declare it extern \"C\" or look up the mangled "
               "name";
    return {};
}

std::optional<Finding> sampler_refusal(const Checker& checker, const Call& call) {
    const std::optional<RecordedResource>& refused = call.details().refused;
    if (!refused || refused->kind != ResourceKind::texture) return std::nullopt;
    if (call.result != cuda_result::invalid_filter &&
        call.result != cuda_result::invalid_normalization)
        return std::nullopt;
    for (const Finding& finding : checker.texture_findings(*refused)) {
        if (finding.rule == Rule::sampler_invalid) return finding;
    }
    return Finding(
        Rule::sampler_invalid, fmt::format("CUDA refuses this sampler ({})", call.details().error),
        "linear filtering needs floats, and only 8 and 16-bit integers can be normalized");
}

Finding missing_image(const Capture& capture, CallIndex index) {
    const std::vector<TracedDevice>& devices =
        capture.processes[capture.calls[index].process].devices;
    const std::string failure = failure_text(capture, index);
    if (capture.checks_kernels && capture.calls[index].result == cuda_result::unsupported_ptx)
        return {Rule::no_kernel_image, "the driver is too old for the program's PTX: " + failure,
                "build with a toolkit that is no newer than the driver; for CuPy, trace with "
                "CUPY_COMPILE_WITH_PTX=0"};
    if (devices.empty())
        return {Rule::no_kernel_image, "the program has no code for this GPU: " + failure,
                "build with -arch=native"};
    return {Rule::no_kernel_image,
            fmt::format("the program has no code that {} (sm_{}) can run: {}", devices[0].name,
                        devices[0].architecture, failure),
            fmt::format("build with -arch=sm_{}, with a toolkit that is no newer than the driver",
                        devices[0].architecture)};
}

Finding crash(std::string what, int code, const std::string& name) {
    std::string hint = "trace it with checks in that kernel, or take the launch into the workbench";
    if (code == cuda_result::misaligned_address)
        hint = "a surface's x counts bytes, and pointers must be aligned to their type; " + hint;
    if (code == cuda_result::illegal_address)
        hint = "a surface access left its array, or a pointer is wild; " + hint;
    return {Rule::kernel_crashed,
            fmt::format("{} with {} ({}), which ends CUDA for the process", what, code, name),
            hint};
}

struct ProcessState {
    bool crashed = false;
    std::optional<CallIndex> last_launch;
    u64 launches_unconfirmed = 0;
    std::set<int> errors_seen;
};

/// Whether the failed call is retried: memory pools free their spare memory and allocate again, and
/// libraries try several names in turn.
bool is_retried(const Capture& capture, CallIndex index) {
    const Call& call = capture.calls[index];
    if (call.result != cuda_result::out_of_memory && call.result != cuda_result::not_found)
        return false;
    const std::size_t end = std::min<std::size_t>(capture.calls.size(), index + 1000);
    for (std::size_t i = index + 1; i < end; ++i) {
        const Call& next = capture.calls[i];
        if (next.name == call.name && next.thread == call.thread && next.place == call.place)
            return next.result == 0;
    }
    return false;
}

/// Whether the call is the runtime's kernel lookup for the next launch, which is recorded
/// separately and fails with the same error.
bool is_part_of_next(const Capture& capture, CallIndex index) {
    const Call& call = capture.calls[index];
    return call.operation == Operation::load_library && index + 1 < capture.calls.size() &&
           capture.calls[index + 1].operation == Operation::launch &&
           capture.calls[index + 1].result == call.result;
}

/// At exit, a library may let go of a context that the program has closed already.
bool is_late_release(const Capture& capture, const Call& call) {
    return call.operation == Operation::release_context &&
           (!call.place || capture.places[*call.place].line.line == 0);
}

void check_failing_call(Checker& checker, CallIndex index, ProcessState& state) {
    const Capture& capture = checker.capture;
    const Call& call = capture.calls[index];
    const bool is_repeat = !state.errors_seen.insert(call.result).second &&
                           call.operation == Operation::read_last_error;
    if (state.crashed || is_repeat || is_part_of_next(capture, index) ||
        is_late_release(capture, call))
        return;
    if (cuda_result::ends_cuda(call.result)) {
        state.crashed = true;
        const CallIndex blamed = state.last_launch.value_or(index);
        return checker.raise(Rule::kernel_crashed, blamed, {}, [&] {
            const std::string others =
                state.launches_unconfirmed > 1
                    ? fmt::format(", or one of the {} before it,",
                                  with_commas(state.launches_unconfirmed - 1))
                    : "";
            return crash(
                fmt::format("{}{} made {} fail", call_title(capture, blamed), others, call.name),
                call.result, call.details().error);
        });
    }
    if (is_question(call) || import_finding(checker, index) ||
        check_interop_failure(checker, index))
        return;
    if (call.result == cuda_result::no_kernel_image || call.result == cuda_result::unsupported_ptx)
        return checker.raise(Rule::no_kernel_image, index, {},
                             [&] { return missing_image(capture, index); });
    if (std::optional<Finding> refusal = sampler_refusal(checker, call))
        return checker.raise(Rule::sampler_invalid, index, call.details().refused->view.target,
                             [&] { return *refusal; });
    if (is_retried(capture, index)) return;
    checker.raise(Rule::cuda_call_failed, index, {}, [&] {
        return Finding(Rule::cuda_call_failed, failure_text(capture, index),
                       hint_for(checker, call));
    });
}

}  // namespace

void check_failures(Checker& checker) {
    const Capture& capture = checker.capture;
    std::vector<ProcessState> states(capture.processes.size());
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const Call& call = capture.calls[index];
        ProcessState& state = states[call.process];
        if (call.result != 0) {
            check_failing_call(checker, index, state);
        } else if (call.details().fault != 0 && !state.crashed) {
            state.crashed = true;
            checker.raise(Rule::kernel_crashed, index, {}, [&] {
                Finding finding = crash(call_title(capture, index) + " faulted",
                                        call.details().fault, call.details().fault_name);
                place_crash(capture, index, finding);
                return finding;
            });
        } else if (call.launch && !call.observed) {
            state.last_launch = index;
            ++state.launches_unconfirmed;
        } else if (call.operation == Operation::synchronize_device) {
            state.launches_unconfirmed = 0;
        }
    }
}

}  // namespace texscope::trace
