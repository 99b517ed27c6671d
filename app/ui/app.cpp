#include "ui/app.h"

#include <backends/imgui_impl_opengl3.h>
#include <fmt/format.h>
#include <glad/gl.h>

// After GLAD, which stands in for GL/gl.h.
#include <GLFW/glfw3.h>

#include <csignal>
#include <utility>

#include "cli/commands.h"
#include "io/image_file.h"
#include "platform/files.h"
#include "ui/panels.h"
#include "ui/state_file.h"

namespace texscope::ui {
namespace {

using namespace std::chrono_literals;

// ImGui needs a few frames to settle after a change: popups and tables measure themselves first.
constexpr int frames_after_change = 3;
constexpr double typing_pause_seconds = 0.45;

volatile std::sig_atomic_t asked_to_end = 0;

}  // namespace

App::App(Screen& screen, const Options& options, Preferences preferences, Log& log)
    : screen_(screen),
      options_(options),
      model_(log),
      engine_context_(screen.context().make_sibling()),
      engine_(*engine_context_, log, [&screen] { screen.wake(); }) {
    model_.preferences = std::move(preferences);
    start();
}

void App::start() {
    Workspace workspace = options_.workspace;
    Lifeboat* const lifeboat = Lifeboat::inherited();
    const std::optional<Incident> incident =
        lifeboat != nullptr ? lifeboat->take_incident() : std::nullopt;
    if (const std::optional<Session> session = incident ? load_session(*lifeboat) : std::nullopt) {
        workspace = {session->settings, session->view_json};
        model_.log.restore(session->log);
        model_.commands.emplace_back(command::Recover{incident_finding(*incident, *session)});
        recovering_ = true;
        avoids_gpu_gl_ = must_avoid_gpu_gl(*incident, *session);
        if (avoids_gpu_gl_ && !session->avoids_gpu_gl) {
            model_.log.warning(
                "GL",
                "the window is now drawn in software, because this kind of GPU stalls GL after a "
                "kernel's fault; restart texscope to have interop again");
        }
    } else if (!options_.chooses_scene && file_stamp(last_workspace_path()) != 0) {
        can_fall_back_ =
            model_.attempt([&] { workspace = load_workspace(last_workspace_path(), model_.log); });
        // What the command line says about the machine still counts.
        const Settings& asked = options_.workspace.settings;
        if (asked.device != Settings().device) workspace.settings.device = asked.device;
        if (asked.transport != Settings().transport) workspace.settings.transport = asked.transport;
        if (asked.timeout_seconds != Settings().timeout_seconds)
            workspace.settings.timeout_seconds = asked.timeout_seconds;
        workspace.settings.checks = workspace.settings.checks && asked.checks;
    }
    model_.settings = workspace.settings;
    model_.view = parse_view(workspace.view_json, model_.log);
    if (options_.chooses_scene && !recovering_ && options_.screenshot.empty()) shelve_last_edits();
    if (!options_.file.empty()) model_.preferences.remember(options_.file);
    if (!options_.file.empty() && kind_of_file(options_.file) == FileKind::workspace)
        model_.workspace_path = options_.file;
    if (options_.history) model_.view.pin = options_.history;
    if (options_.history) model_.view.tab = Tab::history;
    if (recovering_) return;
    if (options_.steps || !options_.screenshot.empty()) {
        model_.commands.emplace_back(command::Step{options_.steps.value_or(1)});
    } else {
        model_.set_running(model_.view.running);
    }
}

/// The last workspace is about to be replaced by this one, and may hold unsaved edits.
void App::shelve_last_edits() {
    if (file_stamp(last_workspace_path()) != 0) {
        const Settings chosen = model_.settings;
        model_.attempt(
            [&] { model_.settings = load_workspace(last_workspace_path(), model_.log).settings; });
        model_.shelve_edits();
        model_.settings = chosen;
    }
    if (!model_.settings.kernel.edited_text) model_.take_up_draft();
}

void App::follow_engine() {
    model_.snapshot = engine_.snapshot();
    const Snapshot& snapshot = *model_.snapshot;
    if (!sent_settings_ || snapshot.commands_done < settings_command_) return;
    if (!snapshot.ready) {
        if (!std::exchange(can_fall_back_, false)) throw UsageError(snapshot.failure);
        model_.log.warning("texscope",
                           "the last workspace did not open, so this is the opening scene");
        model_.open_workspace(options_.workspace);
        sent_settings_.reset();
        return;
    }
    if (snapshot.settings != *sent_settings_) {
        // The engine refused them, and has logged why. What is being typed is not lost.
        std::optional<std::string> edits = model_.settings.kernel.edited_text;
        const std::string edited_from = model_.settings.edited_from;
        const bool same_kernel = model_.settings.kernel.source == snapshot.settings.kernel.source;
        sent_settings_ = model_.settings = snapshot.settings;
        if (same_kernel) model_.settings.kernel.edited_text = std::move(edits);
        if (same_kernel) model_.settings.edited_from = edited_from;
    }
    if (snapshot.commands_done == last_command_) model_.view.running = snapshot.running;

    // A file of plain numbers can hold any range, and would show as all black or all white.
    const Format& format = *snapshot.plan.input.format;
    if (std::exchange(shown_input_, snapshot.settings.input.name) != snapshot.settings.input.name) {
        checks_new_range_ =
            !find_pattern(shown_input_) && !model_.view.shading.range && format.is_integer();
    }
    const bool answered =
        snapshot.inspection.request.wants_statistics && snapshot.commands_done == last_command_;
    if (const std::optional<Range> range = answered ? measured_range(model_) : std::nullopt) {
        const bool beyond = std::exchange(checks_new_range_, false) &&
                            ((*range)[0] < 0 || (*range)[1] > format.white());
        if (std::exchange(model_.wants_range_fit, false) || model_.view.follow_range || beyond)
            model_.view.shading.range = range;
    }
}

InspectionRequest App::inspection_request() const {
    const ViewSettings& view = model_.view;
    InspectionRequest request{view.textures, model_.visible, model_.wants_cells, model_.hover,
                              view.pin};
    // Around the input, any of its texels can be in view.
    if (view.shading.surround && !model_.wants_cells)
        request.visible = {{0, 0}, model_.snapshot->plan.input.size, model_.visible.stride};
    if (view.tab == Tab::sampler && view.probe)
        request.probe_bits = bits_as<std::array<u32, 2>>(*view.probe);
    request.wants_statistics = view.tab == Tab::histogram || view.follow_range ||
                               model_.wants_range_fit || checks_new_range_;
    for (const Side side : {left, right}) {
        const Format* format = model_.snapshot->inspection.sides[side].shape.format;
        if (view.tab != Tab::histogram || format == nullptr) continue;
        const Range range = view.shading.range_for(*format);
        request.histogram_ranges[side] = {std::min(range[0], range[1]),
                                          std::max(range[0], range[1])};
    }
    request.wants_difference = view.shading.difference;
    request.wants_history = view.tab == Tab::history;
    request.wants_marks = view.shading.faults;
    return request;
}

void App::update_engine() {
    const bool mid_word = model_.last_keystroke >= 0 &&
                          ImGui::GetTime() - model_.last_keystroke < typing_pause_seconds &&
                          model_.commands.empty();
    // Kept first: what is sent next may be what ends this process.
    keep_session();
    engine_.inspect(inspection_request(), model_.mouse);
    if (sent_settings_ != model_.settings && !mid_word) {
        sent_settings_ = model_.settings;
        last_command_ = settings_command_ = engine_.send(command::Configure{model_.settings});
    }
    for (Command& command : std::exchange(model_.commands, {}))
        last_command_ = engine_.send(std::move(command));
    if (window_.views().is_current()) engine_.frame_shown(*model_.snapshot);
}

void App::keep_session() {
    Lifeboat* const lifeboat = Lifeboat::inherited();
    if (lifeboat == nullptr || (kept_settings_ == model_.settings && kept_view_ == model_.view &&
                                kept_log_revision_ == model_.log.revision() &&
                                kept_target_ == model_.snapshot->device.target))
        return;
    if (kept_settings_.kernel.source != model_.settings.kernel.source &&
        options_.screenshot.empty()) {
        // Drafts of other kernels are in the preferences.
        model_.attempt([&] { save_preferences(model_.preferences); });
    }
    kept_settings_ = model_.settings;
    kept_view_ = model_.view;
    kept_log_revision_ = model_.log.revision();
    store_session(*lifeboat, {model_.settings,
                              view_json(model_.view),
                              model_.log.entries(),
                              {},
                              model_.snapshot->device.target,
                              avoids_gpu_gl_});
    kept_target_ = model_.snapshot->device.target;
}

bool App::is_settled() const {
    const Snapshot& snapshot = *model_.snapshot;
    return snapshot.ready && (snapshot.idle || (snapshot.running && !snapshot.compiling)) &&
           snapshot.commands_done == last_command_ && sent_settings_ == model_.settings &&
           snapshot.inspection.request == inspection_request() && window_.views().is_current() &&
           !model_.wants_range_fit;
}

void App::draw_frame() {
    follow_engine();
    ImGui_ImplOpenGL3_NewFrame();
    const ScreenEvents events = screen_.begin_frame();
    const bool typing = ImGui::GetIO().WantTextInput;
    ImGui::NewFrame();
    named_items().clear();
    const bool in_popup =
        ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId | ImGuiPopupFlags_AnyPopupLevel);
    escape_pressed() =
        std::any_of(events.keys.begin(), events.keys.end(),
                    [](const KeyPress& press) { return press.key == GLFW_KEY_ESCAPE; });
    if (model_.snapshot->ready && !in_popup) {
        for (const KeyPress& press : events.keys) handle_key(model_, press, typing);
    }
    for (const std::string& path : events.dropped_files) model_.open(path);
    model_.wants_quit = model_.wants_quit || events.close_requested;
    window_.draw(model_, engine_);
    update_engine();

    ImGui::Render();
    screen_.bind();
    const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(color::panel);
    glClearColor(ground.x, ground.y, ground.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    const std::string title =
        std::filesystem::path(model_.settings.kernel.source).filename().string() + " - texscope";
    if (std::exchange(title_, title) != title) screen_.set_title(title);
}

int App::run_interactively() {
    std::signal(SIGTERM, [](int) { asked_to_end = 1; });
    std::signal(SIGINT, [](int) { asked_to_end = 1; });
    const bool scripted = !options_.state_file.empty();
    int frames_owed = frames_after_change;
    int frames_since_input = 0;
    bool ticking = false;
    while (!model_.wants_quit && asked_to_end == 0) {
        // While running, the engine's frames set the pace; otherwise an idle window draws nothing.
        const bool follows_engine = model_.snapshot->running && model_.snapshot->can_step;
        const double busy_wait = follows_engine ? 0.03 : 0;
        const auto input_time = std::chrono::steady_clock::now();
        const bool had_input =
            screen_.wait(frames_owed > 0 ? busy_wait : (scripted ? 0.01 : (ticking ? 0.05 : 0.25)));
        if (had_input) frames_since_input = 0;
        if (had_input || engine_.snapshot() != model_.snapshot) frames_owed = frames_after_change;
        if (frames_owed > 0 || ticking) {
            frames_owed = std::max(frames_owed - 1, 0);
            ++frames_since_input;
            draw_frame();
            screen_.present();
            ticking = take_tooltip_pending() || sent_settings_ != model_.settings ||
                      !window_.views().is_current();
        }
        if (!scripted) continue;
        const bool settled = is_settled() && frames_since_input >= frames_after_change;
        model_.attempt([&] {
            write_file_atomically(options_.state_file,
                                  {state_json(model_, window_, settled, input_time)},
                                  Durability::quick);
        });
    }
    model_.preferences.window_size = screen_.size();
    model_.attempt([&] {
        save_preferences(model_.preferences);
        save_workspace(last_workspace_path(), model_.workspace());
    });
    // A kernel cannot be interrupted, and nobody wants to wait for it to close a window.
    if (!engine_.stop(500ms)) _exit(exit_done);
    return exit_done;
}

int App::take_screenshot() {
    const auto settle = [&] {
        for (int calm = 0; calm < frames_after_change + 1; calm = is_settled() ? calm + 1 : 0) {
            screen_.wait(calm > 0 || last_command_ == 0 ? 0 : 0.1);
            draw_frame();
        }
    };
    settle();
    const Image picture = read_framebuffer(screen_.pixels());
    Report report = report_of(*model_.snapshot);
    if (model_.snapshot->program)
        require_accepted_parameters(options_, model_.snapshot->plan,
                                    model_.snapshot->program->signature);
    save_image(options_.screenshot, picture);
    if (!options_.output.empty() && (model_.snapshot->progress.step > 0 || options_.steps == 0U)) {
        const u64 failures = model_.snapshot->failures;
        model_.commands.emplace_back(
            command::Save{options_.steps == 0U ? input_key : output_key, options_.output});
        settle();
        if (model_.snapshot->failures != failures) throw FileError(model_.snapshot->failure);
    }
    report.log = model_.log.entries();
    return print_report(report, options_.json);
}

}  // namespace texscope::ui
