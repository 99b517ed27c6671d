#include "trace/recording/program_build.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "compile/backend/toolchain.h"
#include "compile/cache.h"
#include "core/error.h"
#include "core/json.h"
#include "core/limits.h"
#include "platform/cuda_driver.h"
#include "platform/files.h"

namespace texscope::trace {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::minutes build_limit(30);

/// Where the compiler or the linker lists the files that it reads, as rules for make.
class ListOfInputs {
  public:
    /// It has no spaces, which GCC's variable cannot hold.
    std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.get()); }

    std::set<std::string> files() const {
        std::set<std::string> found;
        std::string word;
        const std::string text = read_file(path(), limits::image_file_bytes);
        for (std::size_t at = 0; at < text.size(); ++at) {
            if (text[at] == '\\' && at + 1 < text.size()) {
                if (text[++at] != '\n') word += text[at];
            } else if (text[at] != ' ' && text[at] != '\n') {
                word += text[at];
            } else if (const std::string whole = std::exchange(word, {});
                       !whole.empty() && !whole.ends_with(':')) {
                found.insert(whole);
            }
        }
        return found;
    }

  private:
    Descriptor file_{memfd_create("texscope-inputs", MFD_CLOEXEC)};
};

/// nvcc pastes its words and their folder into shell commands, inside double quotes.
void require_plain_text(const std::string& text) {
    if (text.find('`') != std::string::npos || contains(text, "$(") || contains(text, "${"))
        throw UsageError(fmt::format(
            "nvcc would give '{}' to a shell, which would run a part of it; leave out ` and $",
            text));
}

void require_source(const fs::path& folder, const std::string& word) {
    const std::string path = folder / word;
    if (file_stamp(path) == 0)
        throw UsageError(fmt::format("cannot build {}: there is no such file", word));
    if (path.find_first_of("`$\"\\") != std::string::npos)
        throw UsageError(fmt::format(
            "cannot build {}: nvcc gives its path to a shell, so that cannot hold `, $, \" or \\",
            path));
}

bool has_flag(const std::vector<std::string>& words, std::string_view names) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
        return word.starts_with('-') && is_one_of(word.substr(0, word.find('=')), names);
    });
}

/// -arch=native itself leaves the PTX out, so nvcc is only asked what it means.
std::string native_architecture(const fs::path& nvcc) {
    constexpr std::string_view mark = "compute_";
    const std::string steps =
        run_program({nvcc, "-arch=native", "--dryrun", "-c", "any.cu"}, std::chrono::minutes(1))
            .errors;
    const std::size_t at = steps.rfind(mark);
    if (at == std::string::npos)
        throw SystemError(
            fmt::format("nvcc does not know this GPU; give it an -arch: {}", trim(steps)));
    return steps.substr(at + mark.size(),
                        steps.find_first_not_of("0123456789", at + mark.size()) - at - mark.size());
}

std::vector<std::string> nvcc_command(const BuildRequest& request) {
    const std::optional<fs::path> nvcc = find_nvcc();
    if (!nvcc)
        throw SystemError(
            "building a program needs nvcc, which is not on the PATH; install the CUDA Toolkit, "
            "which needs no GPU, or set CUDA_HOME");
    const bool on_cpu = request.device == TracedOn::cpu;
    // The CPU needs only PTX, and ptxas 11.8 can crash on sm_90 with -lineinfo. Linking needs more.
    const char* const cpu_architecture = has_flag(request.words, "-rdc --relocatable-device-code")
                                             ? "-arch=sm_90"
                                             : "-arch=compute_90";
    std::vector<std::string> command{*nvcc, "-g", "-Wno-deprecated-declarations"};
    if (!has_flag(request.words, "-G --device-debug")) command.emplace_back("-lineinfo");
    if (!has_flag(request.words, "-arch --gpu-architecture -gencode --generate-code"))
        command.emplace_back(on_cpu ? cpu_architecture : "-arch=sm_" + native_architecture(*nvcc));
    if (on_cpu && !has_flag(request.words, "-cudart --cudart"))
        command.emplace_back("-cudart=shared");
    // The CPU's CUDA library may need a later libstdc++ than nvcc's host compiler links with, as on
    // Debian 13. At run time it gets the system's.
    if (on_cpu) command.emplace_back("-Xlinker=--allow-shlib-undefined");
    command.insert(command.end(), request.words.begin(), request.words.end());
    return command;
}

std::string build_key(const std::vector<std::string>& command, const fs::path& folder) {
    Json all{command, folder.string(), file_stamp(command[0])};
    for (const char* name : {"PATH", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "NVCC_CCBIN",
                             "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "CUDA_VISIBLE_DEVICES"})
        all.push_back(std::getenv(name) != nullptr ? std::getenv(name) : "");
    return cache_key({"program", dump_json(all)});
}

/// A line for each input: its stamp, a space and its path.
bool is_unchanged(std::string_view inputs) {
    const std::vector<std::string_view> lines = split(trim(inputs), '\n');
    return std::all_of(lines.begin(), lines.end(), [](std::string_view line) {
        const std::size_t space = line.find(' ');
        return space != std::string_view::npos &&
               line.substr(0, space) == std::to_string(file_stamp(line.substr(space + 1)));
    });
}

/// Nothing if one was written after `start`, as the build may have read it before that.
std::optional<std::string> stamps_of(const std::set<std::string>& inputs, const fs::path& folder,
                                     fs::file_time_type start) {
    std::string lines;
    for (const std::string& input : inputs) {
        std::error_code is_gone;
        const fs::file_time_type written = fs::last_write_time(folder / input, is_gone);
        if (is_gone) continue;
        if (written >= start) return std::nullopt;
        lines += fmt::format("{} {}\n", file_stamp(folder / input), (folder / input).string());
    }
    return lines;
}

}  // namespace

bool is_source_file(std::string_view word) {
    return !word.starts_with('-') && contains(word, ".") &&
           is_one_of(word.substr(word.rfind('.') + 1), "cu cpp cc cxx c");
}

BuiltProgram build_program(const BuildRequest& request, const std::stop_token& stop) {
    const fs::path folder = request.folder.empty() ? fs::current_path() : request.folder;
    std::set<std::string> inputs;
    for (const std::string& word : request.words) {
        require_plain_text(word);
        if (is_source_file(word)) require_source(folder, *inputs.insert(word).first);
    }
    require_plain_text(cache_folder());
    std::vector<std::string> command = nvcc_command(request);
    const std::string key = build_key(command, folder);
    const fs::path home = fs::absolute(cache_folder()) / ("program-" + key.substr(0, 16));
    const fs::path program = home / fs::path(request.words.at(0)).stem();
    if (const std::optional<CompilerOutput> last = find_cached_output(key);
        last && is_unchanged(last->binary)) {
        mark_as_used(home);
        return {program, last->messages};
    }

    const TemporaryFolder work(fs::absolute(cache_folder()));
    // The toolkit's stub of the driver lacks its GL functions, and containers have no libcuda.so.
    std::error_code failure;
    fs::create_symlink(request.device == TracedOn::cpu ? cpu_cuda_folder() / "libcuda.so.1"
                                                       : fs::path(cuda_driver().path()),
                       work.path() / "libcuda.so", failure);
    const ListOfInputs compiled;
    const ListOfInputs linked;
    command.insert(command.end(), {"-o", work.path() / "built", "-L" + work.path().string(),
                                   "-Xlinker", "--dependency-file=" + linked.path()});
    const fs::file_time_type start = fs::last_write_time(work.path());
    const ProgramResult result =
        run_program(command, build_limit, {"SUNPRO_DEPENDENCIES=" + compiled.path()}, folder, stop);
    require_working_compiler("nvcc", result);
    const std::string messages = result.output + result.errors;
    if (!result.succeeded) return {{}, messages};
    fs::create_directory(home, failure);
    fs::rename(work.path() / "built", program, failure);
    if (failure || !find_program(program))
        throw UsageError("nvcc made no program; leave out flags such as -c, -ptx and --shared");

    // Only GCC lists its inputs. With another compiler, every trace builds again.
    const bool knows_inputs = !compiled.files().empty();
    inputs.merge(compiled.files());
    inputs.merge(linked.files());
    std::erase_if(
        inputs, [&](const std::string& input) { return input.starts_with(work.path().string()); });
    if (const auto stamps = stamps_of(inputs, folder, start); stamps && knows_inputs)
        cache_output(key, {fmt::format("{}{} {}\n", *stamps, file_stamp(program), program.string()),
                           messages});
    prune_cache();
    return {program, messages};
}

}  // namespace texscope::trace
