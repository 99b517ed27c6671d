// The window's program as the doctor's probe, so that GL is reached the way the window reaches it.
#include "doctor/probe.h"
#include "ui/doctor/doctor_panel.h"
#include "ui/shell/screen.h"

namespace texscope::ui {

void serve_if_doctor_probe(int argc, char** argv) {
    doctor::serve_if_probe(argc, argv, open_hidden_context);
}

}  // namespace texscope::ui
