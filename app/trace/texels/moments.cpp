#include "trace/texels/moments.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "trace/capture/arguments.h"

namespace texscope::trace {
namespace {

bool contains(const std::vector<ResourceIndex>& list, ResourceIndex resource) {
    return std::find(list.begin(), list.end(), resource) != list.end();
}

bool points_into(const RecordedLaunch& launch, ResourceIndex memory) {
    return std::any_of(launch.references.begin(), launch.references.end(),
                       [&](const Reference& pointer) { return pointer.resource == memory; });
}

/// A kernel can get a surface handle from anywhere, so any launch may write an array with a
/// surface.
bool may_write(const Capture& capture, const Call& call, ResourceIndex resource) {
    if (call.copy) return call.copy->to.resource == resource;
    if (!call.launch || call.launch->is_deferred) return false;
    const RecordedResource& target = capture.resources[resource];
    if (call.process != capture.calls[target.created].process) return false;
    if (call.launch->is_graph || points_into(*call.launch, resource)) return true;
    return std::any_of(target.objects.begin(), target.objects.end(), [&](ResourceIndex object) {
        return capture.resources[object].kind == ResourceKind::surface;
    });
}

/// The objects whose handles a launch is given.
std::vector<ResourceIndex> handles_of(const Capture& capture, CallIndex call) {
    std::vector<ResourceIndex> objects;
    const RecordedLaunch* launch = capture.calls[call].launch.get();
    if (launch == nullptr || launch->handles.empty()) return objects;
    for (const Argument& argument : arguments_of(capture, call)) {
        if (argument.kind == Argument::Kind::handle && argument.resource)
            objects.push_back(*argument.resource);
    }
    return objects;
}

/// An approximate size, used only for sorting.
double bytes_held(const RecordedResource& resource) {
    const auto side = [](u64 length) { return static_cast<double>(std::max<u64>(length, 1)); };
    if (resource.kind == ResourceKind::memory) return side(resource.memory.bytes);
    const ArrayInfo& array = resource.array;
    return side(array.size.width) * side(array.size.height) * side(array.size.depth) *
           (array.texel ? array.texel->bytes() : 0);
}

}  // namespace

bool is_unobserved_work(const Call& call) {
    const bool writes = call.launch || (call.copy && call.copy->to.resource);
    return writes && !call.observed && call.result == 0;
}

Moment moment_of(const Capture& capture, ResourceIndex resource, int level, CallIndex call) {
    const RecordedResource& target = capture.resources[resource];
    Moment moment;
    const TexelSnapshot* before = nullptr;
    for (const TexelSnapshot& snapshot : target.snapshots) {
        if (snapshot.level != level) continue;
        if (snapshot.call > call) {
            moment.first_seen = snapshot.call;
            break;
        }
        if (snapshot.call == call && snapshot.after) {
            moment.after = snapshot;
        } else {
            before = &snapshot;
        }
    }
    const auto is_missed = [&](CallIndex index) {
        return is_unobserved_work(capture.calls[index]) &&
               may_write(capture, capture.calls[index], resource);
    };
    moment.call_is_missed = !moment.after && is_missed(call);
    if (before == nullptr) return moment;
    moment.before = *before;
    if (!moment.after) moment.after = *before;
    // Stop at an observed call that could write the texels: they were checked just before it.
    for (CallIndex earlier = call + 1; earlier-- > before->call;) {
        const Call& work = capture.calls[earlier];
        if (work.observed && may_write(capture, work, resource)) break;
        if (earlier == call || (earlier == before->call && before->after)) continue;
        if (!is_missed(earlier)) continue;
        moment.missed = earlier;
        break;
    }
    return moment;
}

std::optional<TexelSnapshot> snapshot_at(const Capture& capture, ResourceIndex resource, int level,
                                         CallIndex call, bool after) {
    const Moment moment = moment_of(capture, resource, level, call);
    return after ? moment.after : moment.before;
}

std::optional<ResourceIndex> texels_behind(const Capture& capture, ResourceIndex resource,
                                           CallIndex call) {
    const RecordedResource& asked = capture.resources[resource];
    if (asked.has_texels()) return resource;
    if (asked.is_view()) return asked.view.target;
    std::optional<ResourceIndex> mapped;
    for (ResourceIndex index = resource; index < capture.resources.size(); ++index) {
        const RecordedResource& candidate = capture.resources[index];
        if (mapped && candidate.created > call) break;
        if (candidate.parent == resource && candidate.has_texels()) mapped = index;
    }
    return mapped;
}

std::vector<ResourceIndex> pictures_of(const Capture& capture, CallIndex call) {
    const Call& made = capture.calls[call];
    // The picture is the largest thing that a kernel writes; the others are counters and sums.
    std::vector<ResourceIndex> pictures = made.changed;
    std::stable_sort(pictures.begin(), pictures.end(), [&](ResourceIndex a, ResourceIndex b) {
        return bytes_held(capture.resources[a]) > bytes_held(capture.resources[b]);
    });
    const auto add = [&](ResourceIndex named) {
        const std::optional<ResourceIndex> texels = texels_behind(capture, named, call);
        if (texels && !contains(pictures, *texels)) pictures.push_back(*texels);
    };
    if (made.copy && made.copy->to.resource) add(*made.copy->to.resource);
    const std::vector<ResourceIndex> objects = handles_of(capture, call);
    for (const ResourceIndex object : objects) {
        if (capture.resources[object].kind == ResourceKind::surface) add(object);
    }
    for (const ResourceIndex object : objects) add(object);
    for (const ResourceIndex named : made.resources) add(named);
    if (made.launch) {
        for (const Reference& pointer : made.launch->references) add(pointer.resource);
    }
    return pictures;
}

bool involves(const Capture& capture, CallIndex call, ResourceIndex resource) {
    const Call& made = capture.calls[call];
    const auto leads_there = [&](ResourceIndex named) {
        const RecordedResource& by = capture.resources[named];
        return named == resource || (by.is_view() && by.view.target == resource) ||
               by.parent == resource || capture.resources[resource].parent == named;
    };
    if (std::any_of(made.resources.begin(), made.resources.end(), leads_there) ||
        std::any_of(made.changed.begin(), made.changed.end(), leads_there))
        return true;
    if (!made.launch) return false;
    if (points_into(*made.launch, resource)) return true;
    // Decoding the arguments is slow, so first rule out launches with no matching handle value.
    if (std::none_of(made.launch->handles.begin(), made.launch->handles.end(),
                     [&](const HandleMatch& match) { return leads_there(match.object); }))
        return false;
    const std::vector<ResourceIndex> objects = handles_of(capture, call);
    return std::any_of(objects.begin(), objects.end(), leads_there);
}

std::vector<ResourceIndex> textures_on(const Capture& capture, ResourceIndex resource,
                                       CallIndex call) {
    std::vector<ResourceIndex> textures = capture.resources[resource].objects;
    std::erase_if(textures, [&](ResourceIndex object) {
        return capture.resources[object].kind != ResourceKind::texture;
    });
    const std::vector<ResourceIndex> given = handles_of(capture, call);
    const auto remoteness = [&](ResourceIndex object) {
        const RecordedResource& texture = capture.resources[object];
        return std::tuple(!contains(given, object), !texture.is_alive_at(call),
                          std::abs(i64{texture.created} - call));
    };
    std::stable_sort(textures.begin(), textures.end(), [&](ResourceIndex a, ResourceIndex b) {
        return remoteness(a) < remoteness(b);
    });
    return textures;
}

CallIndex opening_call(const Capture& capture, const std::vector<Finding>& findings) {
    // The log starts with that finding, so its words are in view beside its line.
    if (!findings.empty() && !findings[0].hits.empty() && findings[0].severity != Severity::note)
        return *findings[0].call;
    std::optional<CallIndex> first_error;
    for (const Finding& finding : findings) {
        if (finding.severity == Severity::error && finding.call)
            first_error = std::min(first_error.value_or(*finding.call), *finding.call);
    }
    if (first_error) return *first_error;
    // Best is a call that a warning is about, then a launch that changed texels, then one that
    // reads a texture or a surface rather than just filling one. Among equals, the first.
    const auto interest = [&](CallIndex index) {
        const Call& call = capture.calls[index];
        const bool warned = std::any_of(findings.begin(), findings.end(), [&](const Finding& one) {
            return one.call == index && one.severity == Severity::warning;
        });
        const std::size_t inputs =
            call.launch ? call.launch->handles.size() + call.launch->references.size() : 0;
        return std::tuple(warned, call.launch && !call.changed.empty(), !call.changed.empty(),
                          call.launch != nullptr, std::min<std::size_t>(inputs, 2));
    };
    CallIndex best = 0;
    auto most = interest(0);
    for (CallIndex index = 1; index < capture.calls.size(); ++index) {
        if (const auto score = interest(index); score > most) {
            best = index;
            most = score;
        }
    }
    return best;
}

std::optional<CallIndex> newest_observed_launch(const Capture& capture) {
    for (auto index = static_cast<CallIndex>(capture.calls.size()); index-- > 0;) {
        if (capture.calls[index].launch && capture.calls[index].observed) return index;
    }
    return std::nullopt;
}

}  // namespace texscope::trace
