// The process that texscope starts for its window, with the same arguments.
#include "cli/commands.h"
#include "ui/doctor/doctor_panel.h"
#include "ui/shell/window_command.h"

namespace texscope {
namespace {

int open_window(const Options& options, Log& log) {
    const LessonOptions& lesson = options.lesson;
    std::optional<ui::DebugSubject> debugged;
    if (options.debugs()) debugged = {{}, options.debugged};
    for (const WatchOption& watch : options.watches)
        debugged->picture = {watch.where, watch.name, watch.visit};
    return ui::window_command({.file = options.file,
                               .workspace = options.workspace,
                               .chooses_scene = options.chooses_scene,
                               .named_parameters = options.named_parameters,
                               .steps = debugged ? options.steps.value_or(1) : options.steps,
                               .history = options.history,
                               .debugged = debugged,
                               .capture = options.capture,
                               .call = options.call,
                               .lesson = options.opens_lesson() ? lesson.name : "",
                               .lesson_part = lesson.part.value_or(1) - 1,
                               .shows_fixed_version = lesson.fixed,
                               .plays_recordings = lesson.recorded,
                               .screenshot = options.screenshot,
                               .output = options.output,
                               .json = options.json,
                               .window_size = options.window_size,
                               .scale = options.scale,
                               .state_file = options.state_file,
                               .timed_frames = options.timed_frames},
                              log);
}

}  // namespace
}  // namespace texscope

int main(int argc, char** argv) {
    texscope::ui::serve_if_doctor_probe(argc, argv);
    return texscope::with_options(argc, argv, texscope::open_window);
}
