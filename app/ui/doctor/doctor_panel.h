// The doctor in the window: its stages as they run, then its verdicts.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "doctor/gather.h"
#include "doctor/verdicts.h"

namespace texscope::ui {

/// In a process that was started as the doctor's probe, does that job and exits.
void serve_if_doctor_probe(int argc, char** argv);

class DoctorPanel {
  public:
    /// Probes the first time.
    void open();
    /// Call in every frame.
    void draw();
    /// Whether there is more to draw without any input.
    bool is_waiting() const { return open_ && shown_.probing; }
    /// True once after the user has asked for doctor::relaunch_with_offload.
    bool take_relaunch() { return std::exchange(relaunch_, false); }

  private:
    struct Examination {
        bool probing = false;
        /// While probing, only its stages are filled in.
        doctor::Diagnosis diagnosis;
        std::string report;
    };

    void start();
    void examine(const std::stop_token& stop);
    void publish(Examination examination);
    bool draw_contents();
    bool draw_buttons();

    bool open_ = false;
    bool relaunch_ = false;
    bool copied_ = false;
    Examination shown_;

    std::mutex mutex_;
    std::optional<Examination> news_;
    std::jthread thread_;  // last, so that it ends before what it uses
};

}  // namespace texscope::ui
