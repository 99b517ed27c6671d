#include "ui/workbench/workbench.h"

#include <fmt/format.h>

#include <utility>

#include "compile/builtins.h"
#include "core/image/patterns.h"
#include "pipeline/recovery.h"
#include "platform/files.h"
#include "ui/shell/state_file.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

constexpr std::chrono::milliseconds noticeable_wait(300);

}  // namespace

Workbench::Workbench(Shell& shell, Screen& screen, const WindowOptions& options,
                     Preferences& preferences, Log& log)
    : options_(options),
      model_(shell, log, preferences),
      engine_context_(screen.context().make_sibling()),
      engine_(*engine_context_, log, [&screen] { screen.wake(); }) {
    start();
}

void Workbench::follow() {
    model_.snapshot = engine_.snapshot();
    const Snapshot& snapshot = *model_.snapshot;
    model_.inspection = {model_.snapshot, &snapshot.inspection};
    if (snapshot.commands_done == last_command_) answered_at_ = std::chrono::steady_clock::now();
    model_.is_kept_waiting = std::chrono::steady_clock::now() - answered_at_ > noticeable_wait;
    if (!sent_settings_ || snapshot.commands_done < settings_command_) return;
    if (!snapshot.ready) {
        if (!std::exchange(can_fall_back_, false)) throw UsageError(snapshot.failure);
        set_last_workspace_aside();
        model_.open_workspace(opening_scene_);
        sent_settings_.reset();
        return;
    }
    const bool refused = snapshot.settings != *sent_settings_;
    if (model_.has_pending_workspace() && sent_settings_ == model_.settings) {
        model_.settle_pending_workspace(!refused);
        sent_settings_ = snapshot.settings;
    } else if (refused && !model_.has_pending_workspace()) {
        // The engine refused them, and has logged why. What is being typed is not lost.
        std::optional<std::string> edits = model_.settings.pass().kernel.edited_text;
        const std::string edited_from = model_.settings.pass().edited_from;
        const bool same_kernel =
            model_.settings.pass().kernel.source == snapshot.settings.pass().kernel.source;
        sent_settings_ = model_.settings = snapshot.settings;
        if (same_kernel) model_.settings.pass().kernel.edited_text = std::move(edits);
        if (same_kernel) model_.settings.pass().edited_from = edited_from;
    }
    if (snapshot.commands_done == last_command_) model_.view.running = snapshot.running;
    check_option_names();
    follow_input_kind();
    follow_range();
    pass_recorded_arguments();
    for (const auto& action : std::exchange(when_ready_, {})) action();
}

void Workbench::follow_input_kind() {
    const Snapshot& snapshot = *model_.snapshot;
    Settings& settings = model_.settings;
    if (snapshot.settings != settings ||
        std::exchange(fitted_input_, settings.input.name) == settings.input.name)
        return;
    const KernelChoice& kernel = settings.pass().kernel;
    const Geometry geometry = snapshot.texture(input_key)->shape.geometry;
    if (settings.has_pass_list() || find_builtin(kernel.source) == nullptr || kernel.edited_text ||
        kernel.source == "copy")
        return;
    const bool is_volume = geometry == Geometry::volume;
    if (kernel.source == "raycast"
            ? is_volume
            : geometry == Geometry::plane || geometry == Geometry::linear_memory)
        return;
    const Settings before = settings;
    settings = with_kernel(before, is_volume ? "raycast" : "copy");
    settings.input = before.input;
    settings.size = before.size;
    settings.format = before.format;
    settings.kind = before.kind;
    model_.log.note("kernel", fmt::format("{} does not read a {} texture, so the kernel is now {}",
                                          before.pass().kernel.source, name_of(geometry),
                                          settings.pass().kernel.source));
    if (!model_.view.running) model_.step();
}

void Workbench::follow_range() {
    const Snapshot& snapshot = *model_.snapshot;
    // A file of plain numbers can hold any range, and would show as all black or all white.
    // A picture in floats may be meant to be brighter than white in places.
    const Shape& shape = snapshot.texture(input_key)->shape;
    const Format& format = *shape.format;
    const bool holds_numbers =
        format.is_integer() || (format.is_float() && shape.geometry == Geometry::volume);
    if (std::exchange(shown_input_, snapshot.settings.input.name) != snapshot.settings.input.name) {
        checks_new_range_ =
            !find_pattern(shown_input_) && !model_.view.shading.range && holds_numbers;
    }
    const bool answered = snapshot.inspection.request.wants_statistics &&
                          snapshot.commands_done == last_command_ &&
                          (snapshot.idle || snapshot.running);
    if (!answered || model_.settle_range()) return;
    const std::optional<Range> range = model_.measured_range();
    if (range && std::exchange(checks_new_range_, false) &&
        ((*range)[0] < 0 || (*range)[1] > format.white()))
        model_.view.shading.range = range;
}

void Workbench::leave() {
    // The model is not updated while it is away, and so remembers whether it ran.
    for (Command& command : model_.take_commands()) engine_.send(std::move(command));
    last_command_ = engine_.send(command::Run{false});
}

void Workbench::come_back() { last_command_ = engine_.send(command::Run{model_.view.running}); }

void Workbench::open(FileChoice file) {
    if (model_.snapshot->ready) return model_.open(file);
    when_ready_.emplace_back([this, file = std::move(file)] { model_.open(file); });
}

void Workbench::take(Replay replay, const std::optional<Range>& range) {
    when_ready_.emplace_back([this, range, replay = std::move(replay)] {
        keep_before_replay();
        // Paused, because the kernel must not run before it has its arguments.
        model_.take_commands();
        last_command_ = engine_.send(command::Run{false});
        if (replay.has_source) model_.preferences.shelve(model_.settings);
        model_.settings = replay.applied_to(model_.settings);
        if (replay.has_source) model_.take_up_draft();
        model_.view = {};
        model_.view.running = false;
        model_.view.shading.range = range;
        model_.workspace_path.clear();
        model_.send(command::Reset{true});
        model_.visit.arguments = replay.arguments;
        model_.visit.awaits_kernel = !replay.has_source;
        model_.log.note("capture", replay.summary);
        for (const std::string& loss : replay.losses) model_.log.warning("capture", loss);
        if (replay.has_source) return;
        model_.ask_to_open({.title = "The capture has no source: open the file that holds " +
                                     printable(replay.arguments.entry()),
                            .on_cancel = [this] { model_.end_visit(); }});
        model_.log.warning("capture",
                           fmt::format("the capture has no source for {}; the file that you open "
                                       "for it runs with the recorded settings and arguments",
                                       replay.arguments.entry()));
    });
}

void Workbench::show_lesson(const Workspace& workspace, u64 steps) {
    if (!own_) {
        own_ = model_.workspace();
        own_path_ = std::exchange(model_.workspace_path, {});
    }
    model_.take_commands();
    last_command_ = engine_.send(command::Run{false});
    if (model_.settings.pass().kernel.source == lesson_kernel_)
        lesson_edits_[lesson_kernel_] = model_.settings.pass().kernel.edited_text;
    model_.settings = workspace.settings;
    model_.view = parse_view(workspace.view_json, model_.log);
    model_.view.running = false;
    lesson_kernel_ = workspace.settings.pass().kernel.source;
    if (const std::optional<std::string>& edits = lesson_edits_[lesson_kernel_])
        model_.attempt([&] { model_.edit_source({}, read_text_file(lesson_kernel_), *edits); });
    model_.send(command::Reset{});
    model_.send(command::Step{steps});
}

void Workbench::end_lesson() {
    if (!own_) return;
    const bool has_left = has_left_lesson();
    const Workspace own = *std::exchange(own_, std::nullopt);
    if (has_left) {
        // Its unsaved edits become a draft, as if it had been the kernel that was left.
        model_.preferences.shelve(own.settings);
        // A new kernel inherits the size, format and sampler of the last, which were the lesson's.
        model_.settings.size = own.settings.size;
        model_.settings.format = own.settings.format;
        model_.settings.sampler =
            with_kernel(own.settings, model_.settings.pass().kernel.source).sampler;
        if (!model_.settings.pass().kernel.edited_text) model_.take_up_draft();
        return;
    }
    lesson_edits_[lesson_kernel_] = model_.settings.pass().kernel.edited_text;
    model_.discard_edits();
    model_.open_workspace(own);
    model_.workspace_path = own_path_;
}

void Workbench::pass_recorded_arguments() {
    const Snapshot& snapshot = *model_.snapshot;
    if (!model_.visit.arguments || snapshot.commands_done != last_command_ || !snapshot.program ||
        snapshot.program->request.kernel != model_.settings.pass().kernel)
        return;
    const Signature& signature = snapshot.program->signature;
    const bool suit = model_.visit.arguments->suit(signature);
    if (!suit && model_.visit.awaits_kernel) return;
    const RecordedArguments recorded = *std::exchange(model_.visit.arguments, std::nullopt);
    model_.visit.awaits_kernel = false;
    if (!suit) {
        return model_.log.warning(
            "capture",
            fmt::format("{} does not take the {} that {} was launched with; set them "
                        "under Parameters",
                        signature.entry, count_of(recorded.launch().arguments.size(), "argument"),
                        recorded.entry()));
    }
    for (const std::string& loss : recorded.apply(signature, model_.settings))
        model_.log.warning("capture", loss);
    model_.send(command::Reset{});
    model_.focus_on(signature.where);
    if (recorded.are_complete) return model_.step();
    model_.log.warning("capture",
                       "the kernel has not run, as it would not get all that it had in the "
                       "program; Step runs it anyway");
}

void Workbench::update_engine() {
    const bool mid_word = model_.is_typing() && !model_.has_commands();
    model_.follow_passes();
    // Kept first: what is sent next may be what ends this process.
    keep_session();
    engine_.inspect(model_.inspection_request(checks_new_range_), model_.panes.mouse);
    if (sent_settings_ != model_.settings && !mid_word) {
        keep_edits();
        sent_settings_ = model_.settings;
        last_command_ = settings_command_ = engine_.send(command::Configure{model_.settings});
    }
    for (Command& command : model_.take_commands())
        last_command_ = engine_.send(std::move(command));
    if (views_.is_current()) engine_.frame_shown(*model_.snapshot);
}

void Workbench::keep_session() {
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    if (recovery == nullptr || (kept_settings_ == model_.settings && kept_view_ == model_.view &&
                                kept_log_revision_ == model_.log.revision() &&
                                kept_target_ == model_.snapshot->device.target))
        return;
    kept_settings_ = model_.settings;
    kept_view_ = model_.view;
    kept_log_revision_ = model_.log.revision();
    store_session(*recovery, {model_.settings,
                              view_json(model_.view),
                              model_.log.entries(),
                              {},
                              model_.snapshot->device.target,
                              avoids_gpu_gl_});
    kept_target_ = model_.snapshot->device.target;
}

bool Workbench::is_settled() const {
    const Snapshot& snapshot = *model_.snapshot;
    return snapshot.ready && (snapshot.idle || (snapshot.running && !snapshot.compiling)) &&
           snapshot.commands_done == last_command_ && sent_settings_ == model_.settings &&
           snapshot.inspection.request == model_.inspection_request(checks_new_range_) &&
           views_.is_current() && !model_.is_fitting_range() && when_ready_.empty() &&
           !model_.is_exporting() && !model_.has_pending_workspace();
}

bool Workbench::is_waiting() const {
    return model_.snapshot->commands_done != last_command_ || sent_settings_ != model_.settings ||
           !views_.is_current() || interop_.is_playing() || model_.snapshot->compiling ||
           model_.is_exporting();
}

Activity Workbench::activity() const {
    const Snapshot& snapshot = *model_.snapshot;
    return {snapshot.running && snapshot.can_step, snapshot.idle, snapshot.frames};
}

Report Workbench::report() const {
    Report report = report_of(*model_.snapshot);
    report.log = model_.log.entries();
    return report;
}

std::string Workbench::title() const {
    return std::filesystem::path(model_.settings.pass().kernel.source).filename();
}

Json Workbench::state() const {
    const Snapshot& snapshot = *model_.snapshot;
    Json json = model_state(model_, report(), source_.marked_line());
    json.update({{"mode", "workbench"},
                 {"running", snapshot.running},
                 {"engine_frames", snapshot.frames},
                 {"settings", parse_json(settings_json(model_.settings))},
                 {"verdict", verdict_},
                 {"source_file", source_.file()},
                 {"source_turned_to", source_.revealed_line()},
                 {"counters",
                  {{"maps", snapshot.counters.maps},
                   {"unmaps", snapshot.counters.unmaps},
                   {"allocations", snapshot.counters.allocations},
                   {"objects_created", snapshot.counters.objects_created}}}});
    json["interop"] = interop_.state();
    return json;
}

}  // namespace texscope::ui
