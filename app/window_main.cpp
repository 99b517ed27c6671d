// The process that texscope starts for its window, with the same arguments.
#include "cli/commands.h"
#include "ui/doctor/doctor_panel.h"
#include "ui/shell/window_command.h"

int main(int argc, char** argv) {
    texscope::serve_if_cpu_worker(argc, argv);
    texscope::ui::serve_if_doctor_probe(argc, argv);
    return texscope::with_options(argc, argv, texscope::ui::window_command);
}
