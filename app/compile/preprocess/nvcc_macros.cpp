#include "compile/preprocess/nvcc_macros.h"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "compile/backend/toolchain.h"
#include "compile/cache.h"
#include "core/text.h"
#include "platform/files.h"

namespace texscope {
namespace {

constexpr std::string_view cuda_12_command =
    "-DCUDA_DOUBLE_MATH_FUNCTIONS -D__CUDACC__ -D__NVCC__ -D__CUDACC_VER_MAJOR__=12 "
    "-D__CUDACC_VER_MINOR__=0 -D__CUDACC_VER_BUILD__=0 -D__CUDA_API_VER_MAJOR__=12 "
    "-D__CUDA_API_VER_MINOR__=0 -D__NVCC_DIAG_PRAGMA_SUPPORT__=1";

/// Empty if there is no nvcc that answers. nvcc runs its steps through a shell, so it is only asked
/// what it would do, and never given the user's flags.
std::string preprocessor_command_of_nvcc() {
    const std::optional<std::filesystem::path> nvcc = find_nvcc();
    if (!nvcc) return {};
    const std::string key =
        cache_key({"nvcc --dryrun", nvcc->string(), std::to_string(file_stamp(*nvcc))});
    if (std::optional<std::string> known = cache_find(key)) return *known;
    const ProgramResult steps =
        run_program({*nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}, std::chrono::seconds(30));
    for (const std::string_view step : split(steps.errors, '\n')) {
        if (!contains(step, "-D__CUDACC__")) continue;
        cache_store(key, step);
        return std::string(step);
    }
    return {};
}

}  // namespace

NvccFlags nvcc_flags(Target target) {
    // On the CPU, conditions take the branches for a GPU without clusters or bulk copies.
    const int architecture = target.is_cpu() ? 75 : target.architecture;
    NvccFlags flags{{fmt::format("-D__CUDA_ARCH__={}0", architecture),
                     fmt::format("-D__CUDA_ARCH_LIST__={}0", architecture)},
                    {}};
    const std::string command = preprocessor_command_of_nvcc();
    std::istringstream words(command.empty() ? std::string(cuda_12_command) : command);
    for (std::string word; words >> std::quoted(word);) {
        if (word.starts_with("-D") && !word.starts_with("-D__CUDA_ARCH"))
            flags.defines.push_back(word);
        if (word.starts_with("-I")) flags.include_folders.push_back(word.substr(2));
        if (word == "-isystem" && words >> std::quoted(word)) flags.include_folders.push_back(word);
    }
    if (command.empty()) flags.include_folders = {header_folder() / "no_toolkit"};
    return flags;
}

}  // namespace texscope
