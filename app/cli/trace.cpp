#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "cli/capture_report.h"
#include "cli/commands.h"
#include "compile/backend/toolkit.h"
#include "core/limits.h"
#include "platform/files.h"
#include "platform/foreground.h"
#include "trace/capture/reader.h"
#include "trace/recording/program_build.h"

namespace texscope {
namespace {

/// The window of --live. It stays open when the program has ended.
class LiveWindow {
  public:
    void open(const std::filesystem::path& capture) {
        process_ =
            start_detached({own_executable(), std::filesystem::absolute(capture)}, messages_.get());
    }

    void report_failure(Log& log) const {
        int status = 0;
        if (process_ == 0 || waitpid(process_, &status, WNOHANG) != process_ || status == 0) return;
        lseek(messages_.get(), 0, SEEK_SET);
        log.warning("trace",
                    fmt::format("the window failed: {}", trim(read_file(messages_, "its messages",
                                                                        limits::text_file_bytes))));
    }

  private:
    Descriptor messages_{memfd_create("texscope-window", MFD_CLOEXEC)};
    pid_t process_ = 0;
};

trace::TracedOn choose_device(const Options& options, Log& log) {
    if (options.traced_on) return *options.traced_on;
    const std::string why = trace::why_no_gpu();
    if (why.empty()) return trace::TracedOn::cuda;
    log.note("trace", "the program's kernels run on the CPU, as " + why);
    return trace::TracedOn::cpu;
}

void build_for(trace::RecordingOptions& recording,
               const std::vector<std::string>& sources_and_flags) {
    if (const std::string why = trace::why_no_tracing(recording.device); !why.empty())
        throw SystemError("cannot trace: " + why);
    trace::BuildRequest request{sources_and_flags, recording.device};
    request.words.insert(request.words.end(), {"-Xlinker", "--as-needed", "-lcuda"});
    const trace::BuiltProgram built = trace::build_program(request);
    fmt::print(stderr, "{}", built.messages);
    if (built.path.empty()) {
        const bool lacks_references = contains(built.messages, "texture is not a template") ||
                                      contains(built.messages, "surface is not a template");
        throw UsageError(fmt::format("{} does not build with {}{}", sources_and_flags[0],
                                     find_nvcc().value_or("nvcc").string(),
                                     lacks_references
                                         ? ". CUDA 12 removed texture and surface references: to "
                                           "trace it as it is, set CUDA_HOME to a CUDA 11.8"
                                         : ""));
    }
    std::vector<std::string>& shown = recording.shown_command = sources_and_flags;
    if (!recording.command.empty()) shown.emplace_back("--");
    shown.insert(shown.end(), recording.command.begin(), recording.command.end());
    recording.command.insert(recording.command.begin(), built.path);
}

}  // namespace

int trace_command(const Options& options, Log& log) {
    if (options.live && std::getenv("DISPLAY") == nullptr &&
        std::getenv("WAYLAND_DISPLAY") == nullptr)
        throw UsageError(
            "--live needs a display; without it, trace here and open the capture elsewhere");
    trace::RecordingOptions recording = options.recording;
    recording.device = choose_device(options, log);
    if (!options.build.empty()) build_for(recording, options.build);
    if (options.json) recording.output = STDERR_FILENO;
    LiveWindow window;
    const std::filesystem::path folder =
        trace::record_program(recording, [&](const std::filesystem::path& capture) {
            if (options.live) window.open(capture);
        });
    window.report_failure(log);

    const trace::Capture capture = trace::read_capture(folder);
    const int verdict = print_capture_report(capture, folder, options, stderr);
    const trace::Ending ending = capture.ending.value_or(trace::Ending());
    if (ending.signal != 0) die_of_signal(ending.signal);
    if (ending.status != 0) return ending.status;
    return capture.calls.empty() && !capture.failure.empty() ? exit_cannot_start : verdict;
}

int report_command(const Options& options) {
    return print_capture_report(trace::read_capture(options.capture), options.capture, options,
                                stdout);
}

}  // namespace texscope
