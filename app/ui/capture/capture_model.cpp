#include "ui/capture/capture_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "device/cpu/cpu_device.h"
#include "io/image_file.h"
#include "replay/launch/replayer.h"
#include "trace/capture/describe.h"
#include "trace/capture/numba_parameters.h"
#include "trace/capture/reader.h"
#include "trace/texels/marked_texels.h"

namespace texscope::ui {
namespace {

using trace::CallIndex;

bool is_among(const std::vector<ResourceIndex>& list, const std::optional<ResourceIndex>& one) {
    return one && std::find(list.begin(), list.end(), *one) != list.end();
}

std::string why_no_resource(const trace::Capture& capture, const Selection& selection) {
    if (!selection.call && capture.ending && !capture.processes.empty())
        return "No texels here\nCUDA did not start, so no call reached it.";
    if (!selection.call)
        return capture.ending ? "No texels here\nNo CUDA call was recorded." : "No calls yet";
    return capture.calls_only ? "No texels were recorded\nThis capture holds calls only."
                              : "No texels here\nThis call uses no array and no memory.";
}

std::string why_no_snapshot(const trace::Capture& capture, const Subject& subject, Side side) {
    const ResourceIndex index = *subject.selection.resource;
    const CallIndex call = *subject.selection.call;
    const trace::RecordedResource& resource = capture.resources[index];
    const std::string name = trace::resource_name(capture, index);
    if (!subject.layout) {
        return fmt::format("These texels cannot be shown\n{} is compressed or packed: {}.", name,
                           resource.array.format);
    }
    if (capture.calls_only) return why_no_resource(capture, subject.selection);
    if (call < resource.created || (call == resource.created && side == left)) {
        return fmt::format("It does not exist yet\nCall {} makes {}.",
                           with_commas(resource.created + 1), name);
    }
    if (resource.parent) {
        const std::vector<trace::MappedSpan>& spans =
            capture.resources[*resource.parent].registration.spans;
        if (std::none_of(spans.begin(), spans.end(), [&](const trace::MappedSpan& span) {
                return span.map <= call && call <= span.unmap.value_or(call);
            }))
            return fmt::format("It is not mapped\nGL owns {} here, so its texels were not read.",
                               trace::resource_name(capture, *resource.parent));
    }
    if (subject.moment.after)
        return fmt::format("No earlier snapshot\nThis call is the first to fill {}.", name);
    if (subject.moment.first_seen) {
        return fmt::format("No snapshot yet\nThe first of {} is at call {}.", name,
                           with_commas(*subject.moment.first_seen + 1));
    }
    if (capture.budget_reached) {
        return fmt::format("No snapshot\nThe disk budget ran out at call {}.",
                           with_commas(*capture.budget_reached + 1));
    }
    return fmt::format("No snapshot\nNo observed launch or copy has reached {}.", name);
}

Subject subject_of(const trace::Capture& capture, const Selection& asked,
                   const trace::LayoutCorrections& corrections) {
    Subject subject{asked};
    Selection& selection = subject.selection;
    if (selection.call) subject.pictures_of_call = trace::pictures_of(capture, *selection.call);
    if (!selection.call || !selection.resource) {
        subject.snapshots.sides.fill({{}, why_no_resource(capture, selection)});
        return subject;
    }
    const CallIndex call = *selection.call;
    const ResourceIndex index = *selection.resource;
    subject.thinned = thinned_around(capture, call, index);
    const trace::RecordedResource& resource = capture.resources[index];
    selection.level = std::clamp(selection.level, 0, std::max(resource.array.levels, 1) - 1);
    if (resource.kind == ResourceKind::memory) {
        subject.guess =
            trace::guess_layout(capture, index, call, trace::correction_of(corrections, index));
        subject.layout = subject.guess->layout;
    } else {
        subject.layout = trace::array_layout(capture, index, selection.level);
    }
    subject.textures = trace::textures_on(capture, index, call);
    if (!is_among(subject.textures, selection.texture)) selection.texture.reset();
    if (!selection.texture && !subject.textures.empty()) selection.texture = subject.textures[0];

    SnapshotRequest& snapshots = subject.snapshots;
    if (subject.layout) {
        subject.moment = trace::moment_of(capture, index, selection.level, call);
        snapshots.layout = *subject.layout;
        snapshots.slice = selection.slice = std::min(selection.slice, subject.layout->slices - 1);
        const Format& format = *subject.layout->shape().format;
        snapshots.sampler.read_mode = natural_read_mode(format);
        if (selection.texture)
            snapshots.sampler = capture.resources[*selection.texture].view.sampler;
        snapshots.sampler.read_mode = read_mode_in_effect(format, snapshots.sampler.read_mode);
    }
    for (const Side side : {left, right}) {
        const auto& snapshot = side == left ? subject.moment.before : subject.moment.after;
        snapshots.sides[side] = snapshot
                                    ? SnapshotChoice{snapshot->hash}
                                    : SnapshotChoice{{}, why_no_snapshot(capture, subject, side)};
        if (snapshot && trace::is_thinned_out(capture, snapshot->hash))
            snapshots.sides[side] = {{},
                                     "Thinned out\nIt was deleted to stay within the disk budget. "
                                     "Replay to show makes it again."};
    }
    return subject;
}

std::vector<MarkedTexels> marks_of(const Recording& recording, const Subject& subject) {
    constexpr std::size_t most_findings_marked = 4;
    std::vector<MarkedTexels> marked;
    const Selection& selection = subject.selection;
    for (const Finding& finding : recording.findings()) {
        if (!subject.layout || finding.hits.empty() || finding.severity == Severity::note ||
            marked.size() == most_findings_marked)
            continue;
        std::vector<Region> regions =
            trace::marked_texels(recording.capture(), finding,
                                 {*selection.call, *selection.resource, selection.level,
                                  selection.slice, *subject.layout});
        if (regions.empty()) continue;
        const std::string_view rule = rule_info(finding.rule).id;
        marked.push_back({finding.where.line > 0
                              ? fmt::format("{}, line {}", rule, finding.where.line)
                              : std::string(rule),
                          finding.severity, std::move(regions)});
    }
    return marked;
}

}  // namespace

CaptureModel::CaptureModel(const std::filesystem::path& path, Shell& window, Log& messages,
                           Preferences& shared, std::function<void()> on_news)
    : Model(window, messages, shared, &Preferences::capture_layout),
      recording(path),
      texels(capture().folder, on_news),
      restorer(std::move(on_news)),
      follows(recording.is_live()) {
    view.tab = Tab::call;
    view.running = false;
}

void CaptureModel::show_line(const SourceLine& where) {
    focus_on(where);
    view.tab = Tab::source;
}

void CaptureModel::find_focused_line() {
    if (!line_to_find_ || recording.is_loading()) return;
    const SourceLine wanted = *std::exchange(line_to_find_, std::nullopt);
    turn_to_line(wanted.line, [&](const std::filesystem::path& file) {
        return file.filename() == std::filesystem::path(wanted.file).filename();
    });
    lesson_line_ = wanted.line;
    scroll_to_line.set();
}

void CaptureModel::save_texture(const std::string& key, const std::string& path) {
    save_and_log(path, texels.download(key), log);
    log.note("file", "saved " + path);
}

void CaptureModel::start_replay() {
    if (replay_.valid()) return;
    follows = false;
    refresh();
    attempt([&] {
        if (trace::is_numba_symbol(capture().kernels[call()->launch->kernel].symbol))
            throw UsageError(
                "the workbench compiles CUDA C++, and this kernel is Python; Debug steps through "
                "its PTX");
        replay_ = std::async(
            std::launch::async,
            [replay = plan_replay(capture(), *subject.selection.call, corrections)]() mutable {
                write_replay_files(replay);
                return std::move(replay);
            });
    });
}

std::vector<PinAction> CaptureModel::pin_actions(Side side) {
    const bool has_written = call() != nullptr && call()->launches_kernel() &&
                             std::ranges::count(call()->changed, subject.selection.resource) > 0;
    return side == right && has_written ? debug_pin_action(side) : std::vector<PinAction>();
}

void CaptureModel::debug(const DebugSubject& asked, Side /*side*/) {
    const std::optional<trace::CallIndex> launch =
        asked.finding ? asked.finding->call : selection.call;
    if (!launch || !capture().calls[*launch].launches_kernel())
        return log.error("debug", "select a launch to debug it");
    DebugSubject placed = asked;
    for (TexelPlace& texel : placed.texels)
        texel = {texel.x, texel.y, std::max(texel.z, static_cast<int>(subject.selection.slice)),
                 subject.selection.level};
    follows = false;
    const auto copy = [folder = capture().folder, launch,
                       target = asked.finding ? std::nullopt : subject.selection.resource,
                       layouts = corrections](const std::stop_token& stop) {
        constexpr double limit_seconds = 30;
        Log unheard;
        const std::unique_ptr<Device> device = make_cpu_device();
        return Replayer(trace::read_capture(folder), *device, {{.source = {}, .is_foreign = true}},
                        limit_seconds, unheard)
            .copy_launch(*launch, target, layouts, stop);
    };
    shell.debug({placed, copy, "Capture"});
}

std::optional<Replay> CaptureModel::take_replay() {
    if (!replay_.valid() || replay_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return std::nullopt;
    try {
        return replay_.get();
    } catch (const std::exception& error) {
        log.error("texscope", fmt::format("cannot take this launch: {}", error.what()));
        return std::nullopt;
    }
}

const trace::Call* CaptureModel::call() const {
    return selection.call ? &capture().calls[*selection.call] : nullptr;
}

void CaptureModel::turn_to(ResourceIndex resource) {
    if (selection.resource != resource) selection = {selection.call, resource};
    // Where the call changed other levels and not this one, the first of those.
    std::optional<int> changed_level;
    for (const trace::TexelSnapshot& taken : capture().resources[resource].snapshots) {
        if (taken.call != selection.call || !taken.after) continue;
        if (!changed_level || taken.level == selection.level) changed_level = taken.level;
    }
    if (changed_level && !keeps_resource) selection.level = *changed_level;
}

void CaptureModel::select(CallIndex index) {
    selection.call = index;
    place.reset();
    scroll_to_call.set();
    if (keeps_resource && selection.resource) return;
    const std::vector<ResourceIndex> pictures = trace::pictures_of(capture(), index);
    const std::vector<ResourceIndex>& changed = call()->changed;
    const std::optional<ResourceIndex> filtered =
        filter.resource ? trace::texels_behind(capture(), *filter.resource, index) : std::nullopt;
    if (filtered) return turn_to(*filtered);
    for (const Finding& finding : recording.findings()) {
        if (finding.call != index || !finding.texel || finding.hits.empty() ||
            finding.severity == Severity::note)
            continue;
        selection = {index, finding.resource, finding.level, finding.slice};
        return;
    }
    if (is_among(changed.empty() ? pictures : changed, selection.resource))
        return turn_to(*selection.resource);
    if (!pictures.empty()) return turn_to(pictures[0]);
    // A call such as a failing synchronize is best seen beside what was last worked on.
    for (CallIndex earlier = index; !selection.resource && earlier-- > 0;) {
        const trace::Call& work = capture().calls[earlier];
        if (!work.launch && !work.copy) continue;
        if (const auto used = trace::pictures_of(capture(), earlier); !used.empty())
            turn_to(used[0]);
    }
}

void CaptureModel::go_to_call(CallIndex index) {
    follows = false;
    select(index);
}

void CaptureModel::move(int direction, const std::function<bool(CallIndex)>& suits) {
    const std::vector<CallIndex>& listed = rows.calls();
    i64 row = selection.call ? static_cast<i64>(rows.row_of(*selection.call)) : 0;
    if (direction < 0 || (row < std::ssize(listed) && listed[row] == selection.call))
        row += direction;
    for (; row >= 0 && row < std::ssize(listed); row += direction) {
        if (!suits || suits(listed[row])) return go_to_call(listed[row]);
    }
}

void CaptureModel::move_to_launch(int direction) {
    move(direction, [this](CallIndex index) { return capture().calls[index].launch != nullptr; });
}

void CaptureModel::choose_resource(ResourceIndex resource) {
    described = resource;
    scroll_to_described.set();
    const std::optional<ResourceIndex> storage =
        trace::texels_behind(capture(), resource, selection.call.value_or(0));
    if (storage) turn_to(*storage);
    const trace::RecordedResource& chosen = capture().resources[resource];
    if (chosen.kind == ResourceKind::texture) selection.texture = resource;
    if (chosen.is_view() && chosen.view.level > 0) selection.level = chosen.view.level;
}

void CaptureModel::show_finding(const Finding& finding) {
    turn_to_finding(finding);
    if (finding.texel) go_to(*finding.texel);
}

void CaptureModel::turn_to_finding(const Finding& finding) {
    if (finding.call) go_to_call(*finding.call);
    if (finding.resource) choose_resource(*finding.resource);
    if (finding.texel) {
        selection.level = finding.level;
        selection.slice = finding.slice;
    }
    turn_to_line(finding.where.line,
                 [&](const std::string& file) { return file == finding.where.file; });
    view.tab = place && finding.where.line > 0 ? Tab::source : Tab::call;
}

void CaptureModel::turn_to_line(int line, const std::function<bool(const std::string&)>& is_file) {
    const auto consider = [&](const trace::Place& candidate) {
        if (!is_file(candidate.line.file) || candidate.copy.empty()) return;
        place = candidate;
        place->line.line = line;
    };
    for (const auto& [file, copy] : capture().kernel_files)
        consider({.line = {file}, .copy = copy});
    for (const trace::Place& caller : capture().places) consider(caller);
    for (const trace::Kernel& kernel : capture().kernels) consider(kernel.place);
}

void CaptureModel::correct_layout(const trace::LayoutCorrection& correction) {
    corrections[*selection.resource] = correction;
    subject_basis_.reset();
}

void CaptureModel::refresh() {
    rows.update(recording, filter);
    rows.follow(selection.call);
    if (restorer.has_news()) {
        restorer.finish(log);
        subject_basis_.reset();
    }
    if (subject_basis_ == selection && subject_revision_ == recording.revision()) return;
    subject_basis_ = selection;
    subject_revision_ = recording.revision();
    subject = subject_of(capture(), selection, corrections);
    subject.marked = marks_of(recording, subject);
}

}  // namespace texscope::ui
