// A lesson is shown in front of the workbench, or of a capture viewer of its own.
#include <utility>

#include "ui/shell/app.h"

namespace texscope::ui {

void App::load_lesson(const std::string& name) {
    lesson_ = std::make_unique<LessonSession>(
        name, !options_.plays_recordings && options_.screenshot.empty(),
        workbench_ ? workbench_->model().settings : options_.workspace.settings);
}

void App::open_lesson(std::string name) {
    before_next_frame([this, name = std::move(name)] {
        leave_debugger();
        mode_->model().attempt([&] { load_lesson(name); });
    });
}

void App::close_lesson() {
    before_next_frame([this] { end_lesson(); });
}

void App::show_lesson() {
    const lesson::Part& part = lesson_->part();
    if (!lesson_->version().is_program) {
        show_workbench();
        lesson_capture_.reset();
        return workbench_->show_lesson(
            lesson::workspace_of(lesson_->lesson(), part, lesson_->which(),
                                 workbench_->model().settings),
            lesson_->version().steps);
    }
    auto viewer = std::make_unique<CaptureViewer>(static_cast<Shell&>(*this), screen_,
                                                  lesson_->run().capture, preferences_);
    viewer->start_at(part.call);
    CaptureModel& model = viewer->model();
    model.view = parse_view(part.view_json, log_);
    model.view.running = false;
    // The picture itself is the lesson, and marks would cover it.
    model.view.shading.faults = false;
    if (!lesson_->changes().empty()) model.focus_on(lesson_->place_of(lesson_->changes().front()));
    if (workbench_ && mode_ == workbench_.get()) workbench_->leave();
    set_mode(*viewer);
    lesson_capture_ = std::move(viewer);
}

void App::end_lesson() {
    if (!lesson_) return;
    show_workbench();
    workbench_->end_lesson();
    lesson_capture_.reset();
    lesson_.reset();
}

void App::follow_lesson() {
    if (!lesson_ || (debugger_ && mode_ == debugger_.get())) return;
    if (mode_ == nullptr) return lesson_->take_change(), show_lesson();
    if (mode_ == workbench_.get() && workbench_->has_left_lesson()) return end_lesson();
    try {
        if (lesson_->take_change()) show_lesson();
    } catch (const Error& error) {
        end_lesson();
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
