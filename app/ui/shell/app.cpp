#include "ui/shell/app.h"

#include <fmt/format.h>
#include <glad/gl.h>
#include <imgui_impl_opengl3.h>

#include <csignal>
#include <utility>

#include "doctor/gather.h"
#include "io/image_file.h"
#include "platform/files.h"
#include "platform/recovery_memory.h"
#include "report/report.h"
#include "trace/capture/reader.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/frame_timer.h"
#include "ui/shell/state_file.h"

namespace texscope::ui {
namespace {

using namespace std::chrono_literals;

// ImGui needs a few frames to settle after a change: popups and tables measure themselves first.
constexpr int frames_after_change = 3;

volatile std::sig_atomic_t asked_to_end = 0;

}  // namespace

App::App(Screen& screen, const WindowOptions& options, Preferences preferences, Log& log)
    : screen_(screen), options_(options), preferences_(std::move(preferences)), log_(log) {
    asked_subject_ = options.debugged;
    const RecoveryMemory* const recovery = RecoveryMemory::inherited();
    if (!options.lesson.empty() && (recovery == nullptr || !recovery->incident())) {
        load_lesson(options.lesson);
        lesson_->choose(options.lesson_part,
                        options.shows_fixed_version ? lesson::fixed : lesson::broken);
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

void App::set_mode(Mode& mode) {
    // Close the file dialog, whose choice would otherwise go to the previous mode.
    if (std::exchange(mode_, &mode) != &mode) files_.abandon();
}

void App::show_workbench() {
    if (!workbench_) {
        workbench_ = std::make_unique<Workbench>(static_cast<Shell&>(*this), screen_, options_,
                                                 preferences_, log_);
    } else if (mode_ != workbench_.get()) {
        workbench_->come_back();
    }
    set_mode(*workbench_);
}

void App::show_capture() {
    if (workbench_ && mode_ == workbench_.get()) workbench_->leave();
    set_mode(*capture_);
}

void App::open_capture(const std::string& path) {
    leave_debugger();
    auto opened =
        std::make_unique<CaptureViewer>(static_cast<Shell&>(*this), screen_, path, preferences_);
    if (capture_ && mode_ == capture_.get()) set_mode(*opened);
    capture_ = std::move(opened);
    preferences_.remember(capture_->folder());
}

void App::open(FileChoice file) {
    before_next_frame([this, file = std::move(file)] {
        if (!trace::looks_like_capture(file.path)) {
            if (lesson_capture_) end_lesson();
            show_workbench();
            workbench_->open(file);
        } else if (mode_->model().attempt([&] { open_capture(file.path); })) {
            end_lesson();
            show_capture();
        }
    });
}

void App::show_dialog(Dialog dialog) {
    if (dialog == Dialog::doctor) return doctor_.open();
    if (dialog == Dialog::run_program) return program_.show();
    dialog_ = dialog;
}

void App::switch_mode() {
    before_next_frame([this] {
        if (mode_ == debugger_.get()) return leave_debugger();
        const bool leaves_workbench = mode_ == workbench_.get();
        end_lesson();
        if (!leaves_workbench) show_workbench();
        if (leaves_workbench && capture_) show_capture();
    });
}

void App::close_capture() {
    before_next_frame([this] {
        leave_debugger();
        if (mode_ == capture_.get()) show_workbench();
        capture_.reset();
    });
}

void App::change_modes() {
    for (const auto& change : std::exchange(changes_, {})) change();
    CaptureViewer* const viewer = mode_ == capture_.get() ? capture_.get() : lesson_capture_.get();
    if (std::optional<Replay> replay =
            viewer != nullptr ? viewer->model().take_replay() : std::nullopt) {
        const std::optional<Range> range = viewer->model().view.shading.range;
        end_lesson();
        show_workbench();
        workbench_->take(std::move(*replay), range);
    }
    follow_lesson();
    follow_program();
    follow_debugger();
}

void App::follow_program() {
    if (workbench_ && options_.screenshot.empty()) {
        const Settings& settings = workbench_->model().settings;
        program_.follow(settings.pass().kernel, settings.device);
    }
    const std::optional<std::filesystem::path> capture = program_.take_capture();
    if (!capture || !mode_->model().attempt([&] { open_capture(*capture); })) return;
    capture_->end_in_workbench();
    show_capture();
}

bool App::is_settled() const {
    return mode_->is_settled() && changes_.empty() && !doctor_.is_waiting() &&
           !program_.is_running() && !asked_subject_;
}

void App::draw_frame() {
    const auto start = std::chrono::steady_clock::now();
    change_modes();
    try {
        mode_->follow();
    } catch (const UsageError& error) {
        // A workbench that cannot start is no reason to lose the capture.
        if (!capture_ || mode_ == capture_.get()) throw;
        set_mode(*capture_);
        workbench_.reset();
        mode_->model().log.error("texscope",
                                 std::string("the workbench cannot start: ") + error.what());
    }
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
    if (!in_popup) {
        for (const KeyPress& press : events.keys) mode_->press(press, typing);
    }
    for (const std::string& path : events.dropped_files) open({path});
    if (events.close_requested) quit();
    mode_->draw();
    program_.draw(mode_ == workbench_.get());
    files_.draw();
    if (dialog_ && !draw_dialog(*dialog_, *mode_)) dialog_.reset();
    doctor_.draw();
    if (doctor_.take_relaunch()) is_quitting_ = wants_relaunch_ = true;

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
    if (!std::exchange(is_quitting_, false) && asked_to_end == 0) return false;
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
    std::string frame_state;
    while (!closes()) {
        // While running, the engine's frames set the pace; otherwise an idle window draws nothing.
        const double busy_wait = mode_->activity().is_running ? 0.03 : 0;
        const auto input_time = std::chrono::steady_clock::now();
        const bool had_input =
            screen_.wait(frames_owed > 0 ? busy_wait : (scripted ? 0.01 : (ticking ? 0.05 : 0.25)));
        if (had_input) frames_since_input = 0;
        if (had_input || mode_->has_news()) frames_owed = frames_after_change;
        if (frames_owed > 0 || ticking) {
            frames_owed = std::max(frames_owed - 1, 0);
            ++frames_since_input;
            frame_state.clear();
            draw_frame();
            screen_.present();
            if (options_.timed_frames && !mode_->is_waiting() &&
                mode_->model().inspection->is_ready())
                timer.count(mode_->activity());
            if (options_.timed_frames && mode_->activity().is_idle)
                frames_owed = frames_after_change;
            if (timer.frames() == options_.timed_frames) {
                fmt::print("{}\n", timer.json());
                std::fflush(stdout);
                break;
            }
            ticking = take_wish_to_draw() || mode_->is_waiting() || doctor_.is_waiting() ||
                      program_.is_running() || (lesson_ && lesson_->is_building());
        }
        if (!scripted) continue;
        const bool settled = is_settled() && frames_since_input >= frames_after_change;
        mode_->model().attempt([&] {
            if (frame_state.empty()) frame_state = frame_state_text(state(), frame_seconds_);
            write_file_atomically(options_.state_file,
                                  {state_file_text(frame_state, settled, input_time)},
                                  Durability::quick);
        });
    }
    if (wants_relaunch_) doctor::relaunch_with_offload();
    debugger_.reset();
    // A kernel cannot be interrupted, and nobody wants to wait for it to close a window.
    if ((workbench_ && !workbench_->stop(500ms)) || (lesson_ && lesson_->is_building()) ||
        DebugWorker::has_strays())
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
    if (debugger_ && !debugger_->model().failure.empty())
        throw UsageError(debugger_->model().failure);
    const Image picture = read_framebuffer(screen_.pixels());
    const std::shared_ptr<const Snapshot> before =
        mode_ == workbench_.get() ? workbench_->model().snapshot : nullptr;
    if (before && before->awaits_consent)
        throw UsageError(
            "this workspace's kernel can do all that you can, as the CPU device has no sandbox on "
            "this machine; to run it, add --trust");
    if (before) require_accepted_parameters(options_.named_parameters, before->passes);
    save_image(options_.screenshot, picture);
    const bool has_output = !before || before->progress.step > 0;
    if (!options_.output.empty() && (has_output || options_.steps == 0U)) {
        const std::string& result =
            before ? before->settings.passes[before->settings.last_pass()].writes : output_key;
        mode_->model().save_texture(options_.steps == 0U ? input_key : result, options_.output);
        settle();
        if (before && workbench_->model().snapshot->failures != before->failures)
            throw FileError(workbench_->model().snapshot->failure);
    }
    return print_report(mode_->report(), options_.json);
}

}  // namespace texscope::ui
