// A probe's arithmetic in words.
#pragma once

#include "pipeline/inspect/probe.h"

namespace texscope {

/// Fills in Probe::axis_steps. The probe has its taps.
void explain_place(Probe& probe);
/// For a blend of several footprints. The probe has its taps and its model.
std::string explain_sum(const Probe& probe, int channel);
std::string explain_gathered(const Probe& probe, int component);

}  // namespace texscope
