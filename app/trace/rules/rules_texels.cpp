// Rules about what was written to texels, and what was not.
#include <fmt/format.h>

#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

/// The level's last snapshot from before the call's own work; null if there is none.
const TexelSnapshot* snapshot_before(const RecordedResource& resource, CallIndex call, int level) {
    auto earlier = std::partition_point(
        resource.snapshots.begin(), resource.snapshots.end(), [&](const TexelSnapshot& one) {
            return one.call < call || (one.call == call && !one.after);
        });
    while (earlier != resource.snapshots.begin()) {
        if ((--earlier)->level == level) return &*earlier;
    }
    return nullptr;
}

Finding non_finite(const Checker& checker, ResourceIndex index, const TexelSnapshot& snapshot) {
    const Capture& capture = checker.capture;
    const Call& call = capture.calls[snapshot.call];
    Finding finding(
        Rule::non_finite_value,
        fmt::format("{} leaves NaN or infinity in {} of {}", call_title(capture, snapshot.call),
                    count_of(snapshot.non_finite, "texel"), checker.described(index)),
        "look for a division by zero, or a root or logarithm of a negative number");
    if (const ArrayInfo& array = capture.resources[index].array; array.texel) {
        const Extent size = array.size_at(snapshot.level);
        const u64 width = std::max<u64>(size.width, 1);
        finding.texel = {
            static_cast<int>(snapshot.first_non_finite % width),
            static_cast<int>(snapshot.first_non_finite / width % std::max<u64>(size.height, 1))};
        finding.slice = snapshot.first_non_finite / width / std::max<u64>(size.height, 1);
        finding.level = snapshot.level;
        finding.texture = resource_name(capture, index);
    }
    for (ResourceIndex other = 0; other < capture.resources.size(); ++other) {
        const RecordedResource& input = capture.resources[other];
        const bool is_read = !input.objects.empty() ||
                             std::count(call.resources.begin(), call.resources.end(), other) > 0;
        const TexelSnapshot* before = snapshot_before(input, snapshot.call, 0);
        if (other == index || !is_read || !input.is_alive_at(snapshot.call) || before == nullptr ||
            before->non_finite == 0)
            continue;
        finding.severity = Severity::note;
        finding.message += fmt::format("; {} held some already", resource_name(capture, other));
        break;
    }
    return finding;
}

void check_non_finite(Checker& checker, ResourceIndex index) {
    const RecordedResource& resource = checker.capture.resources[index];
    for (const TexelSnapshot& snapshot : resource.snapshots) {
        const Call& call = checker.capture.calls[snapshot.call];
        if (!snapshot.after || snapshot.non_finite == 0 || !call.launch || call.checked) continue;
        const TexelSnapshot* before = snapshot_before(resource, snapshot.call, snapshot.level);
        if (before == nullptr || before->non_finite < snapshot.non_finite)
            checker.raise(Rule::non_finite_value, snapshot.call, index,
                          [&] { return non_finite(checker, index, snapshot); });
    }
}

/// The launches' uses of the surface objects on one array.
struct SurfaceHistory {
    ResourceIndex surface = 0;  // the first surface object on the array
    std::vector<HandleUse> uses;
};

bool is_named_like_output(const std::string& quoted_name) {
    const std::string name = lower_case(quoted_name);
    return (contains(name, "out") && !contains(name, "layout")) || contains(name, "dst") ||
           contains(name, "dest") || contains(name, "target");
}

Finding unchanged(const Checker& checker, ResourceIndex index, ResourceIndex surface) {
    const ArrayInfo& array = checker.capture.resources[index].array;
    std::string hint =
        "if the kernel should write it, check its grid, its bounds test and its boundary mode";
    if (array.size.height == 1 && array.size.depth == 0)
        hint =
            "an array of height 1 is 2D, and surf1Dwrite to it is dropped: make it with height 0";
    if (array.size.height == 0 && array.size.depth == 0)
        hint = "an array of height 0 is 1D, and surf2Dwrite to it is dropped: call surf1Dwrite";
    return {Rule::surface_unchanged,
            fmt::format("no launch changed {}, which {} is on", checker.described(index),
                        resource_name(checker.capture, surface)),
            hint};
}

/// Reports a surface that no launch changed. A read-only surface is fine, so this needs a sign that
/// a write was intended.
void check_unchanged(Checker& checker, ResourceIndex index, const SurfaceHistory& history,
                     const std::vector<CallIndex>& launches) {
    const Capture& capture = checker.capture;
    const RecordedResource& array = capture.resources[index];
    const bool is_written = std::any_of(
        array.snapshots.begin(), array.snapshots.end(),
        [&](const TexelSnapshot& one) { return one.after && capture.calls[one.call].launch; });
    if (is_written || array.snapshots.empty()) return;
    const auto first = std::lower_bound(launches.begin(), launches.end(),
                                        capture.resources[history.surface].created);
    const auto last = std::lower_bound(first, launches.end(), array.ended.value_or(~CallIndex{0}));
    if (!std::all_of(first, last, [&](CallIndex call) { return capture.calls[call].observed; }))
        return;

    std::optional<CallIndex> blamed;
    const auto has_no_effect = [&](CallIndex call) { return capture.calls[call].changed.empty(); };
    for (const HandleUse& use : history.uses) {
        const MappedSpan* span =
            array.parent ? checker.span_before(*array.parent, use.call) : nullptr;
        const bool is_unmapped = span != nullptr && span->unmap && *span->unmap < use.call;
        if (is_unmapped || !capture.resources[*use.object].is_alive_at(use.call)) return;
        if (!blamed && is_named_like_output(checker.argument_name(use))) blamed = use.call;
    }
    // Require all launches to have no effect: a single one may just repeat a warm-up launch.
    if (!blamed && !history.uses.empty() &&
        std::all_of(history.uses.begin(), history.uses.end(),
                    [&](const HandleUse& use) { return has_no_effect(use.call); }))
        blamed = history.uses[0].call;
    if (history.uses.empty() && first != last && std::all_of(first, last, has_no_effect))
        blamed = *first;
    if (blamed)
        checker.raise(Rule::surface_unchanged, *blamed, index,
                      [&] { return unchanged(checker, index, history.surface); });
}

void check_read_only(Checker& checker, ResourceIndex index, const SurfaceHistory* history) {
    const Capture& capture = checker.capture;
    const RecordedResource& texels = capture.resources[index];
    const auto is_read_only_at = [&](CallIndex call) {
        const MappedSpan* span = checker.span_before(*texels.parent, call);
        return span != nullptr && span->read_only;
    };
    std::optional<CallIndex> writer;
    for (const TexelSnapshot& snapshot : texels.snapshots) {
        if (!writer && snapshot.after && is_read_only_at(snapshot.call)) writer = snapshot.call;
    }
    std::string what = writer ? call_title(capture, *writer) + " wrote" : "";
    for (const HandleUse& use : history != nullptr ? history->uses : std::vector<HandleUse>()) {
        const bool may_write =
            !capture.calls[use.call].observed || is_named_like_output(checker.argument_name(use));
        if (what.empty() && may_write && is_read_only_at(use.call))
            what = call_title(capture, use.call) + " got a surface on";
    }
    if (what.empty()) return;
    const CallIndex blamed =
        history != nullptr ? capture.resources[history->surface].created : *writer;
    checker.raise(Rule::write_to_read_only, blamed, index, [&] {
        return Finding(
            Rule::write_to_read_only,
            fmt::format("{} {}, which is mapped read-only, so GL never sees what is written", what,
                        resource_name(capture, *texels.parent)),
            "register and map it without the ReadOnly flag");
    });
}

}  // namespace

void check_texels(Checker& checker) {
    const Capture& capture = checker.capture;
    std::vector<CallIndex> launches;
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        if (capture.calls[index].launch) launches.push_back(index);
    }
    std::map<ResourceIndex, SurfaceHistory> histories;
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
        const RecordedResource& resource = capture.resources[index];
        if (resource.kind == ResourceKind::surface && resource.view.target)
            histories.try_emplace(*resource.view.target, SurfaceHistory{index, {}});
    }
    for (const HandleUse& use : checker.handle_uses) {
        const RecordedResource* object = use.object ? &capture.resources[*use.object] : nullptr;
        if (object != nullptr && object->kind == ResourceKind::surface && object->view.target)
            histories[*object->view.target].uses.push_back(use);
    }
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index) {
        check_non_finite(checker, index);
        const auto found = histories.find(index);
        const SurfaceHistory* history = found != histories.end() ? &found->second : nullptr;
        if (capture.resources[index].parent) check_read_only(checker, index, history);
        if (history != nullptr) check_unchanged(checker, index, *history, launches);
    }
}

}  // namespace texscope::trace
