// Rules about texture and surface objects: how they are made, used and destroyed.
#include <fmt/format.h>

#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

// This many identical objects, or objects whose storage was freed, count as a leak.
constexpr std::size_t pile = 16;

void check_address_modes(Checker& checker, ResourceIndex index) {
    const RecordedResource& texture = checker.capture.resources[index];
    for (Finding& finding : checker.texture_findings(texture)) {
        // CUDA accepted the object, so the other findings do not apply.
        if (finding.rule != Rule::address_mode_ignored) continue;
        finding.severity = Severity::note;
        if (texture.view.sampler.address_x == Address::wrap)
            finding.message += "; wrap is what a zeroed descriptor asks for";
        checker.raise(finding.rule, texture.created, index, [&] { return finding; });
    }
}

/// A cuMemMap range becomes a new resource when it grows or shrinks, but its bytes remain valid.
bool outlives_its_resource(const Capture& capture, const View& view, CallIndex call) {
    const RecordedResource& target = capture.resources[*view.target];
    if (!view.memory || !target.ended) return false;
    const u64 address = target.handle + view.memory->offset;
    for (const ResourceIndex index : capture.calls[*target.ended].resources) {
        const RecordedResource& heir = capture.resources[index];
        if (heir.created != target.ended || address < heir.handle ||
            address - heir.handle >= heir.memory.bytes)
            continue;
        View moved = view;
        moved.target = index;
        moved.memory->offset = address - heir.handle;
        return heir.is_alive_at(call) ||
               (index > *view.target && outlives_its_resource(capture, moved, call));
    }
    return false;
}

void check_surface_flag(Checker& checker, ResourceIndex index) {
    const Capture& capture = checker.capture;
    const RecordedResource& surface = capture.resources[index];
    const RecordedResource& array = capture.resources[*surface.view.target];
    const RegistrationInfo* gl =
        array.parent ? &capture.resources[*array.parent].registration : nullptr;
    // A read-only registration has a rule of its own.
    if (gl != nullptr ? gl->surface || gl->read_only : array.array.surface) return;
    checker.raise(Rule::surface_flag_missing, surface.created, index, [&] {
        return Finding(
            Rule::surface_flag_missing,
            fmt::format(
                "{} is on {}, which was {} without the flag for surfaces; some GPUs let that pass",
                resource_name(capture, index), checker.described(*surface.view.target),
                gl != nullptr ? "registered" : "made"),
            gl != nullptr ? "register it with cudaGraphicsRegisterFlagsSurfaceLoadStore"
                          : "make it with cudaArraySurfaceLoadStore");
    });
}

bool any_object_lives(const Capture& capture, CallIndex call) {
    return std::any_of(
        capture.resources.begin(), capture.resources.end(),
        [&](const RecordedResource& one) { return one.is_view() && one.is_alive_at(call); });
}

Finding no_object(const Checker& checker, const HandleUse& use) {
    const std::string& bytes = checker.capture.calls[use.call].launch->arguments[use.argument];
    const bool is_null = bytes.find_first_not_of('\0') == std::string::npos;
    Finding finding(Rule::handle_destroyed,
                    fmt::format("{} got {} as {}, which is no object of that kind",
                                call_title(checker.capture, use.call), is_null ? "0" : "a value",
                                checker.argument_name(use)),
                    "create the object, check that this worked, and pass the handle that it gave");
    // While other objects exist, a null handle is often an optional input that the kernel skips.
    if (is_null && any_object_lives(checker.capture, use.call)) finding.severity = Severity::note;
    return finding;
}

void check_handle(Checker& checker, const HandleUse& use) {
    const Capture& capture = checker.capture;
    if (!use.object)
        return checker.raise(Rule::handle_destroyed, use.call, {},
                             [&] { return no_object(checker, use); });
    const RecordedResource& object = capture.resources[*use.object];
    const std::optional<ResourceIndex> target = object.view.target;
    const bool lost_texels = target && !capture.resources[*target].parent &&
                             !capture.resources[*target].is_alive_at(use.call) &&
                             !outlives_its_resource(capture, object.view, use.call);
    if (object.is_alive_at(use.call) && !lost_texels) return;
    checker.raise(Rule::handle_destroyed, use.call, use.object, [&] {
        const std::string fate =
            object.is_alive_at(use.call)
                ? fmt::format("whose {} was freed at {}", resource_name(capture, *target),
                              checker.call_text(capture.resources[*target].ended.value_or(0)))
                : "which was destroyed at " + checker.call_text(object.ended.value_or(0));
        return Finding(
            Rule::handle_destroyed,
            fmt::format("{} of {} {} {}, {}", checker.argument_name(use),
                        call_title(capture, use.call), use.is_certain ? "is" : "has the value of",
                        resource_name(capture, *use.object), fate),
            "destroy an object, and free its texels, only after the last launch that uses it");
    });
}

/// The key that two objects, or two registrations, share if they are duplicates.
struct Identity {
    u32 process = 0;
    ResourceKind kind = ResourceKind::texture;
    /// The target resource, or a GL object's name; nullopt if the target was freed.
    std::optional<u64> subject;
    u64 place = 0;  // a level, an offset or a GL target
    std::array<u64, 2> size{};
    std::size_t sampler = 0;  // index into the distinct samplers
    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the comparison with 0 that this makes
    auto operator<=>(const Identity&) const = default;
};

Identity identity_of(const Capture& capture, const RecordedResource& resource,
                     std::vector<Sampler>& samplers) {
    Identity identity{capture.calls[resource.created].process, resource.kind};
    const View& view = resource.view;
    if (!resource.is_view()) {
        identity.subject = resource.registration.gl.name;
        identity.place = resource.registration.gl.target;
        return identity;
    }
    // Count the target as freed only if that happened before the last resource was created. Freeing
    // arrays at exit is no sign of a leak.
    if (view.target &&
        !capture.resources[*view.target].is_alive_at(capture.resources.back().created))
        return identity;
    identity.subject = view.target.value_or(~ResourceIndex{0});
    identity.place = view.memory ? view.memory->offset : view.level;
    if (view.memory) identity.size = {view.memory->size.width, view.memory->size.height};
    if (view.resource_view)
        identity.size = {view.resource_view->first_level, view.resource_view->first_layer};
    identity.sampler = std::find(samplers.begin(), samplers.end(), view.sampler) - samplers.begin();
    if (identity.sampler == samplers.size()) samplers.push_back(view.sampler);
    return identity;
}

void check_leaks(Checker& checker) {
    const Capture& capture = checker.capture;
    std::map<Identity, std::vector<ResourceIndex>> groups;
    std::vector<Sampler> samplers;
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
        const RecordedResource& resource = capture.resources[index];
        // Being destroyed along with its context does not count as the program destroying a
        // resource.
        const bool was_destroyed =
            resource.ended && capture.calls[*resource.ended].kind != CallKind::other;
        if (resource.has_texels() || was_destroyed) continue;
        groups[identity_of(capture, resource, samplers)].push_back(index);
    }
    for (const auto& group : groups) {
        const std::vector<ResourceIndex>& kept = group.second;
        if (kept.size() < pile) continue;
        const RecordedResource& last = capture.resources[kept.back()];
        checker.raise(Rule::handle_leaked, last.created, kept.back(), [&] {
            const bool are_objects = last.is_view();
            return Finding(
                Rule::handle_leaked,
                fmt::format(
                    "{} like {} were made and never {}",
                    count_of(kept.size(), are_objects ? fmt::format("{} object", name_of(last.kind))
                                                      : "registration"),
                    checker.described(kept.back()), are_objects ? "destroyed" : "unregistered"),
                "make it once and keep it, or end each one when its work is done");
        });
    }
}

}  // namespace

void check_objects(Checker& checker) {
    const Capture& capture = checker.capture;
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
        const RecordedResource& resource = capture.resources[index];
        if (resource.kind == ResourceKind::texture) check_address_modes(checker, index);
        if (resource.kind == ResourceKind::surface && resource.view.target)
            check_surface_flag(checker, index);
    }
    // A checked kernel has judged its handles where it used them.
    for (const HandleUse& use : checker.handle_uses) {
        if (!capture.calls[use.call].checked) check_handle(checker, use);
    }
    check_leaks(checker);
}

}  // namespace texscope::trace
