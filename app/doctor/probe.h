// The probes: child processes that touch the drivers, so that their parent never has to.
#pragma once

#include <functional>
#include <memory>

#include "doctor/prober.h"
#include "gl/context.h"

namespace texscope::doctor {

/// A probe is started as `PROGRAM probe_flag JOB PROBE`, where PROBE is what is known so far. It
/// writes all that it knows as a line of JSON to report_descriptor before and after each step.
inline constexpr const char* probe_flag = "--doctor-probe";
inline constexpr int report_descriptor = 3;

using ContextMaker = std::function<std::unique_ptr<GlContext>()>;

/// In a process that was started as a probe, these do its job and exit. Call first in main.
void serve_if_probe(int argc, char** argv);
void serve_if_probe(int argc, char** argv, const ContextMaker& make_context);

void probe_vulkan(Prober& prober);
void probe_nvrtc(Prober& prober);
void probe_cupti(Prober& prober);
void probe_gl(Prober& prober, const ContextMaker& make_context);
void probe_nvidia_gl_library(Prober& prober);

}  // namespace texscope::doctor
