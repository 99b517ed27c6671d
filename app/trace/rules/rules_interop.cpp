// Rules about GL registrations, and whether CUDA or GL owns them at each call.
#include <fmt/format.h>

#include "core/cuda_result.h"
#include "trace/capture/describe.h"
#include "trace/capture/gl_formats.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

constexpr std::string_view registering_formats =
    "use R, RG or RGBA in 8, 16, 16F, 32F or an integer kind";

constexpr std::string_view register_again =
    "unregister it before GL changes its storage, and register it again after";

std::optional<ResourceIndex> registration_of(const Capture& capture, const Call& call) {
    for (const ResourceIndex resource : call.resources) {
        if (capture.resources[resource].kind == ResourceKind::registration) return resource;
    }
    return std::nullopt;
}

bool is_on_other_gpu(const GlContextInfo& gl) {
    if (!gl.current) return false;
    if (gl.devices) return std::count(gl.devices->begin(), gl.devices->end(), gl.device) == 0;
    return !gl.vendor.empty() && !contains(gl.vendor, "NVIDIA");
}

Finding wrong_gpu(const Call& call) {
    const GlContextInfo& gl = *call.details().gl;
    const std::string outcome =
        call.result == 0
            ? "so every map crosses between GPUs"
            : fmt::format("so {} fails with {} ({})", call.name, call.result, call.details().error);
    std::string hint =
        "on a laptop with two GPUs, start the program with __NV_PRIME_RENDER_OFFLOAD=1 "
        "__GLX_VENDOR_LIBRARY_NAME=nvidia; texscope doctor tells more";
    if (gl.devices && !gl.devices->empty())
        hint = fmt::format("call cudaSetDevice({}), the device that cudaGLGetDevices names",
                           gl.devices->front());
    Finding finding(Rule::interop_wrong_gpu,
                    fmt::format("GL runs on {}, not on the CUDA device, {}", gl.renderer, outcome),
                    hint);
    // Only a warning if the call succeeded, or was the query that a careful program uses to detect
    // this.
    if (call.result == 0 || call.operation == Operation::gl_devices)
        finding.severity = Severity::warning;
    return finding;
}

Finding wrong_map_state(const Checker& checker, CallIndex index, const std::string& name) {
    const Call& call = checker.capture.calls[index];
    if (call.result == cuda_result::not_mapped) {
        return {Rule::map_state, fmt::format("{} got {}, which is not mapped", call.name, name),
                call.operation == Operation::unmap ? "unmap once for each map"
                                                   : "call cudaGraphicsMapResources first"};
    }
    const std::optional<ResourceIndex> registration = registration_of(checker.capture, call);
    const MappedSpan* span = registration ? checker.span_before(*registration, index) : nullptr;
    return {Rule::map_state,
            fmt::format("{} got {}, which is still mapped{}", call.name, name,
                        span != nullptr ? " since " + checker.call_text(span->map) : ""),
            "call cudaGraphicsUnmapResources first"};
}

Finding wrong_kind(const Call& call, const std::string& name) {
    if (call.operation == Operation::get_mapped_pointer) {
        return {Rule::mapped_as_wrong_kind,
                fmt::format("{} asks for a pointer, but {} is an image, which maps as an array",
                            call.name, name),
                "call cudaGraphicsSubResourceGetMappedArray, and make a texture or surface object "
                "on the array"};
    }
    return {Rule::mapped_as_wrong_kind,
            fmt::format("{} asks for an array, but {} is a buffer, which maps as a pointer",
                        call.name, name),
            "call cudaGraphicsResourceGetMappedPointer"};
}

void check_stale(Checker& checker, CallIndex index, const StaleRegistration& stale) {
    checker.raise(Rule::stale_registration, index, stale.registration, [&] {
        const GlObject& then = checker.capture.resources[stale.registration].registration.gl;
        const std::string change =
            stale.now.exists.value_or(true)
                ? fmt::format("was {} when it was registered and is now {}; CUDA keeps the old one",
                              gl_storage_text(then), gl_storage_text(stale.now))
                : "was deleted while it was registered";
        return Finding(Rule::stale_registration, gl_object_name(then) + " " + change,
                       std::string(register_again));
    });
}

/// GL refuses to reallocate a registered texture, with an error that does not mention the cause.
void check_gl_error(Checker& checker, CallIndex index) {
    const Capture& capture = checker.capture;
    const Call& call = capture.calls[index];
    const std::string function = call.place ? capture.places[*call.place].gl_function : "";
    const bool gives_storage = call.place && capture.places[*call.place].gives_gl_storage;
    if (!function.empty() && !gives_storage) return;
    std::vector<ResourceIndex> images;
    for (ResourceIndex resource = 0; resource < capture.resources.size(); ++resource) {
        const RecordedResource& it = capture.resources[resource];
        if (!it.registration.gl.is_buffer() && it.is_alive_at(index) &&
            capture.calls[it.created].process == call.process)
            images.push_back(resource);
    }
    if (images.empty()) return;
    checker.raise(Rule::stale_registration, index, images[0], [&] {
        Finding finding(
            Rule::stale_registration,
            fmt::format("GL refused {} with GL_INVALID_OPERATION while {} registered; a registered "
                        "texture keeps its old size and format",
                        gives_storage ? function : "a call",
                        images.size() == 1 ? checker.described(images[0]) + " was"
                                           : count_of(images.size(), "texture") + " were"),
            std::string(register_again));
        if (!gives_storage) finding.severity = Severity::warning;
        return finding;
    });
}

/// `how` says what the launch got.
template <class How>
void check_mapped(Checker& checker, CallIndex index, ResourceIndex texels, bool is_certain,
                  const How& how) {
    const std::optional<ResourceIndex> parent = checker.capture.resources[texels].parent;
    const MappedSpan* span = parent ? checker.span_before(*parent, index) : nullptr;
    if (span == nullptr || !span->unmap || *span->unmap > index ||
        checker.capture.calls[index].checked)
        return;
    checker.raise(Rule::use_after_unmap, index, texels, [&] {
        Finding finding(
            Rule::use_after_unmap,
            fmt::format("{} {}, but {} was unmapped at {} and belongs to GL",
                        call_title(checker.capture, index), how(),
                        resource_name(checker.capture, *parent), checker.call_text(*span->unmap)),
            "do all work on it between the map and the unmap");
        if (!is_certain) finding.severity = Severity::warning;
        if (!is_certain)
            finding.hint += "; build with -g, and the kernel's source tells for certain";
        return finding;
    });
}

}  // namespace

bool check_interop_failure(Checker& checker, CallIndex index) {
    const Capture& capture = checker.capture;
    const Call& call = capture.calls[index];
    if (call.kind != CallKind::interop) return false;
    const std::optional<ResourceIndex> registration = registration_of(capture, call);
    const std::string name = registration ? resource_name(capture, *registration) : "a resource";
    const auto raise = [&](const Finding& finding) {
        checker.raise(finding.rule, index, registration, [&] { return finding; });
        return true;
    };
    const bool asks_pointer_of_image =
        registration && call.operation == Operation::get_mapped_pointer &&
        !capture.resources[*registration].registration.gl.is_buffer();
    // Report the wrong kind before the missing map: mapping first would only lead to that error.
    if (call.result == cuda_result::not_array || call.result == cuda_result::not_pointer ||
        (asks_pointer_of_image && call.result == cuda_result::not_mapped))
        return raise(wrong_kind(call, name));
    if (call.result == cuda_result::already_mapped || call.result == cuda_result::not_mapped)
        return raise(wrong_map_state(checker, index, name));

    const CallDetails& details = call.details();
    if (details.gl && !details.gl->current) {
        return raise(
            {Rule::interop_no_context,
             fmt::format("{} failed with {} ({}): no GL context is current on thread {}", call.name,
                         call.result, details.error, call.thread),
             "make the context, or one that shares with it, current on this thread first"});
    }
    if (details.gl && is_on_other_gpu(*details.gl)) return raise(wrong_gpu(call));
    if (!details.refused || call.result != cuda_result::invalid_value)
        return !details.stale.empty();
    const GlObject& gl = details.refused->registration.gl;
    const Registers registers = how_it_registers(gl.format);
    if (gl.is_buffer() || gl.size.width == 0 || registers == Registers::yes) return false;
    return raise({Rule::interop_format,
                  fmt::format("{} is {}, which CUDA does not register", gl_object_name(gl),
                              gl_format_name(gl.format)),
                  std::string(registering_formats)});
}

void check_interop(Checker& checker) {
    const Capture& capture = checker.capture;
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const Call& call = capture.calls[index];
        for (const StaleRegistration& stale : call.details().stale)
            check_stale(checker, index, stale);
        if (call.details().is_gl_invalid_operation) check_gl_error(checker, index);
        if (call.result != 0) continue;
        if (call.details().gl && call.operation == Operation::register_gl &&
            is_on_other_gpu(*call.details().gl))
            checker.raise(Rule::interop_wrong_gpu, index, {}, [&] { return wrong_gpu(call); });
        for (const ResourceIndex resource :
             call.launch || call.copy ? call.resources : std::vector<ResourceIndex>()) {
            // A struct may hold a pointer that this kernel does not follow.
            const bool is_certain =
                call.copy ||
                std::any_of(call.launch->references.begin(), call.launch->references.end(),
                            [&](const Reference& pointer) {
                                return pointer.resource == resource &&
                                       call.launch->arguments[pointer.argument].size() == 8;
                            });
            if (is_certain)
                check_mapped(checker, index, resource, true,
                             [&] { return "got " + resource_name(capture, resource); });
        }
    }
    for (const HandleUse& use : checker.handle_uses) {
        if (!use.object || !capture.resources[*use.object].view.target) continue;
        check_mapped(
            checker, use.call, *capture.resources[*use.object].view.target, use.is_certain, [&] {
                return fmt::format("got {}{} as {}", use.is_certain ? "" : "the value of ",
                                   resource_name(capture, *use.object), checker.argument_name(use));
            });
    }
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
        const GlObject& gl = capture.resources[index].registration.gl;
        if (how_it_registers(gl.format) != Registers::with_alpha_added) continue;
        checker.raise(Rule::interop_format, capture.resources[index].created, index, [&] {
            Finding finding(Rule::interop_format,
                            fmt::format("{} is {}, and maps as an array with four channels",
                                        gl_object_name(gl), gl_format_name(gl.format)),
                            "give it an RGBA format, and read and write four channels");
            finding.severity = Severity::warning;
            return finding;
        });
    }
}

}  // namespace texscope::trace
