#include "doctor/probe.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string_view>

#include "doctor/driver.h"
#include "doctor/serial.h"

namespace texscope::doctor {
namespace {

std::unique_ptr<GlContext> make_egl_context() {
    try {
        return make_offscreen_context(OffscreenChoice::nvidia_only);
    } catch (const SystemError&) {
        return make_offscreen_context(OffscreenChoice::any);
    }
}

void report_to_parent(const Probe& probe) {
    const std::string line = write_probe(probe) + "\n";
    for (std::string_view left = line; !left.empty();) {
        const ssize_t written = write(report_descriptor, left.data(), left.size());
        if (written < 0 && errno != EINTR) _exit(2);
        if (written > 0) left.remove_prefix(written);
    }
}

void do_job(std::string_view job, Prober& prober, const ContextMaker& make_context) {
    if (job == "cuda") return probe_cuda(prober);
    if (job == "nvrtc") return probe_nvrtc(prober);
    if (job == "cupti") return probe_cupti(prober);
    if (job == "vulkan") return probe_vulkan(prober);
    if (job == "gl") return probe_gl(prober, make_context);
    if (job == "nvidia-gl") return probe_nvidia_gl_library(prober);
    throw UsageError("there is no such probe");
}

}  // namespace

void serve_if_probe(int argc, char** argv) { serve_if_probe(argc, argv, make_egl_context); }

void serve_if_probe(int argc, char** argv, const ContextMaker& make_context) {
    if (argc != 4 || std::string_view(argv[1]) != probe_flag) return;
    // A crash here is an expected probe result, and should leave no core file.
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    // Drivers start helper processes, which must not keep the pipe open.
    fcntl(report_descriptor, F_SETFD, FD_CLOEXEC);
    try {
        Prober prober(read_probe(argv[3]), report_to_parent);
        do_job(argv[2], prober, make_context);
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
        _exit(2);
    }
    _exit(0);  // not exit: a broken driver's destructors can hang
}

}  // namespace texscope::doctor
