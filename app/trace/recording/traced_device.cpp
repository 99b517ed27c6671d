#include "trace/recording/traced_device.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <sys/wait.h>

#include <memory>

#include <algorithm>
#include "build_config.h"
#include "compile/backend/toolkit.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/cuda_driver.h"
#include "platform/files.h"

namespace texscope::trace {
namespace fs = std::filesystem;
namespace {

constexpr const char* injection_variable = "CUDA_INJECTION64_PATH";
constexpr const char* no_driver = "there is no NVIDIA driver here (libcuda.so.1 does not load)";

fs::path recorder_library() { return own_executable().parent_path() / "libtexscope-recorder.so"; }

bool has_driver() { return find_driver_function("cuInit") != nullptr; }

/// The loader looks in a DT_RPATH before it looks in LD_LIBRARY_PATH.
bool has_rpath(const fs::path& program) {
    const Descriptor file(open(program.c_str(), O_RDONLY | O_CLOEXEC));
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                  elf_end);
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNAMIC) continue;
        GElf_Dyn entry;
        for (int i = 0; gelf_getdyn(elf_getdata(section, nullptr), i, &entry) != nullptr; ++i) {
            if (entry.d_tag == DT_RPATH) return true;
        }
    }
    return false;
}

Variables::value_type with_first(const char* list, const std::string& item,
                                 std::string_view if_unset = {}) {
    const char* const set = std::getenv(list);
    const std::string_view rest = set != nullptr && *set != '\0' ? set : if_unset;
    return {list, rest.empty() ? item : fmt::format("{}:{}", item, rest)};
}

}  // namespace

std::string why_no_gpu() {
    if (!has_driver()) return no_driver;
    if (access("/dev/nvidiactl", F_OK) == 0) return {};
    // WSL has no such file, and a driver makes it when it first starts. Its threads must not be
    // ours.
    const pid_t child = fork();
    if (child == 0) _exit(DriverFunction<int(unsigned)>("cuInit")(0) != 0 ? 1 : 0);
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0 ? "" : "NVIDIA's driver finds no GPU here";
}

fs::path find_cupti() {
    // The recorder's own version comes first, but the callbacks are alike in all.
    std::vector<std::string> candidates = toolkit_libraries("cupti");
    std::stable_partition(candidates.begin(), candidates.end(), [](const std::string& file) {
        return contains(file, TEXSCOPE_CUPTI_LIBRARY);
    });
    candidates.insert(candidates.begin(), TEXSCOPE_CUPTI_LIBRARY);
    try {
        return Library(candidates).path();
    } catch (const SystemError& error) {
        throw SystemError(fmt::format(
            "CUPTI was not found ({}); install it with the CUDA Toolkit, or set CUDA_HOME",
            error.what()));
    }
}

fs::path cpu_cuda_folder() { return own_executable().parent_path() / "cpu-cuda"; }

std::string why_no_tracing(TracedOn device) {
    if (device == TracedOn::cuda && !has_driver())
        return fmt::format("{}; --device cpu needs none", no_driver);
    if (file_stamp(recorder_library()) == 0)
        return fmt::format(
            "this texscope was built without the CUDA Toolkit's CUPTI, or {} is missing",
            recorder_library().string());
    if (device == TracedOn::cpu) {
        return file_stamp(cpu_cuda_folder() / "libcuda.so.1") != 0
                   ? ""
                   : fmt::format("{} is missing", cpu_cuda_folder().string());
    }
    try {
        find_cupti();
        return {};
    } catch (const SystemError& error) {
        return error.what();
    }
}

Variables variables_for(TracedOn device, const fs::path& program) {
    const char* const injected = std::getenv(injection_variable);
    if ((injected != nullptr && *injected != '\0') ||
        std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr ||
        is_one_of(program.filename().string(), "compute-sanitizer nsys ncu nvprof cuda-memcheck"))
        throw UsageError(
            "CUPTI allows one subscriber, so a program cannot be traced under compute-sanitizer, a "
            "profiler or another trace");
    // Vulkan's loader finds the recorder as a layer there. Its own variables for that would hide
    // the program's layers, or need a recent loader.
    if (device == TracedOn::cuda)
        return {{injection_variable, recorder_library()},
                with_first("XDG_DATA_DIRS", recorder_library().parent_path(),
                           "/usr/local/share:/usr/share")};
    Variables variables{with_first("LD_LIBRARY_PATH", cpu_cuda_folder())};
    // By its bare name, as this list cannot hold a space.
    if (has_rpath(program)) variables.push_back(with_first("LD_PRELOAD", "libtexscope-cuda.so"));
    return variables;
}

}  // namespace texscope::trace
