#include "compile/backend/toolchain.h"

#include <fmt/format.h>

#include <fstream>

#include "compile/cache.h"
#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "platform/files.h"
#include "platform/process.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds compile_limit(120);

/// Code for this processor must not be reused by another machine that shares the cache.
const std::string& processor_features() {
    static const std::string features = [] {
        std::ifstream info("/proc/cpuinfo");
        std::string line;
        while (std::getline(info, line) && !line.starts_with("flags") &&
               !line.starts_with("Features"))
            continue;
        return line;
    }();
    return features;
}

}  // namespace

CompilerOutput run_tool(std::vector<std::string> command, std::initializer_list<InputFile> inputs,
                        std::string_view machine, const std::stop_token& stop) {
    std::string key =
        cache_key({fmt::format("{} {}", fmt::join(command, " "), file_stamp(command[0])), machine});
    for (const InputFile& input : inputs) key = cache_key({key, input.contents});
    if (std::optional<CompilerOutput> cached = find_cached_output(key)) return *cached;

    const TemporaryFolder work(cache_folder());
    std::vector<std::string> files{"-o", work.path() / "module"};
    for (const InputFile& input : inputs) {
        write_file_atomically(files.emplace_back(work.path() / input.name), {input.contents},
                              Durability::quick);
        if (input.name.starts_with("unit.")) files.push_back("-I" + header_folder().string());
    }
    command.insert(command.begin() + 1, files.begin(), files.end());
    const ProgramResult result = run_program(command, compile_limit, {}, {}, stop);
    require_working_compiler(command[0], result);
    if (!result.succeeded) return {{}, result.errors + result.output};
    CompilerOutput output{read_file(work.path() / "module", limits::image_file_bytes),
                          result.errors};
    cache_output(key, output);
    return output;
}

void require_working_compiler(const std::string& compiler, const ProgramResult& result) {
    if (result.succeeded) return;
    if (trim(result.errors).empty() && trim(result.output).empty())
        throw SystemError(fmt::format("{} ended with {} and no message", compiler,
                                      describe_wait_status(result.wait_status)));
    for (const std::string_view line : split(result.errors, '\n')) {
        // Skip indented lines, which quote the user's source.
        if (!line.starts_with(' ') &&
            (line.find("No space left on device") != std::string_view::npos ||
             line.find("Disk quota exceeded") != std::string_view::npos))
            throw SystemError(fmt::format(
                "{} ran out of disk space, in the cache or in $TMPDIR: {}", compiler, line));
    }
}

fs::path host_compiler() {
    if (const char* chosen = std::getenv("TEXSCOPE_CXX"); chosen != nullptr && *chosen != 0) {
        if (const auto path = find_program(chosen)) return *path;
        throw SystemError(fmt::format("TEXSCOPE_CXX names '{}', which is not a program", chosen));
    }
    for (const char* name : {"g++", "clang++", "c++"}) {
        if (const auto path = find_program(name)) return *path;
    }
    throw SystemError(
        "kernels need a C++ preprocessor, and there is no g++, clang++ or c++ on the PATH; "
        "install g++, or name another in TEXSCOPE_CXX");
}

fs::path worker_program() {
    const fs::path program = own_executable().parent_path() / "texscope-worker";
    if (!find_program(program))
        throw SystemError(
            fmt::format("{} is missing; build or install texscope again", program.string()));
    return program;
}

std::optional<CompilerOutput> find_cached_output(const std::string& key) {
    const std::optional<std::string> stored = cache_find(key);
    const std::size_t end = stored ? stored->find('\0') : std::string::npos;
    if (end == std::string::npos) return std::nullopt;
    return CompilerOutput{stored->substr(end + 1), stored->substr(0, end)};
}

void cache_output(const std::string& key, const CompilerOutput& output) {
    cache_store(key, output.messages.substr(0, output.messages.find('\0')) + '\0' + output.binary);
}

CompilerOutput translate_for_cpu(const std::string& ptx, const std::stop_token& stop) {
    return run_tool({worker_program()}, {{"kernel.ptx", ptx}}, processor_features(), stop);
}

CompilerOutput compile_with_nvcc(const std::string& unit, Target target, GpuOutput kind,
                                 const std::stop_token& stop) {
    const std::optional<fs::path> nvcc = find_nvcc();
    if (!nvcc)
        throw SystemError(
            "this kernel needs nvcc, which is not on the PATH; install the CUDA Toolkit or set "
            "CUDA_HOME");
    std::vector<std::string> command{*nvcc,
                                     kind == GpuOutput::cubin ? "-cubin" : "-ptx",
                                     "-std=c++17",
                                     "--expt-relaxed-constexpr",
                                     "--extended-lambda",
                                     fmt::format("-arch=sm_{}", target.architecture)};
    if (kind == GpuOutput::ptx) command.emplace_back("-lineinfo");
    if (kind == GpuOutput::debug_ptx) command.emplace_back("-G");
    return run_tool(std::move(command), {{"unit.cu", unit}}, {}, stop);
}

}  // namespace texscope
