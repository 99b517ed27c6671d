// A call event, and what it does to resources.
#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "trace/capture/builder.h"
#include "trace/capture/describe.h"

namespace texscope::trace {
namespace {

constexpr int map_flags_read_only = 1;

Dim3 read_sides(const Field& json) {
    return {json.at(0).word(), json.at(1).word(), json.at(2).word()};
}

GlContextInfo read_gl_context(const Field& json) {
    GlContextInfo gl{json["current"].flag(), json["vendor"].text(), json["renderer"].text()};
    if (json["devices"]) gl.devices.emplace();
    json["devices"].each([&](const Field& device) { gl.devices->push_back(device.integer()); });
    if (json["device"]) gl.device = json["device"].integer();
    return gl;
}

}  // namespace

std::string bytes_from_hexadecimal(std::string_view digits) {
    std::string bytes(digits.size() / 2, '\0');
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        u8 value = 0;
        std::from_chars(&digits[2 * i], &digits[2 * i] + 2, value, 16);
        bytes[i] = static_cast<char>(value);
    }
    return bytes;
}

LaunchShape read_launch_shape(const Field& json) {
    return {read_sides(json["grid"]), read_sides(json["block"]), json["shared"].word()};
}

void CaptureBuilder::involve(ResourceIndex resource) {
    const auto call = static_cast<CallIndex>(capture.calls.size() - 1);
    std::vector<CallIndex>& life = capture.resources[resource].life;
    if (!life.empty() && life.back() == call) return;
    life.push_back(call);
    capture.calls.back().resources.push_back(resource);
}

void CaptureBuilder::add_resource(Numbering& numbering, const Field& json) {
    RecordedResource resource = read_resource(json);
    const auto index = static_cast<ResourceIndex>(capture.resources.size());
    resource.created = static_cast<CallIndex>(capture.calls.size() - 1);
    const u32 ordinal = ++ordinals_.at(static_cast<std::size_t>(resource.kind));
    resource.name = resource.kind == ResourceKind::registration
                        ? gl_object_name(resource.registration.gl)
                        : fmt::format("{} {}", name_of(resource.kind), ordinal);
    if (const Field reference = json["reference"])
        resource.name += fmt::format(" ({})", reference.view());
    const std::optional<ResourceIndex> parent = numbering.resource(json["parent"]);
    if (parent && resource.has_texels() &&
        capture.resources[*parent].kind == ResourceKind::registration)
        resource.parent = parent;
    const std::optional<ResourceIndex> target = numbering.resource(json["target"]);
    if (target && resource.is_view() && capture.resources[*target].has_texels()) {
        resource.view.target = target;
        capture.resources[*target].objects.push_back(index);
    }
    if (resource.is_view()) {
        std::vector<ResourceIndex>& namesakes = numbering.objects[resource.handle];
        std::erase_if(namesakes, [&](ResourceIndex old) { return capture.resources[old].ended; });
        namesakes.push_back(index);
    }
    numbering.resources[json["id"].count()] = index;
    capture.resources.push_back(std::move(resource));
    involve(index);
}

void CaptureBuilder::add_changes(Numbering& numbering, const Field& event) {
    const auto call = static_cast<CallIndex>(capture.calls.size() - 1);
    const auto each_resource = [&](std::string_view key, const auto& visit) {
        event[key].each([&](const Field& id) {
            const std::optional<ResourceIndex> index = numbering.resource(id);
            if (!index) return;
            involve(*index);
            visit(*index, capture.resources[*index]);
        });
    };
    event["creates"].each([&](const Field& json) { add_resource(numbering, json); });
    each_resource("uses", [&](ResourceIndex index, const RecordedResource& /*resource*/) {
        if (const Field flags = event["map_flags"])
            numbering.maps_read_only[index] = flags.integer() == map_flags_read_only;
    });
    each_resource("ends", [&](ResourceIndex /*index*/, RecordedResource& resource) {
        resource.ended = call;
    });
    each_resource("maps", [&](ResourceIndex index, RecordedResource& resource) {
        const auto flags = numbering.maps_read_only.find(index);
        resource.registration.spans.push_back({call, std::nullopt,
                                               flags != numbering.maps_read_only.end()
                                                   ? flags->second
                                                   : resource.registration.read_only});
    });
    each_resource("unmaps", [&](ResourceIndex /*index*/, RecordedResource& resource) {
        if (!resource.registration.spans.empty()) resource.registration.spans.back().unmap = call;
    });
    event["stale"].each([&](const Field& stale) {
        if (const std::optional<ResourceIndex> index = numbering.resource(stale["id"]))
            details_of(capture.calls.back()).stale.push_back({*index, read_gl_object(stale["gl"])});
    });
    if (const Field refused = event["refused"]) {
        RecordedResource& resource =
            details_of(capture.calls.back()).refused.emplace(read_resource(refused));
        resource.view.target = numbering.resource(refused["target"]);
    }
}

void CaptureBuilder::add_sharing(const Numbering& numbering, const Field& event) {
    Call& call = capture.calls.back();
    for (const bool waits : {true, false}) {
        event[waits ? "waits" : "signals"].each([&](const Field& id) {
            const std::optional<ResourceIndex> semaphore = numbering.resource(id);
            if (!semaphore) return;
            involve(*semaphore);
            (waits ? details_of(call).waits : details_of(call).signals).push_back(*semaphore);
        });
    }
    if (event["ahead"].flag()) details_of(call).waits_ahead = true;
    if (event["polled"].flag()) details_of(call).follows_poll = true;
    const Field json = event["mapping"];
    const std::optional<ResourceIndex> source =
        json ? numbering.resource(json["import"]) : std::nullopt;
    if (!source) return;
    ImportMapping& mapping = details_of(call).mapping.emplace(
        ImportMapping{*source, json["offset"].count(), read_resource(json)});
    if (const Field image = json["image"])
        mapping.image = {image["format"].word(), image["size"].extent(), image["layers"].word(),
                         image["levels"].word(), image["linear"].flag()};
    for (const ResourceIndex index : call.resources) {
        RecordedResource& made = capture.resources[index];
        if (made.has_texels() && made.created + 1 == capture.calls.size())
            made.imported_from = source;
    }
}

void CaptureBuilder::add_copy(const Numbering& numbering, const Field& json) {
    const auto read_end = [&](const Field& end) {
        std::optional<ResourceIndex> resource = numbering.resource(end["id"]);
        if (resource && !capture.resources[*resource].has_texels()) resource.reset();
        if (resource) involve(*resource);
        return CopyEnd{resource, std::clamp(end["level"].integer(), 0, 31), end["x"].count(),
                       end["pitch"].count()};
    };
    capture.calls.back().copy = std::make_unique<Copy>(
        Copy{read_end(json["to"]), read_end(json["from"]), json["bytes"].count(),
             std::max<u64>(json["rows"].count(), 1), std::max<u64>(json["slices"].count(), 1)});
    // The recorder skips linear memory until a launch or a texture uses it, so a copy into such
    // memory still counts as observed.
    const std::optional<ResourceIndex> to = capture.calls.back().copy->to.resource;
    if (!to || capture.calls_only) return;
    const RecordedResource& filled = capture.resources[*to];
    capture.calls.back().observed = filled.kind == ResourceKind::memory &&
                                    filled.snapshots.empty() && filled.objects.empty() &&
                                    !filled.parent;
}

void CaptureBuilder::add_launch(const Numbering& numbering, const Field& json) {
    auto launch = std::make_unique<RecordedLaunch>();
    launch->number = json["number"].count();
    launch->is_graph = json["graph"].flag();
    launch->is_deferred = static_cast<bool>(json["nodes"]);
    capture.calls.back().observed = launch->is_deferred;
    launch->is_cooperative = contains(capture.calls.back().name, "LaunchCooperative");
    launch->kernel = kernel_with_symbol(launch->is_graph ? "graph" : json["kernel"].text());
    launch->shape = read_launch_shape(json);
    json["args"].each([&](const Field& argument) {
        const auto position = static_cast<u32>(launch->arguments.size());
        const std::string& bytes =
            launch->arguments.emplace_back(bytes_from_hexadecimal(argument.view()));
        u64 value = 0;
        if (bytes.size() != sizeof value) return;
        std::memcpy(&value, bytes.data(), sizeof value);
        const auto found = numbering.objects.find(value);
        if (found == numbering.objects.end()) return;
        for (const ResourceIndex object : found->second)
            launch->handles.push_back({position, object});
    });
    json["pointers"].each([&](const Field& pointer) {
        const std::optional<ResourceIndex> memory = numbering.resource(pointer["id"]);
        if (!memory || capture.resources[*memory].kind != ResourceKind::memory ||
            pointer["arg"].count() >= launch->arguments.size())
            return;
        const u32 argument = pointer["arg"].word();
        const u64 address = capture.resources[*memory].handle + pointer["offset"].count();
        // The event does not give the pointer's offset in a struct argument, so search for it.
        // Pointers are listed in order, so start after the previous one.
        const std::string& bytes = launch->arguments[argument];
        const bool follows =
            !launch->references.empty() && launch->references.back().argument == argument;
        u32 at = follows ? launch->references.back().at + 8 : 0;
        while (at + 8 < bytes.size() && std::memcmp(&bytes[at], &address, sizeof address) != 0)
            at += 8;
        launch->references.push_back({argument, at, *memory, pointer["offset"].count()});
        involve(*memory);
    });
    capture.launches += capture.calls.back().details().node_of ? 0 : 1;
    capture.calls.back().launch = std::move(launch);
    capture.calls.back().kind = CallKind::launch;
}

void CaptureBuilder::add_call(Numbering& numbering, const Field& event) {
    numbering.calls[event["n"].count()] = static_cast<CallIndex>(capture.calls.size());
    Call& call = capture.calls.emplace_back();
    call.name = event["name"].text();
    const auto [operation, is_first] = operations_.try_emplace(call.name);
    if (is_first) operation->second = operation_of(call.name);
    call.operation = operation->second;
    call.kind = kind_of(call.operation);
    call.result = event["result"].integer();
    call.process = numbering.process;
    const auto [thread, is_new] =
        numbering.threads.try_emplace(event["thread"].count(), capture.threads + 1);
    if (is_new) ++capture.threads;
    call.thread = thread->second;
    call.start_seconds = event["t"].number() * 1e-6;
    call.seconds = event["us"].number() * 1e-6;
    if (const auto place = numbering.places.find(event["stack"].count());
        place != numbering.places.end())
        call.place = place->second;
    event["args"].each_member([&](std::string_view name, const Field& value) {
        if (!call.arguments.empty()) call.arguments += '\n';
        call.arguments.append(name).append("=").append(value.shown());
    });
    call.driver_calls = event["driver"].text();
    if (const auto graph = numbering.calls.find(event["node_of"].count());
        event["node_of"] && graph != numbering.calls.end())
        details_of(call).node_of = graph->second;
    if (call.result != 0) details_of(call).error = event["error"].text();
    if (const Field error = event["gl_error"]) {
        details_of(call).gl_error = error.text();
        details_of(call).is_gl_invalid_operation = contains(error.view(), "GL_INVALID_OPERATION");
    }
    if (event["log"]) details_of(call).driver_log = event["log"].text();
    if (const Field gl = event["gl"]) {
        details_of(call).gl = read_gl_context(gl);
        if (gl["renderer"]) capture.gl_renderer = gl["renderer"].text();
    }
    add_changes(numbering, event);
    if (call.kind == CallKind::interop) add_sharing(numbering, event);
    if (const Field copy = event["copy"]) add_copy(numbering, copy);
    if (const Field launch = event["launch"]) add_launch(numbering, launch);
}

}  // namespace texscope::trace
