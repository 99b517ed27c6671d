#include "trace/rules/rules.h"

#include <fmt/format.h>

#include "check/setup_rules.h"
#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {

Checker::Checker(const Capture& checked)
    : capture(checked), handle_uses(find_handle_uses(checked)) {}

Cause Checker::cause_at(Rule rule, CallIndex call) const {
    const Call& it = capture.calls[call];
    const SourceLine line = it.place ? capture.places[*it.place].line : SourceLine();
    // Without a line, calls of one function with one result count as one place.
    return {rule, line.file + call_title(capture, call), line.line > 0 ? line.line : ~it.result};
}

Finding Checker::placed(Finding finding, CallIndex call,
                        std::optional<ResourceIndex> resource) const {
    if (const std::optional<u32> place = capture.calls[call].place;
        place && finding.where.file.empty())
        finding.where = capture.places[*place].line;
    finding.call = call;
    finding.resource = resource;
    // A fix changes texscope's own settings, which do not apply to a traced program.
    finding.fix.reset();
    return finding;
}

std::vector<Finding> Checker::texture_findings(const Resource& texture) const {
    return check_texture(texture,
                         texture.view.target ? &capture.resources[*texture.view.target] : nullptr);
}

std::string Checker::described(ResourceIndex resource) const {
    const std::string summary = resource_summary(capture, resource);
    return resource_name(capture, resource) + (summary.empty() ? "" : " (" + summary + ")");
}

std::string Checker::call_text(CallIndex call) const {
    const std::string place = place_text(capture, call);
    return fmt::format("call {}{}", with_commas(call + 1),
                       place.find(':') == std::string::npos ? "" : " (" + place + ")");
}

std::string Checker::argument_name(const HandleUse& use) const {
    const RecordedLaunch& launch = *capture.calls[use.call].launch;
    const std::vector<KernelParameter>& parameters = capture.kernels[launch.kernel].parameters;
    return parameters.size() == launch.arguments.size()
               ? argument_name(launch.kernel, use.argument)
               : fmt::format("argument {}", use.argument + 1);
}

std::string Checker::argument_name(u32 kernel, u32 argument) const {
    const std::vector<KernelParameter>& parameters = capture.kernels[kernel].parameters;
    return argument < parameters.size() && !parameters[argument].name.empty()
               ? "'" + parameters[argument].name + "'"
               : fmt::format("argument {}", u64{argument} + 1);
}

const MappedSpan* Checker::span_before(ResourceIndex registration, CallIndex call) const {
    const std::vector<MappedSpan>& spans = capture.resources[registration].registration.spans;
    const auto later = std::partition_point(
        spans.begin(), spans.end(), [&](const MappedSpan& span) { return span.map < call; });
    return later == spans.begin() ? nullptr : &*std::prev(later);
}

std::vector<Finding> check_captured_kernels(const Capture& capture) {
    Checker checker(capture);
    check_kernels(checker);
    return std::move(checker.findings).take();
}

std::vector<Finding> check_capture(const Capture& capture, const std::set<Rule>& allowed) {
    Checker checker(capture);
    check_failures(checker);
    check_interop(checker);
    check_imports(checker);
    check_vulkan_ordering(checker);
    check_objects(checker);
    check_copies(checker);
    check_texels(checker);
    check_kernels(checker);
    return std::move(checker.findings).ranked(allowed);
}

}  // namespace texscope::trace
