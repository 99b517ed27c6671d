// Decides which kernel arguments are handles. Handles are small numbers, as counts and seeds may
// be, so each parameter is judged over all launches of its kernel.
#include "trace/capture/arguments.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

struct Evidence {
    bool is_declared = false;
    bool has_handle_type = false;
    bool held_other_value = false;
    bool held_living_object = false;
    bool changed_its_array = false;
};

}  // namespace

std::vector<HandleUse> find_handle_uses(const Capture& capture) {
    std::vector<HandleUse> uses;
    std::map<std::pair<u32, u32>, Evidence> parameters;
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const Call& call = capture.calls[index];
        if (!call.launch || call.result != 0) continue;
        for (u32 position = 0; const Argument& argument : arguments_of(capture, index)) {
            Evidence& evidence = parameters[{call.launch->kernel, position++}];
            if (argument.kind != Argument::Kind::handle) {
                evidence.held_other_value = true;
                continue;
            }
            uses.push_back({index, position - 1, argument.resource, false});
            evidence.is_declared = argument.is_declared;
            evidence.has_handle_type = !argument.type.empty();
            if (!argument.resource) continue;
            const RecordedResource& object = capture.resources[*argument.resource];
            if (!object.is_alive_at(index)) continue;
            evidence.held_living_object = true;
            evidence.changed_its_array =
                evidence.changed_its_array ||
                (object.kind == ResourceKind::surface &&
                 std::count(call.changed.begin(), call.changed.end(), object.view.target) > 0);
        }
    }
    std::vector<HandleUse> kept;
    for (HandleUse& use : uses) {
        const Evidence& evidence =
            parameters[{capture.calls[use.call].launch->kernel, use.argument}];
        const bool is_likely =
            !evidence.held_other_value && (evidence.has_handle_type || evidence.held_living_object);
        use.is_certain = evidence.is_declared || (is_likely && evidence.changed_its_array);
        if (use.is_certain || is_likely) kept.push_back(use);
    }
    return kept;
}

}  // namespace texscope::trace
