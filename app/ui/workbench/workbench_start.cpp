// What the workbench holds when it opens, and what it keeps for the next time.
#include <fmt/format.h>

#include <utility>

#include "pipeline/recovery.h"
#include "platform/files.h"

#include "ui/workbench/workbench.h"

namespace texscope::ui {
namespace {

/// What the command line says about the machine counts, whichever set-up is shown.
void apply_machine_options(const Settings& asked, Settings& settings) {
    const Settings usual;
    if (asked.device != usual.device) settings.device = asked.device;
    if (asked.transport != usual.transport) settings.transport = asked.transport;
    if (asked.timeout_seconds != usual.timeout_seconds)
        settings.timeout_seconds = asked.timeout_seconds;
    settings.checks = settings.checks && asked.checks;
}

}  // namespace

std::optional<Workspace> Workbench::recover_session() {
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    const std::optional<Incident> incident =
        recovery != nullptr ? recovery->take_incident() : std::nullopt;
    const std::optional<Session> session = incident ? load_session(*recovery) : std::nullopt;
    if (!session) return std::nullopt;
    model_.log.restore(session->log);
    model_.send(command::Recover{incident_finding(*incident, *session)});
    avoids_gpu_gl_ = must_avoid_gpu_gl(*incident, *session);
    if (avoids_gpu_gl_ && !session->avoids_gpu_gl) {
        model_.log.warning(
            "GL",
            "the window is now drawn in software, because this kind of GPU stalls GL after a "
            "kernel's fault; restart texscope to have interop again");
    }
    return Workspace{session->settings, session->view_json};
}

void Workbench::start() {
    const bool is_interactive = options_.screenshot.empty();
    const bool has_file = !options_.file.empty() && options_.capture.empty();
    const bool has_workspace = has_file && kind_of_file(options_.file) == FileKind::workspace;
    const bool chooses_scene = options_.chooses_scene && options_.capture.empty();
    opening_scene_ = options_.workspace;

    last_workspace_stamp_ = file_stamp(last_workspace_path());
    const std::optional<Workspace> recovered = recover_session();
    std::optional<Workspace> last =
        is_interactive && !recovered ? load_last_workspace(model_.log) : std::nullopt;
    // A draft is written while typing, so after a kill it is the later of the two.
    if (last && last->settings.pass().kernel.edited_text)
        model_.preferences.unshelve(last->settings);
    can_fall_back_ = last && !chooses_scene;
    const Workspace workspace = recovered.value_or(can_fall_back_ ? *last : opening_scene_);
    model_.settings = workspace.settings;
    model_.view = parse_view(workspace.view_json, model_.log);
    if (can_fall_back_) apply_machine_options(options_.workspace.settings, model_.settings);
    // The last workspace is about to be replaced by this one, and may hold unsaved edits.
    if (last && chooses_scene) model_.preferences.shelve(last->settings);
    if ((chooses_scene || can_fall_back_) && !recovered &&
        !model_.settings.pass().kernel.edited_text)
        model_.take_up_draft();

    if (has_file) model_.preferences.remember(options_.file);
    if (has_workspace) model_.workspace_path = options_.file;
    if (options_.history) model_.view.pin = {options_.history->x, options_.history->y};
    if (options_.history && options_.history->z > 0) model_.view.cursor = options_.history;
    if (options_.history) model_.view.tab = Tab::history;
    // A mistyped option, and a screenshot of the wrong thing, are refused instead.
    if (is_interactive && (has_workspace || can_fall_back_ || recovered)) model_.check_files();
    if (recovered) return;
    // With a capture, the steps on the command line were meant for that.
    if (options_.capture.empty() && (options_.steps || !is_interactive)) {
        model_.view.running = false;
        model_.send(command::Step{options_.steps.value_or(1)});
    } else {
        model_.set_running(model_.view.running);
    }
}

void Workbench::check_option_names() {
    const Snapshot& snapshot = *model_.snapshot;
    // A screenshot is refused instead.
    if (!options_.screenshot.empty() || !snapshot.program || snapshot.compiling ||
        snapshot.program->request.kernel.source !=
            options_.workspace.settings.pass().kernel.source ||
        std::exchange(has_checked_names_, true))
        return;
    model_.attempt([&] { require_known_names(options_.named_parameters, snapshot.passes); });
}

bool Workbench::set_aside(std::string_view name) {
    const std::filesystem::path path = config_folder() / name;
    const bool kept = model_.attempt([&] {
        make_config_folder();
        save_workspace(path, model_.workspace());
    });

    if (kept) model_.preferences.remember(path);
    return kept;
}

void Workbench::keep_before_replay() {
    const Settings& settings = model_.settings;
    if (model_.visit.own_setup &&
        (is_in_cache(settings.pass().kernel.source) || is_in_cache(settings.input.name)))
        return;
    model_.visit.own_setup = model_.workspace();
    set_aside("before-capture.texscope");
}

void Workbench::set_last_workspace_aside() {
    const std::string name = "unopened.texscope";
    const bool kept = set_aside(name);
    model_.log.warning(
        "texscope", fmt::format("the last workspace did not open, so this is the opening scene{}",
                                kept ? "; File > Recent has it as " + name : ""));
}

void Workbench::keep_edits() {
    Preferences& preferences = model_.preferences;
    if (!own_ && !model_.has_pending_workspace()) preferences.shelve(model_.settings);
    if (!options_.screenshot.empty() || preferences.drafts == preferences.stored_drafts) return;
    try {
        save_preferences(preferences);
    } catch (const FileError&) {
        return;  // closing tries again, and says so
    }
}

void Workbench::keep_for_next_start() {
    // Another window has closed meanwhile, perhaps with unsaved edits of its own.
    if (file_stamp(last_workspace_path()) != last_workspace_stamp_) {
        if (const std::optional<Workspace> theirs = load_last_workspace(model_.log))
            model_.preferences.shelve(theirs->settings);
    }
    const Workspace shown = own_.value_or(model_.workspace());
    // A launch is only a visit, until the user gives it a kernel of their own.
    const bool visits =
        is_in_cache(shown.settings.pass().kernel.source) || model_.visit.awaits_kernel;
    const Workspace ours = visits ? model_.visit.own_setup.value_or(shown) : shown;
    model_.preferences.shelve(ours.settings);
    model_.preferences.shelve(shown.settings);
    save_preferences(model_.preferences);
    save_workspace(last_workspace_path(), ours);
    last_workspace_stamp_ = file_stamp(last_workspace_path());
}

bool Workbench::has_unsaved_edits() const {
    const auto is_edited = [](const Pass& pass) { return pass.kernel.edited_text.has_value(); };
    return std::ranges::any_of(model_.settings.passes, is_edited) ||
           (own_ && std::ranges::any_of(own_->settings.passes, is_edited));
}

}  // namespace texscope::ui
