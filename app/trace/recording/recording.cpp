#include "trace/recording/recording.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "compile/cache.h"
#include "core/error.h"
#include "core/json.h"

#include "platform/files.h"
#include "platform/foreground.h"

#include "platform/process.h"
#include "trace/recording/annotator.h"
#include "trace/recording/control.h"

namespace texscope::trace {
namespace fs = std::filesystem;
namespace {

constexpr const char* cupy_ptx_variable = "CUPY_COMPILE_WITH_PTX";
constexpr auto annotation_interval = std::chrono::milliseconds(100);

void require_traceable(const RecordingOptions& options) {
    const std::string& program = options.command.at(0);
    if (!find_program(program)) {
        const bool is_here = !contains(program, "/") && find_program("./" + program);
        throw UsageError(
            fmt::format("cannot start {}: {}", program,
                        is_here ? fmt::format("it is not in PATH; write ./{}", program)
                                : (file_stamp(program) != 0 ? "it is not an executable file"
                                                            : "there is no such program")));
    }
    std::error_code failure;
    if (fs::exists(options.folder, failure) &&
        !(fs::is_directory(options.folder, failure) && fs::is_empty(options.folder, failure)))
        throw UsageError(fmt::format("{} exists and is not an empty folder; choose another with -o",
                                     options.folder.string()));

    if (const std::string why = why_no_tracing(options.device); !why.empty())
        throw SystemError("cannot trace: " + why);
}

/// The capture's folder, which is deleted on destruction unless it is kept.
class NewFolder {
  public:
    explicit NewFolder(const RecordingOptions& options) : path_(options.folder) {
        const std::string stem = fs::path(options.command[0]).filename();
        std::error_code failure;
        for (int number = 1; options.folder.empty() && (number == 1 || fs::exists(path_, failure));
             ++number)
            path_ = number == 1 ? stem + ".capture" : fmt::format("{}-{}.capture", stem, number);
        is_ours_ = fs::create_directories(path_, failure);
        if (!failure) fs::create_directory(path_ / snapshot_folder_name, failure);
        if (failure)
            throw FileError(fmt::format("cannot create {}: {}", path_.string(), failure.message()));
    }
    NewFolder(const NewFolder&) = delete;
    NewFolder& operator=(const NewFolder&) = delete;
    ~NewFolder() {
        if (is_kept_) return;
        std::error_code ignored;
        fs::remove(path_ / event_log_name, ignored);
        fs::remove(path_ / snapshot_folder_name, ignored);
        if (is_ours_) fs::remove(path_, ignored);
    }

    const fs::path& path() const { return path_; }
    void keep() { is_kept_ = true; }

  private:
    fs::path path_;
    bool is_ours_ = false;
    bool is_kept_ = false;
};

void set_text(Control::Text& field, const std::string& text) {
    if (text.size() >= field.size())
        throw UsageError(fmt::format("'{}…' is too long", text.substr(0, 40)));
    text.copy(field.data(), text.size());
}

std::shared_ptr<Control> share_control(const fs::path& path, const fs::path& folder,
                                       const RecordingOptions& options) {
    write_file_atomically(path, {std::string(sizeof(Control), '\0')});
    const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC));
    void* const memory =
        mmap(nullptr, sizeof(Control), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (memory == MAP_FAILED)
        throw SystemError(fmt::format("cannot map {}: {}", path.string(), errno_text()));
    std::shared_ptr<Control> control(new (memory) Control,
                                     [](Control* mapped) { munmap(mapped, sizeof(Control)); });
    set_text(control->folder, fs::absolute(folder));
    control->on_cpu = options.device == TracedOn::cpu;
    if (!control->on_cpu) set_text(control->cupti_library, find_cupti());
    set_text(control->kernel_patterns, fmt::format("{}", fmt::join(options.kernel_patterns, "\n")));
    control->first_launch = options.first_launch;
    control->last_launch = options.last_launch;
    control->budget_bytes = options.budget_bytes;
    control->start_nanoseconds =
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    control->wait_seconds = options.wait_seconds;
    control->calls_only = options.calls_only;
    control->checks_kernels = options.checks_kernels();
    control->keeps_ptx = options.sources != SourceCopies::none;
    set_text(control->cache_folder, fs::absolute(cache_folder()));
    return control;
}

bool append(const Descriptor& log, std::string_view lines) {
    return lines.empty() || write(log.get(), lines.data(), lines.size()) == std::ssize(lines);
}

Descriptor start_log(const fs::path& path, const RecordingOptions& options) {
    Descriptor log(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666));
    const Json header{
        {"texscope_capture", capture_version},
        {"command", options.shown_command.empty() ? options.command : options.shown_command},
        {"date", fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(std::time(nullptr)))},
        {"budget", options.budget_bytes},
        {"calls_only", options.calls_only},
        {"checks", options.checks_kernels()}};
    // The lock tells readers that the capture is still being written.
    if (log) flock(log.get(), LOCK_EX);
    if (!log || !append(log, dump_json(header) + "\n"))
        throw FileError(fmt::format("cannot write {}: {}", path.string(), errno_text()));
    return log;
}

/// A program that is killed in mid-write leaves half a line.
void end_last_line(const Descriptor& log) {
    char last = '\n';
    if (pread(log.get(), &last, 1, lseek(log.get(), 0, SEEK_END) - 1) == 1 && last != '\n')
        append(log, "\n");
}

}  // namespace

fs::path record_program(const RecordingOptions& options,
                        const std::function<void(const fs::path&)>& on_ready) {
    require_traceable(options);
    Variables variables = variables_for(options.device, find_program(options.command[0]).value());
    NewFolder folder(options);
    const TemporaryFolder scratch(cache_folder());
    const fs::path control_path = scratch.path() / "control";
    const std::shared_ptr<Control> control = share_control(control_path, folder.path(), options);
    const Descriptor log = start_log(folder.path() / event_log_name, options);
    Annotator annotator(folder.path(), options.sources);
    if (on_ready) on_ready(folder.path());

    variables.emplace_back(control_variable, control_path);
    // Otherwise CuPy hands the driver machine code, which cannot be checked.
    if (options.checks_kernels() && std::getenv(cupy_ptx_variable) == nullptr)
        variables.emplace_back(cupy_ptx_variable, "1");
    ForegroundChild program(options.command, variables, options.output);
    folder.keep();
    std::optional<int> status;
    while (!(status = program.wait_for(annotation_interval))) append(log, annotator.annotate());
    end_last_line(log);
    append(log, annotator.annotate());
    if (control->has_cached_kernels) prune_cache();
    const Json exit = WIFSIGNALED(*status)
                          ? Json{{"event", "exit"}, {"signal", WTERMSIG(*status)}}
                          : Json{{"event", "exit"}, {"status", WEXITSTATUS(*status)}};
    const int failure = control->log_failure != 0
                            ? control->log_failure.load()
                            : (append(log, dump_json(exit) + "\n") ? 0 : errno);
    if (failure != 0) {
        throw FileError(fmt::format(
            "the capture in {} stops early, as its log could not be written: {}; the program ended "
            "with {}",
            folder.path().string(), errno_text(failure), describe_wait_status(*status)));
    }
    return folder.path();
}

}  // namespace texscope::trace
