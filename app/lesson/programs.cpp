#include "lesson/programs.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "core/json.h"
#include "device/devices.h"

#include "core/digest.h"
#include "platform/files.h"
#include "platform/process.h"
#include "trace/recording/control.h"
#include "trace/recording/program_build.h"

namespace texscope::lesson {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds time_limit(120);
constexpr const char* output_name = "output.txt";

trace::TracedOn device_for(const Settings& machine) {
    return lower_case(machine.device) == "cpu" || cuda_devices().cuda.empty()
               ? trace::TracedOn::cpu
               : trace::TracedOn::cuda;
}

/// As a user would build it: in its own folder, so that messages and lines have short names.
trace::BuiltProgram build(const Lesson& lesson, const Version& version, trace::TracedOn device) {
    // nvcc pastes -Xcompiler's text into a shell command, so the folder's name must stay out of it.
    trace::BuildRequest request{
        {version.source, "-Xcompiler", R"(-fdebug-prefix-map=\"$PWD\"=.)"}, device, lesson.folder};
    request.words.insert(request.words.end(), version.flags.begin(), version.flags.end());
    return trace::build_program(request);
}

void write_empty_capture(const fs::path& folder, const Version& version, std::string_view why) {
    const Json header{{"texscope_capture", trace::capture_version},
                      {"command", {"nvcc", version.source}}};
    const Json note{{"event", "note"}, {"text", fmt::format("{}, so nothing ran", why)}};
    const Json exit{{"event", "exit"}, {"status", 1}};
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    write_file_atomically(folder / trace::event_log_name,
                          {dump_json(header), "\n", dump_json(note), "\n", dump_json(exit), "\n"});
}

}  // namespace

std::string why_not_live(const Part& part, const Settings& machine) {
    if (part.needs_windows) return "it needs Windows";
    if (part.needs_gpu && device_for(machine) == trace::TracedOn::cpu)
        return "they need a GPU, with NVIDIA's own driver";
    if (!find_nvcc()) return "nvcc was not found";
    if (part.needs_display && std::getenv("DISPLAY") == nullptr) return "it needs an X display";
    return trace::why_no_tracing(device_for(machine));
}

ProgramRun recorded_run(const Lesson& lesson, const Part& part, Which which) {
    const Version& version = part.versions[which];
    if (part.needs_windows) {
        const fs::path folder = cache_folder() /
                                ("lesson-unrun-" + sha256(version.source).substr(0, 16)) /
                                fs::path(version.source).stem();
        write_empty_capture(folder, version, "the program needs Windows");
        return {folder, {}, false};
    }
    if (version.recording.empty())
        throw FileError(fmt::format("the lesson has no recording of {}", version.source));
    const fs::path folder = lesson.folder / version.recording;
    return {folder, read_text_file(folder / output_name), false};
}

ProgramRun live_run(const Lesson& lesson, const Version& version, const Settings& machine,
                    const fs::path& folder) {
    const trace::TracedOn device = device_for(machine);
    ProgramRun run{fs::absolute(folder), {}, true};
    if (const trace::BuiltProgram built = build(lesson, version, device); built.path.empty()) {
        // A header or library that this machine lacks says nothing about the lesson.
        if (contains(built.messages, "No such file") || contains(built.messages, "cannot find -l"))
            throw SystemError(
                fmt::format("{} does not build here: {}", version.source, trim(built.messages)));
        run.output = built.messages;
        write_empty_capture(run.capture, version, "the program did not build");
    } else {
        std::vector<std::string> environment;
        for (const auto& [name, value] : version.environment) {
            // The CPU shares with any GL, and NVIDIA's may not be there.
            if (device == trace::TracedOn::cuda || name != "__GLX_VENDOR_LIBRARY_NAME")
                environment.push_back(name + "=" + value);
        }
        const ProgramResult traced = run_program(
            {own_executable().parent_path() / "texscope", "trace", "--all-sources", "--device",
             device == trace::TracedOn::cpu ? "cpu" : "cuda", "-o", run.capture, "--", built.path},
            time_limit, environment, lesson.folder);
        if (file_stamp(run.capture / trace::event_log_name) == 0)
            throw SystemError(std::string(trim(traced.errors)));
        run.output = traced.output;
    }
    write_file_atomically(run.capture / output_name, {run.output});
    return run;
}

}  // namespace texscope::lesson
