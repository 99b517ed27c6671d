#include "ui/capture/viewer.h"

#include <fmt/format.h>

#include <utility>

#include "report/report.h"
#include "trace/capture/describe.h"
#include "ui/capture/keys.h"

namespace texscope::ui {
namespace {

/// One range for both panes, so that they can be compared, unless it would leave one of them flat.
/// Fresh memory may hold anything, so the left counts only once something has written it.
void set_automatic_ranges(CaptureModel& model, const SideInspection& shown) {
    constexpr double least_share = 0.25;
    const Format& format = *shown.shape.format;
    const ChannelStatistics after = colours_of(shown, model.view.shading);
    const std::optional<trace::TexelSnapshot>& earlier = model.subject.moment.before;
    const ChannelStatistics before = colours_of(model.inspection->sides[left], model.view.shading);
    ChannelStatistics both = after;
    if (earlier && earlier->after) both.merge(before);
    Range shared = range_to_show(both, format);
    const auto is_flattened = [&](const ChannelStatistics& values) {
        const Range own = range_to_show(values, format);
        return values.minimum < values.maximum &&
               own[1] - own[0] < least_share * (shared[1] - shared[0]);
    };
    model.view.left_range.reset();
    if (is_flattened(after) || is_flattened(before)) {
        model.view.left_range = range_to_show(before, format);
        shared = range_to_show(after, format);
    }
    model.view.shading.range =
        shared != Shading().range_for(format) ? std::optional(shared) : std::nullopt;
}

bool holds_plain_numbers(const Shape& shape) {
    return shape.format != nullptr && (shape.format->is_float() || shape.format->is_integer());
}

}  // namespace

CaptureViewer::CaptureViewer(Shell& shell, Screen& screen, const std::filesystem::path& path,
                             Preferences& preferences)
    : log_(print_log_entry),
      model_(std::filesystem::absolute(path).lexically_normal(), shell, log_, preferences,
             [&screen] { screen.wake(); }) {}

void CaptureViewer::start_as_asked(const WindowOptions& options) {
    const Json view = parse_json(options.workspace.view_json);
    model_.view = parse_view(options.workspace.view_json, log_);
    model_.view.running = false;
    if (!view.contains("tab")) model_.view.tab = Tab::call;
    if (options.history) model_.view.pin = Point{options.history->x, options.history->y};
    if (options.history) model_.view.tab = Tab::history;
    asked_call_ = options.call;
    must_have_asked_call_ = !options.screenshot.empty();
    if (options.call || !options.screenshot.empty()) model_.follows = false;
    // A screenshot must not wait for a program that is still running.
    if (!options.screenshot.empty()) model_.recording.stop_following();
}

std::string CaptureViewer::title() const { return folder().filename(); }

void CaptureViewer::read_on() {
    model_.attempt([&] { model_.recording.read_on(); });
    const trace::Capture& capture = model_.capture();
    // A note may be reworded as more is read, so they wait until the first reading is done.
    if (model_.recording.is_loading()) return;
    for (; notes_logged_ < capture.notes.size(); ++notes_logged_)
        log_.warning("capture", capture.notes[notes_logged_]);
    if (!capture.failure.empty() && !std::exchange(failure_logged_, true))
        log_.error("capture", capture.failure);
}

void CaptureViewer::choose_call() {
    const Recording& recording = model_.recording;
    const trace::Capture& capture = model_.capture();
    if (recording.is_loading()) return;
    const std::string title = std::exchange(asked_title_, {});
    // A mistake that CUDA has accepted shows only in the texels of a later call.
    const auto is_failure = [&](const Finding& finding) {
        return finding.severity == Severity::error && finding.call &&
               (capture.calls[*finding.call].result != 0 || capture.calls[*finding.call].launch);
    };
    if (!title.empty() && std::ranges::none_of(recording.findings(), is_failure)) {
        for (trace::CallIndex call = 0; call < capture.calls.size(); ++call) {
            if (trace::call_title(capture, call) == title) asked_call_ = call + 1;
        }
    }
    if (asked_call_ && *asked_call_ >= 1 && *asked_call_ <= capture.calls.size()) {
        model_.go_to_call(static_cast<trace::CallIndex>(*std::exchange(asked_call_, {}) - 1));
    } else if (asked_call_ && recording.is_complete()) {
        const std::string problem =
            fmt::format("there is no call {}: the capture has {}", *std::exchange(asked_call_, {}),
                        count_of(capture.calls.size(), "call"));
        if (must_have_asked_call_) throw UsageError(problem);
        log_.warning("texscope", problem);
    }
    if (capture.calls.empty()) return;
    const bool ends_badly = recording.is_complete() && has_error(recording.findings());
    if (model_.follows && !ends_badly) {
        const trace::CallIndex newest = trace::newest_observed_launch(capture).value_or(
            static_cast<trace::CallIndex>(capture.calls.size() - 1));
        if (model_.selection.call != newest) model_.select(newest);
    } else if (!model_.selection.call || model_.follows) {
        model_.select(trace::opening_call(capture, recording.findings()));
        for (const Finding& finding : recording.findings()) {
            if (finding.call != model_.selection.call || finding.severity == Severity::note ||
                (!finding.resource && finding.hits.empty()))
                continue;
            if (finding.hits.empty()) {
                model_.choose_resource(*finding.resource);
                break;
            }
            const Tab asked = model_.view.tab;
            model_.turn_to_finding(finding);
            if (asked != Tab::call) model_.view.tab = asked;
            break;
        }
    }
    model_.follows = model_.follows && !recording.is_complete();
}

void CaptureViewer::follow_range() {
    const auto& sides = model_.inspection->sides;
    const SideInspection& shown = sides[sides[right].absence.empty() ? right : left];
    ViewSettings& view = model_.view;
    if (!model_.inspection->is_ready() || model_.settle_range() || !shown.absence.empty()) return;
    // A camera and a range that suit one picture say nothing about one of another shape.
    if (const Shape before = std::exchange(shown_shape_, shown.shape); before.format != nullptr) {
        const bool has_target = view.pin && shown.shape.size.contains(*view.pin) &&
                                model_.panes.visible[right].contains(*view.pin);
        if (before.size != shown.shape.size && !has_target) view.fit = true;
        if (before.format != shown.shape.format)
            view.shading.range = view.left_range = automatic_range_ = {};
    }
    if (!shown.statistics || view.shading.range != automatic_range_ ||
        !holds_plain_numbers(shown.shape))
        return;
    set_automatic_ranges(model_, shown);
    automatic_range_ = view.shading.range;
}

void CaptureViewer::follow() {
    model_.attempt([&] { model_.texels.take_news(); });
    model_.inspection = model_.texels.inspection();
    read_on();
    choose_call();
    model_.refresh();
    const Recording& recording = model_.recording;
    if (recording.is_complete() && recording.is_checked() &&
        std::exchange(ends_in_workbench_, false)) {
        const auto is_in_host_code = [](const Finding& finding) {
            return finding.severity == Severity::error && finding.hits.empty();
        };
        if (model_.call() != nullptr && model_.call()->launch &&
            std::ranges::none_of(recording.findings(), is_in_host_code))
            model_.start_replay();
    }
    follow_range();
    if (shows_track() || track_.is_reading()) track_.update(model_);
    drawn_revision_ = model_.recording.revision();
}

void CaptureViewer::press(KeyPress key, bool typing) { handle_capture_key(model_, key, typing); }

std::vector<KeyHelp> CaptureViewer::key_help() const { return capture_key_help(); }

InspectionRequest CaptureViewer::request() const {
    return model_.inspection_request(holds_plain_numbers(model_.inspection->sampled_shape));
}

Report CaptureViewer::report() const {
    const Inspection& inspection = *model_.inspection;
    Report report{model_.texels.device().id, model_.texels.device().name};
    report.plan = Plan{input_key, output_key, inspection.sampled_shape, inspection.sampled_shape,
                       inspection.sampler};
    report.findings = model_.recording.findings();
    report.log = log_.entries();
    return report;
}

bool CaptureViewer::shows_track() const {
    return model_.view.tab == Tab::history || model_.view.tab == Tab::texel;
}

bool CaptureViewer::has_news() {
    read_on();
    return interop_.is_playing() || model_.texels.has_news() || model_.restorer.has_news() ||
           drawn_revision_ != model_.recording.revision();
}

bool CaptureViewer::is_waiting() const {
    return model_.is_preparing_replay() || model_.restorer.is_busy() || track_.is_reading() ||
           model_.texels.is_busy();
}

bool CaptureViewer::is_settled() const {
    return !is_waiting() && model_.texels.has_answered(model_.subject.snapshots, request()) &&
           !model_.is_fitting_range() && model_.recording.is_checked() &&
           drawn_revision_ == model_.recording.revision();
}

}  // namespace texscope::ui
