#include "ui/capture/viewer.h"

#include <fmt/format.h>

#include <utility>

#include "cli/report.h"
#include "trace/capture/describe.h"
#include "ui/capture/keys.h"

namespace texscope::ui {
namespace {

using namespace std::chrono_literals;

/// Numbers can have any range, and would often show as all black or all white. The left side
/// counts only once something has written it, as fresh memory may hold anything.
std::optional<Range> range_to_show(const CaptureModel& model, const SideInspection& shown) {
    const Format& format = *shown.shape.format;
    ChannelStatistics all;
    const std::optional<Statistics>& before = model.snapshot->inspection.sides[left].statistics;
    const std::array<bool, 4> channels = model.view.shading.channels_for(format);
    for (int c = 0; c < 3; ++c) {
        if (channels[c]) all.merge(shown.statistics->channel[c]);
        if (channels[c] && before && model.subject.moment.before &&
            model.subject.moment.before->after)
            all.merge(before->channel[c]);
    }
    const bool is_beyond =
        all.minimum < -0.05 * format.white() || all.maximum > 1.05 * format.white();
    const bool is_faint = all.maximum > 0 && all.maximum < format.white() / 16;
    if (!all.has_finite() || (!is_beyond && !is_faint)) return std::nullopt;
    const Range range{std::min(all.minimum, 0.0), std::max(all.maximum, 0.0)};
    return std::isfinite(static_cast<float>(range[1] - range[0])) ? std::optional(range)
                                                                  : std::nullopt;
}

bool holds_plain_numbers(const Shape& shape) {
    return shape.format != nullptr && (shape.format->is_float() || shape.format->is_integer());
}

}  // namespace

CaptureViewer::CaptureViewer(Screen& screen, const std::filesystem::path& path,
                             Preferences& preferences)
    : log_(print_log_entry),
      model_(std::filesystem::absolute(path).lexically_normal(), log_, preferences),
      snapshot_files_(std::make_shared<trace::SnapshotFiles>(folder())),
      engine_context_(screen.context().make_sibling()),
      engine_(*engine_context_, log_, [&screen] { screen.wake(); }) {}

void CaptureViewer::start_as_asked(const Options& options) {
    const Json view = parse_json(options.workspace.view_json);
    model_.view = parse_view(options.workspace.view_json, log_);
    model_.view.running = false;
    if (!view.contains("tab")) model_.view.tab = Tab::call;
    if (options.history) model_.view.pin = options.history;
    if (options.history) model_.view.tab = Tab::history;
    asked_call_ = options.call;
    must_have_asked_call_ = !options.screenshot.empty();
    if (options.call || !options.screenshot.empty()) model_.follows = false;
    // A picture of a program that runs on would never be finished.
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
    for (trace::CallIndex call = 0;
         !title.empty() && !has_error(recording.findings()) && call < capture.calls.size();
         ++call) {
        if (trace::call_title(capture, call) == title) asked_call_ = call + 1;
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
            if (finding.call != model_.selection.call || !finding.resource ||
                finding.severity == Severity::note)
                continue;
            model_.choose_resource(*finding.resource);
            break;
        }
    }
    model_.follows = model_.follows && !recording.is_complete();
}

void CaptureViewer::follow_range() {
    const Snapshot& snapshot = *model_.snapshot;
    const auto& sides = snapshot.inspection.sides;
    const SideInspection& shown = sides[sides[right].absence.empty() ? right : left];
    ViewSettings& view = model_.view;
    if (!snapshot.ready || !shown.absence.empty()) {
        model_.wants_range_fit = false;
        return;
    }
    // A camera and a range that suit one picture say nothing about one of another shape.
    if (const Shape before = std::exchange(shown_shape_, shown.shape); before.format != nullptr) {
        const bool has_target = view.pin && shown.shape.size.contains(*view.pin) &&
                                model_.visible[right].contains(*view.pin);
        if (before.size != shown.shape.size && !has_target) view.fit = true;
        if (before.format != shown.shape.format) view.shading.range = automatic_range_ = {};
    }
    if (!shown.statistics) return;
    if (std::exchange(model_.wants_range_fit, false) || view.follow_range) {
        view.shading.range = measured_range(model_);
    } else if (view.shading.range == automatic_range_ && holds_plain_numbers(shown.shape)) {
        view.shading.range = automatic_range_ = range_to_show(model_, shown);
    }
}

void CaptureViewer::follow() {
    model_.snapshot = engine_.snapshot();
    read_on();
    choose_call();
    model_.refresh();
    follow_range();
    if (shows_track() || track_.is_reading()) track_.update(model_);
    drawn_revision_ = model_.recording.revision();
}

void CaptureViewer::press(KeyPress key, bool typing) { handle_capture_key(model_, key, typing); }

void CaptureViewer::start_replay() {
    if (!std::exchange(model_.wants_replay, false) || replay_.valid()) return;
    const Selection& selection = model_.subject.selection;
    model_.follows = false;
    model_.attempt([&] {
        replay_ = std::async(std::launch::async,
                             [replay = plan_replay(model_.capture(), *selection.call,
                                                   model_.corrections, selection.slice)]() mutable {
                                 write_replay_files(replay);
                                 return std::move(replay);
                             });
    });
    model_.is_preparing_replay = replay_.valid();
}

std::optional<Replay> CaptureViewer::take_replay() {
    if (!replay_.valid() || replay_.wait_for(0s) != std::future_status::ready) return std::nullopt;
    model_.is_preparing_replay = false;
    try {
        return replay_.get();
    } catch (const std::exception& error) {
        log_.error("texscope", fmt::format("cannot take this launch: {}", error.what()));
        return std::nullopt;
    }
}

InspectionRequest CaptureViewer::request() const {
    return inspection_request(model_, holds_plain_numbers(model_.snapshot->plan.output));
}

void CaptureViewer::update_engine() {
    start_replay();
    model_.refresh();
    engine_.inspect(request(), {});
    // One at a time: a program can launch faster than its snapshots can be shown.
    const bool is_free = model_.snapshot->commands_done == last_command_;
    if (is_free && !model_.recording.is_loading() && sent_stills_ != model_.subject.stills) {
        sent_stills_ = model_.subject.stills;
        stills_sent_at_ = ImGui::GetTime();
        last_command_ = engine_.send(command::ShowStills{snapshot_files_, *sent_stills_});
    }
    for (Command& command : std::exchange(model_.commands, {}))
        last_command_ = engine_.send(std::move(command));
}

bool CaptureViewer::shows_track() const {
    return model_.view.tab == Tab::history || model_.view.tab == Tab::texel;
}

bool CaptureViewer::has_news() {
    read_on();
    return interop_.is_playing() || engine_.snapshot() != model_.snapshot ||
           drawn_revision_ != model_.recording.revision();
}

bool CaptureViewer::is_waiting() const {
    return !views_.is_current() || replay_.valid() || track_.is_reading() ||
           model_.snapshot->commands_done != last_command_;
}

bool CaptureViewer::is_settled() const {
    const Snapshot& snapshot = *model_.snapshot;
    return snapshot.ready && !is_waiting() && sent_stills_ == model_.subject.stills &&
           snapshot.inspection.request == request() && !model_.wants_range_fit &&
           model_.recording.is_checked() && drawn_revision_ == model_.recording.revision();
}

}  // namespace texscope::ui
