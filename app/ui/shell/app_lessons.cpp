// A lesson is shown in front of the workbench, or of a capture viewer of its own.
#include <utility>

#include "ui/shell/app.h"

namespace texscope::ui {

void App::open_lesson(const std::string& name) {
    auto opened = std::make_unique<LessonSession>(
        name, !options_.lesson.recorded && options_.screenshot.empty());
    lesson_ = std::move(opened);
    if (mode_ != nullptr) mode_->model().lesson = lesson_.get();
}

void App::show_lesson() {
    const lesson::Part& part = lesson_->part();
    if (workbench_) workbench_->model().lesson = nullptr;
    if (capture_) capture_->model().lesson = nullptr;
    if (lesson_->version().is_program) {
        auto viewer =
            std::make_unique<CaptureViewer>(screen_, lesson_->run().capture, preferences_);
        viewer->start_at(part.call);
        viewer->model().view = parse_view(part.view_json, log_);
        viewer->model().view.running = false;
        // The picture itself is the lesson, and marks would cover it.
        viewer->model().view.shading.faults = false;
        if (!lesson_->changes().empty())
            viewer->model().line_to_show = lesson_->place_of(lesson_->changes().front());
        if (workbench_ && mode_ == workbench_.get()) workbench_->leave();
        lesson_capture_ = std::move(viewer);
        mode_ = lesson_capture_.get();
    } else {
        show_workbench();
        lesson_capture_.reset();
        workbench_->show_lesson(lesson::workspace_of(lesson_->lesson(), part, lesson_->which(),
                                                     workbench_->model().settings),
                                lesson_->version().steps);
    }
    mode_->model().lesson = lesson_.get();
}

void App::close_lesson() {
    mode_->model().lesson = nullptr;
    show_workbench();
    workbench_->model().lesson = nullptr;
    workbench_->end_lesson();
    lesson_capture_.reset();
    lesson_.reset();
}

void App::follow_lesson() {
    if (mode_ == nullptr) return lesson_->take_change(), show_lesson();
    Model& model = mode_->model();
    if (const auto name = std::exchange(model.wanted_lesson, std::nullopt))
        model.attempt([&] { open_lesson(*name); });
    if (!lesson_) return;

    // Whatever leads elsewhere ends the lesson, and is then carried out by the workbench.
    std::optional<FileChoice> file = std::exchange(model.handed_over, std::nullopt);
    std::optional<Replay> replay = lesson_capture_ ? lesson_capture_->take_replay() : std::nullopt;
    const bool wants_capture = !model.shows_capture && model.wants_other_mode;
    const bool leaves = std::exchange(model.wants_lesson_closed, false) || file || replay ||
                        model.wants_other_mode || model.wants_capture_closed ||
                        (mode_ == workbench_.get() && workbench_->has_left_lesson());
    if (leaves) {
        close_lesson();
        mode_->model().handed_over = std::move(file);
        mode_->model().wants_other_mode = wants_capture;
        if (replay) workbench_->take(std::move(*replay), std::nullopt);
        return;
    }
    try {
        if (lesson_->take_change()) show_lesson();
    } catch (const Error& error) {
        close_lesson();
        log_.error("lesson", error.what());
    }
}

Json App::state() const {
    Json json = mode_->state();
    if (!lesson_) return json;
    json["lesson"] = {{"name", lesson_->lesson().about.name},
                      {"part", lesson_->part_index() + 1},
                      {"version", name_of(lesson_->which())},
                      {"live", !lesson_->version().is_program || lesson_->run().is_live},
                      {"building", lesson_->is_building()}};
    return json;
}

}  // namespace texscope::ui
