#include "trace/capture/interop_frames.h"

#include <fmt/format.h>

#include <set>

#include "trace/capture/arguments.h"
#include "trace/capture/describe.h"

namespace texscope::trace {
namespace {

/// The change in the number of mapped registrations that the call causes.
int mapped_by(const Call& call) {
    if (call.result != 0 || call.kind != CallKind::interop) return 0;
    const auto count = static_cast<int>(call.resources.size());
    return call.operation == Operation::unmap ? -count
                                              : (call.operation == Operation::map ? count : 0);
}

std::optional<ResourceIndex> registration_behind(const Capture& capture, ResourceIndex index) {
    const RecordedResource& resource = capture.resources[index];
    if (resource.kind == ResourceKind::registration) return index;
    if (!resource.is_view()) return resource.parent;
    return resource.view.target ? capture.resources[*resource.view.target].parent : std::nullopt;
}

InteropCall describe_call(const Capture& capture, CallIndex index, bool is_earlier) {
    const Call& call = capture.calls[index];
    std::vector<std::string> arguments;
    for (const std::string_view line :
         call.launch ? std::vector<std::string_view>() : split(call.arguments, '\n'))
        arguments.emplace_back(line);
    for (const Argument& argument :
         call.launch ? arguments_of(capture, index) : std::vector<Argument>()) {
        const bool is_handle = argument.kind == Argument::Kind::handle;
        arguments.push_back(argument.name + "=" +
                            (is_handle ? fmt::to_string(argument.numbers[0]) : argument.text));
    }
    InteropCall described{call.name,
                          fmt::to_string(fmt::join(arguments, ", ")),
                          call.details().error,
                          call.seconds,
                          0,
                          is_earlier};
    if (call.launch && call.result == 0)
        described.arguments = fmt::format("{}{}({})", call_title(capture, index),
                                          call_summary(capture, index), described.arguments);
    for (const ResourceIndex made : call.resources) {
        const RecordedResource& resource = capture.resources[made];
        if (resource.created != index || resource.has_texels()) continue;
        if (resource.is_view()) {
            described.arguments += ", " + resource_summary(capture, made);
            continue;
        }
        described.arguments = resource_name(capture, made);
        for (const ResourceSetting& setting : settings_of(capture, made)) {
            if (is_one_of(setting.name, "target flags"))
                described.arguments += fmt::format(", {}={}", setting.name, setting.requested);
        }
    }
    std::set<u64> handles;
    for (const ResourceIndex resource : call.resources) {
        if (const auto registration = registration_behind(capture, resource))
            handles.insert(capture.resources[*registration].handle);
    }
    if (handles.size() == 1 && !call.launch) described.resource = *handles.begin();
    return described;
}

/// The registration's chain of handles. Adds to `earlier` the calls before `start` that created
/// them.
InteropTexture chain_of(const Capture& capture, ResourceIndex registration, CallIndex start,
                        CallIndex end, std::set<CallIndex>& earlier) {
    const RecordedResource& gl = capture.resources[registration];
    InteropTexture chain{gl.registration.gl.name, gl.registration.gl.is_buffer(), gl.handle};
    if (gl.created < start) earlier.insert(gl.created);
    for (ResourceIndex index = registration + 1;
         index < capture.resources.size() && capture.resources[index].created <= end; ++index) {
        const RecordedResource& link = capture.resources[index];
        if (link.ended.value_or(start) < start ||
            registration_behind(capture, index) != registration)
            continue;
        if (link.has_texels()) chain.array = link.handle;
        if (link.is_view())
            (link.kind == ResourceKind::texture ? chain.texture : chain.surface) = link.handle;
        if (link.is_view() && link.created < start && earlier.size() < most_interop_calls)
            earlier.insert(link.created);
    }
    return chain;
}

std::string role_in(const Capture& capture, CallIndex launch, ResourceIndex registration) {
    for (const ResourceIndex changed : capture.calls[launch].changed) {
        if (registration_behind(capture, changed) == registration) return "output";
    }
    for (const Argument& argument : arguments_of(capture, launch)) {
        if (!argument.resource || registration_behind(capture, *argument.resource) != registration)
            continue;
        const bool is_read = argument.is_const ||
                             capture.resources[*argument.resource].kind == ResourceKind::texture;
        return is_read ? "input" : "output";
    }
    return {};
}

/// The calls after the frame's `end`, up to the last launch that uses its textures while unmapped.
std::vector<InteropCall> late_calls(const Capture& capture, CallIndex end,
                                    const std::set<ResourceIndex>& registrations) {
    std::vector<InteropCall> calls;
    std::size_t count = 0;
    for (CallIndex index = end + 1;
         index < capture.calls.size() && calls.size() < most_interop_calls &&
         mapped_by(capture.calls[index]) <= 0;
         ++index) {
        calls.push_back(describe_call(capture, index, false));
        const auto is_used = [&](ResourceIndex registration) {
            return !role_in(capture, index, registration).empty();
        };
        if (!capture.calls[index].launch ||
            std::none_of(registrations.begin(), registrations.end(), is_used))
            continue;
        if (calls.back().error.empty()) calls.back().error = "after the unmap";
        count = calls.size();
    }
    calls.resize(count);
    return calls;
}

}  // namespace

std::vector<CallIndex> interop_frame_starts(const Capture& capture) {
    std::vector<CallIndex> starts;
    int mapped = 0;
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const int change = mapped_by(capture.calls[index]);
        if (mapped == 0 && change > 0) starts.push_back(index);
        mapped = std::max(mapped + change, 0);
    }
    return starts;
}

InteropFrame interop_frame(const Capture& capture, CallIndex start) {
    InteropFrame frame;
    std::set<ResourceIndex> registrations;
    std::vector<CallIndex> launches;
    std::vector<InteropCall> own;
    CallIndex end = start;
    for (int mapped = 0; end < capture.calls.size(); ++end) {
        const Call& call = capture.calls[end];
        mapped += mapped_by(call);
        if (mapped_by(call) > 0) registrations.insert(call.resources.begin(), call.resources.end());
        const bool is_listed = own.size() < most_interop_calls || mapped <= 0;
        if (is_listed) own.push_back(describe_call(capture, end, false));
        if (is_listed && call.launch) launches.push_back(end);
        frame.omitted += is_listed ? 0 : 1;
        if (mapped <= 0) break;
    }
    std::set<CallIndex> earlier;
    for (const ResourceIndex registration : registrations) {
        InteropTexture& texture =
            frame.textures.emplace_back(chain_of(capture, registration, start, end, earlier));
        texture.label = std::string(1, static_cast<char>('A' + (frame.textures.size() - 1) % 26));
        for (const CallIndex launch : launches) {
            if (texture.role.empty()) texture.role = role_in(capture, launch, registration);
        }
    }
    for (const CallIndex call : earlier) frame.calls.push_back(describe_call(capture, call, true));
    frame.calls.insert(frame.calls.end(), own.begin(), own.end());
    for (InteropCall& late : late_calls(capture, end, registrations))
        frame.calls.push_back(std::move(late));
    return frame;
}

}  // namespace texscope::trace
