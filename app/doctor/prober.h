// Runs a probe's steps, on any system.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "doctor/facts.h"

namespace texscope::doctor {

class Prober {
  public:
    /// `on_change` gets all that is known before and after each step, since a step may never end.
    Prober(Probe known, std::function<void(const Probe&)> on_change)
        : probe(std::move(known)), on_change_(std::move(on_change)) {}

    /// `work` returns what it saw, or throws. Returns whether it passed.
    bool step(Stage stage, int device, const std::function<std::string()>& work);
    bool step(Stage stage, const std::function<std::string()>& work) {
        return step(stage, -1, work);
    }
    void report() const { on_change_(probe); }

    Probe probe;

  private:
    std::function<void(const Probe&)> on_change_;
};

/// The driver, its devices, and a context on each.
void probe_cuda(Prober& prober);

}  // namespace texscope::doctor
