#include "ui/shell/app.h"

#include <fmt/format.h>
#include <glad/gl.h>
#include <imgui_impl_opengl3.h>

// After GLAD, which stands in for GL/gl.h.
#include <GLFW/glfw3.h>

#include <csignal>
#include <utility>

#include "cli/commands.h"
#include "doctor/gather.h"
#include "io/image_file.h"
#include "platform/files.h"
#include "platform/recovery_memory.h"
#include "trace/capture/reader.h"
#include "ui/shell/frame_timer.h"
#include "ui/shell/state_file.h"

namespace texscope::ui {
namespace {

using namespace std::chrono_literals;

// ImGui needs a few frames to settle after a change: popups and tables measure themselves first.
constexpr int frames_after_change = 3;

volatile std::sig_atomic_t asked_to_end = 0;

}  // namespace

App::App(Screen& screen, const Options& options, Preferences preferences, Log& log)
    : screen_(screen), options_(options), preferences_(std::move(preferences)), log_(log) {
    const RecoveryMemory* const recovery = RecoveryMemory::inherited();
    if (options.opens_lesson() && (recovery == nullptr || !recovery->incident())) {
        open_lesson(options.lesson.name);
        lesson_->choose(options.lesson.part.value_or(1) - 1,
                        options.lesson.fixed ? lesson::fixed : lesson::broken);
        follow_lesson();
        return;
    }
    // After a GPU fault the user is in the workbench, whatever the command line opened.
    if (options.capture.empty() || (recovery != nullptr && recovery->incident())) show_workbench();
    if (options.capture.empty()) return;
    if (workbench_) {
        workbench_->model().attempt([&] { open_capture(options.capture); });
        return;
    }
    open_capture(options.capture);
    capture_->start_as_asked(options);
    show_capture();
}

void App::show_workbench() {
    if (!workbench_) {
        workbench_ = std::make_unique<Workbench>(screen_, options_, preferences_, log_);
    } else if (mode_ != workbench_.get()) {
        workbench_->come_back();
    }
    mode_ = workbench_.get();
}

void App::show_capture() {
    if (workbench_ && mode_ == workbench_.get()) workbench_->leave();
    mode_ = capture_.get();
}

void App::open_capture(const std::string& path) {
    auto opened = std::make_unique<CaptureViewer>(screen_, path, preferences_);
    if (capture_ && mode_ == capture_.get()) mode_ = opened.get();
    capture_ = std::move(opened);
    preferences_.remember(capture_->folder());
}

void App::switch_modes() {
    follow_lesson();
    Model& model = mode_->model();
    std::optional<FileChoice> file = std::exchange(model.handed_over, std::nullopt);
    const bool closes = std::exchange(model.wants_capture_closed, false);
    const bool switches = std::exchange(model.wants_other_mode, false) && capture_;
    const bool in_capture = model.shows_capture;
    if (file && trace::looks_like_capture(file->path)) {
        if (model.attempt([&] { open_capture(file->path); })) show_capture();
    } else if (file) {
        show_workbench();
        workbench_->open(std::move(*file));
    } else if (closes || (switches && in_capture)) {
        show_workbench();
        if (closes) capture_.reset();
    } else if (switches) {
        show_capture();
    } else if (std::optional<Replay> replay =
                   mode_ == capture_.get() ? capture_->take_replay() : std::nullopt) {
        show_workbench();
        workbench_->take(std::move(*replay), model.view.shading.range);
    }
    if (workbench_) workbench_->model().open_capture = capture_ ? capture_->title() : "";
}

bool App::is_settled() const {
    const Model& model = mode_->model();
    return mode_->is_settled() && !model.handed_over && !model.wants_other_mode &&
           !model.wants_capture_closed && !model.wanted_lesson && !model.wants_lesson_closed &&
           !doctor_.is_waiting();
}

void App::draw_frame() {
    const auto start = std::chrono::steady_clock::now();
    switch_modes();
    try {
        mode_->follow();
    } catch (const UsageError& error) {
        // A workbench that cannot start is no reason to lose the capture.
        if (!capture_ || mode_ == capture_.get()) throw;
        mode_ = capture_.get();
        workbench_.reset();
        mode_->model().log.error("texscope",
                                 std::string("the workbench cannot start: ") + error.what());
    }
    Model& model = mode_->model();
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
    if ((model.snapshot->ready || model.shows_capture) && !in_popup) {
        for (const KeyPress& press : events.keys) mode_->press(press, typing);
    }
    for (const std::string& path : events.dropped_files) model.open(path);
    model.wants_quit = model.wants_quit || events.close_requested;
    mode_->draw();
    if (model.dialog == Dialog::doctor) model.dialog = Dialog::none, doctor_.open();
    doctor_.draw();
    if (doctor_.take_relaunch()) model.wants_quit = wants_relaunch_ = true;

    ImGui::Render();
    frame_seconds_ =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    screen_.bind();
    const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(color::panel);
    glClearColor(ground.x, ground.y, ground.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    const std::string title = mode_->title() + " - texscope";
    if (std::exchange(title_, title) != title) screen_.set_title(title);
}

bool App::closes() {
    Model& model = mode_->model();
    if (!std::exchange(model.wants_quit, false) && asked_to_end == 0) return false;
    preferences_.window_size = screen_.size();
    const bool kept = model.attempt(
        [&] { workbench_ ? workbench_->keep_for_next_start() : save_preferences(preferences_); });
    const bool loses_edits = !kept && ((workbench_ && workbench_->has_unsaved_edits()) ||
                                       preferences_.drafts != preferences_.stored_drafts);
    if (!loses_edits || asked_to_end != 0 || std::exchange(has_warned_of_loss_, true)) return true;
    model.log.error("texscope",
                    "your unsaved edits could not be kept; save a copy elsewhere, or quit again to "
                    "discard them");
    wants_relaunch_ = false;
    return false;
}

int App::run_interactively() {
    std::signal(SIGTERM, [](int) { asked_to_end = 1; });
    std::signal(SIGINT, [](int) { asked_to_end = 1; });
    const bool scripted = !options_.state_file.empty();
    int frames_owed = frames_after_change;
    int frames_since_input = 0;
    bool ticking = false;
    FrameTimer timer;
    while (!closes()) {
        // While running, the engine's frames set the pace; otherwise an idle window draws nothing.
        const bool follows_engine =
            mode_->model().snapshot->running && mode_->model().snapshot->can_step;
        const double busy_wait = follows_engine ? 0.03 : 0;
        const auto input_time = std::chrono::steady_clock::now();
        const bool had_input =
            screen_.wait(frames_owed > 0 ? busy_wait : (scripted ? 0.01 : (ticking ? 0.05 : 0.25)));
        if (had_input) frames_since_input = 0;
        if (had_input || mode_->has_news()) frames_owed = frames_after_change;
        if (frames_owed > 0 || ticking) {
            frames_owed = std::max(frames_owed - 1, 0);
            ++frames_since_input;
            draw_frame();
            screen_.present();
            if (options_.timed_frames && !mode_->is_waiting())
                timer.count(*mode_->model().snapshot);
            if (options_.timed_frames && mode_->model().snapshot->idle)
                frames_owed = frames_after_change;
            if (timer.frames() == options_.timed_frames) {
                fmt::print("{}\n", timer.json());
                std::fflush(stdout);
                break;
            }
            ticking = take_wish_to_draw() || mode_->is_waiting() || doctor_.is_waiting() ||
                      (lesson_ && lesson_->is_building());
        }
        if (!scripted) continue;
        const bool settled = is_settled() && frames_since_input >= frames_after_change;
        mode_->model().attempt([&] {
            write_file_atomically(options_.state_file,
                                  {state_file_text(state(), settled, input_time, frame_seconds_)},
                                  Durability::quick);
        });
    }
    if (wants_relaunch_) doctor::relaunch_with_offload();
    // A kernel cannot be interrupted, and nobody wants to wait for it to close a window.
    if ((workbench_ && !workbench_->stop(500ms)) || (lesson_ && lesson_->is_building()))
        _exit(exit_done);
    return exit_done;
}

int App::take_screenshot() {
    const auto settle = [&] {
        for (int calm = 0; calm < frames_after_change + 1; calm = is_settled() ? calm + 1 : 0) {
            screen_.wait(calm > 0 || ImGui::GetFrameCount() == 0 || mode_->has_news() ? 0 : 0.1);
            draw_frame();
        }
    };
    settle();
    const Image picture = read_framebuffer(screen_.pixels());
    Model& model = mode_->model();
    Report report = report_of(*model.snapshot);
    report.findings = mode_->findings();
    if (model.snapshot->program)
        require_accepted_parameters(options_, model.snapshot->plan,
                                    model.snapshot->program->signature);
    save_image(options_.screenshot, picture);
    const bool has_output = model.snapshot->progress.step > 0 || model.shows_capture;
    if (!options_.output.empty() && (has_output || options_.steps == 0U)) {
        const u64 failures = model.snapshot->failures;
        model.commands.emplace_back(
            command::Save{options_.steps == 0U ? input_key : output_key, options_.output});
        settle();
        if (model.snapshot->failures != failures) throw FileError(model.snapshot->failure);
    }
    report.log = model.log.entries();
    return print_report(report, options_.json);
}

}  // namespace texscope::ui
