// The debugger is shown in front of the workbench or of a capture, which waits as it was.
#include <utility>

#include "ui/shell/app.h"

namespace texscope::ui {

void App::debug(DebugStart start) {
    before_next_frame([this, start = std::move(start)] {
        if (mode_ != debugger_.get()) debugged_ = mode_;
        if (debugged_ == workbench_.get()) workbench_->leave();
        mode_->model().attempt([&] {
            auto view = std::make_unique<DebugView>(static_cast<Shell&>(*this), screen_, start,
                                                    preferences_);
            view->model().view.camera.flip_y = debugged_->model().view.camera.flip_y;
            set_mode(*view);
            debugger_ = std::move(view);
        });
    });
}

void App::leave_debugger() {
    if (!debugger_ || mode_ != debugger_.get()) return;
    debugged_ == workbench_.get() ? show_workbench() : set_mode(*debugged_);
}

void App::stop_debugging() {
    before_next_frame([this] { leave_debugger(); });
}

void App::follow_debugger() {
    if (mode_ != debugger_.get()) debugger_.reset();
    if (asked_subject_ && ImGui::GetFrameCount() > 1 && mode_->is_settled())
        mode_->model().debug(*std::exchange(asked_subject_, {}), right);
}

}  // namespace texscope::ui
