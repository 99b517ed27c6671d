#include "lesson/programs.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "core/json.h"
#include "device/devices.h"
#include "platform/cuda_driver.h"
#include "platform/files.h"
#include "platform/process.h"
#include "trace/recording/control.h"
#include "trace/recording/recording.h"

namespace texscope::lesson {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds time_limit(120);
constexpr const char* output_name = "output.txt";

/// As a user would build it: in its own folder, so that messages and lines have short names.
ProgramResult build(const Lesson& lesson, const Version& version, const fs::path& program) {
    // The toolkit's stub of the driver lacks its GL functions, and containers have no libcuda.so.
    std::error_code ignored;
    fs::create_symlink(cuda_driver().path(), program.parent_path() / "libcuda.so", ignored);
    // nvcc pastes -Xcompiler's text into a shell command, so the folder's name must stay out of it.
    std::vector<std::string> command{find_nvcc().value(),
                                     "-g",
                                     "-arch=native",
                                     "-Xcompiler",
                                     R"(-fdebug-prefix-map=\"$PWD\"=.)",
                                     version.source,
                                     "-o",
                                     program,
                                     "-L" + program.parent_path().string()};
    command.insert(command.end(), version.flags.begin(), version.flags.end());
    return run_program(command, time_limit, {}, lesson.folder);
}

void write_empty_capture(const fs::path& folder, const Version& version) {
    const Json header{{"texscope_capture", trace::capture_version},
                      {"command", {"nvcc", version.source}}};
    const Json note{{"event", "note"}, {"text", "the program did not build, so nothing ran"}};
    const Json exit{{"event", "exit"}, {"status", 1}};
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    write_file_atomically(folder / trace::event_log_name,
                          {dump_json(header), "\n", dump_json(note), "\n", dump_json(exit), "\n"});
}

}  // namespace

std::string why_not_live(const Part& part) {
    if (cuda_devices().cuda.empty()) return cuda_devices().why_no_cuda;
    if (!find_nvcc()) return "nvcc was not found";
    if (part.needs_display && std::getenv("DISPLAY") == nullptr) return "it needs an X display";
    return trace::why_no_tracing();
}

ProgramRun recorded_run(const Lesson& lesson, const Version& version) {
    if (version.recording.empty())
        throw FileError(fmt::format("the lesson has no recording of {}", version.source));
    const fs::path folder = lesson.folder / version.recording;
    return {folder, read_text_file(folder / output_name), false};
}

ProgramRun live_run(const Lesson& lesson, const Version& version, const fs::path& folder) {
    const TemporaryFolder work(cache_folder());
    const fs::path program = work.path() / fs::path(version.source).stem();
    ProgramRun run{fs::absolute(folder), {}, true};
    if (const ProgramResult built = build(lesson, version, program); !built.succeeded) {
        // A header or library that this machine lacks says nothing about the lesson.
        if (contains(built.errors, "No such file") || contains(built.errors, "cannot find -l"))
            throw SystemError(
                fmt::format("{} does not build here: {}", version.source, trim(built.errors)));
        run.output = built.output + built.errors;
        write_empty_capture(run.capture, version);
    } else {
        std::vector<std::string> environment;
        for (const auto& [name, value] : version.environment)
            environment.push_back(name + "=" + value);
        const ProgramResult traced =
            run_program({own_executable().parent_path() / "texscope", "trace", "--all-sources",
                         "-o", run.capture, "--", program},
                        time_limit, environment, lesson.folder);
        if (file_stamp(run.capture / trace::event_log_name) == 0)
            throw SystemError(std::string(trim(traced.errors)));
        run.output = traced.output;
    }
    write_file_atomically(run.capture / output_name, {run.output});
    return run;
}

}  // namespace texscope::lesson
