// Rules about texture and surface objects: how they are made, used and destroyed.
#include <fmt/format.h>

#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

// No program needs this many objects that are all the same, or whose texels are gone.
constexpr std::size_t pile = 16;

void check_address_modes(Checker& checker, ResourceIndex index) {
    const std::vector<ResourceSetting> settings = settings_of(checker.capture, index);
    const auto ignored =
        std::find_if(settings.begin(), settings.end(), [](const ResourceSetting& row) {
            return row.name.starts_with("addressMode") && row.in_effect == "clamp";
        });
    if (ignored == settings.end()) return;
    checker.raise(Rule::address_mode_ignored, checker.capture.resources[index].created, index, [&] {
        Finding finding(
            Rule::address_mode_ignored,
            fmt::format(
                "{} asks for {} without normalized coordinates, so CUDA clamps{}",
                resource_name(checker.capture, index), ignored->requested,
                ignored->requested == "wrap" ? "; wrap is what a zeroed descriptor asks for" : ""),
            "set normalizedCoords and divide coordinates by the size, or choose clamp");
        finding.severity = Severity::note;
        return finding;
    });
}

void check_surface_flag(Checker& checker, ResourceIndex index) {
    const Capture& capture = checker.capture;
    const Resource& surface = capture.resources[index];
    const Resource& array = capture.resources[*surface.object.target];
    const RegistrationInfo* gl =
        array.parent ? &capture.resources[*array.parent].registration : nullptr;
    // A read-only registration has a rule of its own.
    if (gl != nullptr ? gl->surface || gl->read_only : array.array.surface) return;
    checker.raise(Rule::surface_flag_missing, surface.created, index, [&] {
        return Finding(
            Rule::surface_flag_missing,
            fmt::format(
                "{} is on {}, which was {} without the flag for surfaces; some GPUs let that pass",
                resource_name(capture, index), checker.described(*surface.object.target),
                gl != nullptr ? "registered" : "made"),
            gl != nullptr ? "register it with cudaGraphicsRegisterFlagsSurfaceLoadStore"
                          : "make it with cudaArraySurfaceLoadStore");
    });
}

bool any_object_lives(const Capture& capture, CallIndex call) {
    return std::any_of(
        capture.resources.begin(), capture.resources.end(),
        [&](const Resource& one) { return one.is_object() && one.is_alive_at(call); });
}

Finding no_object(const Checker& checker, const HandleUse& use) {
    const std::string& bytes = checker.capture.calls[use.call].launch->arguments[use.argument];
    const bool is_null = bytes.find_first_not_of('\0') == std::string::npos;
    Finding finding(Rule::handle_destroyed,
                    fmt::format("{} got {} as {}, which is no object of that kind",
                                call_title(checker.capture, use.call), is_null ? "0" : "a value",
                                checker.argument_name(use)),
                    "create the object, check that this worked, and pass the handle that it gave");
    // Beside real objects, a null handle is often an input that the kernel knows to be absent.
    if (is_null && any_object_lives(checker.capture, use.call)) finding.severity = Severity::note;
    return finding;
}

void check_handle(Checker& checker, const HandleUse& use) {
    const Capture& capture = checker.capture;
    if (!use.object)
        return checker.raise(Rule::handle_destroyed, use.call, {},
                             [&] { return no_object(checker, use); });
    const Resource& object = capture.resources[*use.object];
    const std::optional<ResourceIndex> target = object.object.target;
    const bool lost_texels = target && !capture.resources[*target].parent &&
                             !capture.resources[*target].is_alive_at(use.call);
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

/// What makes two objects, or two registrations, stand for the same thing.
std::string identity_of(const Capture& capture, ResourceIndex index) {
    const Resource& resource = capture.resources[index];
    if (!resource.is_object()) return resource_name(capture, index);
    const std::optional<ResourceIndex> target = resource.object.target;
    // Arrays that are freed as the program ends have not let anything pile up.
    const CallIndex last_made = capture.resources.back().created;
    if (target && !capture.resources[*target].is_alive_at(last_made)) return "texels that are gone";
    std::string settings;
    for (const ResourceSetting& row : settings_of(capture, index)) {
        if (row.name != "handle") settings += row.requested;
    }
    return settings;
}

void check_leaks(Checker& checker) {
    const Capture& capture = checker.capture;
    std::map<std::tuple<u32, ResourceKind, std::string>, std::vector<ResourceIndex>> groups;
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
        const Resource& resource = capture.resources[index];
        // The end of a context is no sign that the program meant to destroy them.
        const bool was_destroyed =
            resource.ended && capture.calls[*resource.ended].kind != CallKind::other;
        if (resource.has_texels() || was_destroyed) continue;
        groups[{capture.calls[resource.created].process, resource.kind,
                identity_of(capture, index)}]
            .push_back(index);
    }
    for (const auto& group : groups) {
        const std::vector<ResourceIndex>& kept = group.second;
        if (kept.size() < pile) continue;
        const Resource& last = capture.resources[kept.back()];
        checker.raise(Rule::handle_leaked, last.created, kept.back(), [&] {
            const bool are_objects = last.is_object();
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
        const Resource& resource = capture.resources[index];
        if (resource.kind == ResourceKind::texture) check_address_modes(checker, index);
        if (resource.kind == ResourceKind::surface && resource.object.target)
            check_surface_flag(checker, index);
    }
    for (const HandleUse& use : checker.handle_uses) check_handle(checker, use);
    check_leaks(checker);
}

}  // namespace texscope::trace
