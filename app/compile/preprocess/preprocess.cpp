#include "compile/preprocess/preprocess.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "compile/cache.h"
#include "platform/files.h"
#include "platform/process.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds preprocess_limit(30);
constexpr int ancestors_searched = 4;

std::string c_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
        quoted += c == '\n' ? 'n' : c;
    }
    return quoted + '"';
}

/// The prerequisites of a make rule, as the compiler's -M writes it.
std::vector<std::string> prerequisites(std::string_view rule) {
    std::vector<std::string> names(1);
    for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
        const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
        if ((rule[i] == '\\' && (next == ' ' || next == '#')) || (rule[i] == '$' && next == '$')) {
            names.back() += rule[++i];
        } else if (rule[i] != ' ' && rule[i] != '\n' && (rule[i] != '\\' || next != '\n')) {
            names.back() += rule[i];
        } else if (!names.back().empty()) {
            names.emplace_back();
        }
    }
    std::erase(names, "");
    return names;
}

/// Projects keep shared headers in a folder of a usual name, somewhere above the source.
std::optional<fs::path> guess_folder_of(const std::string& header, fs::path folder) {
    std::error_code ignored;
    for (int level = 0; level <= ancestors_searched && folder.has_relative_path();
         ++level, folder = folder.parent_path()) {
        if (folder == "/usr" || folder == "/usr/local") break;
        for (const char* name : {"", "include", "inc", "Common", "common", "common/inc", "src"}) {
            if (fs::is_regular_file(folder / name / header, ignored)) return folder / name;
        }
    }
    return std::nullopt;
}

std::vector<std::string> base_command(const CompileRequest& request,
                                      const fs::path& source_folder) {
    // The CPU device passes for the oldest GPU with all of the warp functions that it has.
    const int architecture = request.target.is_cpu() ? 75 : request.target.architecture;
    std::vector<std::string> command{host_compiler(),
                                     "-x",
                                     "c++",
                                     "-std=c++17",
                                     "-w",
                                     "-nostdinc",
                                     "-D__CUDACC__",
                                     "-D__NVCC__",
                                     "-D__CUDACC_VER_MAJOR__=12",
                                     "-D__CUDACC_VER_MINOR__=0",
                                     "-DCUDA_VERSION=12000",
                                     "-DCUDART_VERSION=12000",
                                     fmt::format("-D__CUDA_ARCH__={}0", architecture),
                                     "-I" + (header_folder() / "stand-ins").string()};
    if (!source_folder.empty()) command.push_back("-iquote" + source_folder.string());
    for (const std::string& folder : request.kernel.include_folders) {
        if (!folder.empty()) command.push_back("-I" + fs::absolute(folder).string());
    }
    for (const auto* defines : {&request.format_defines, &request.kernel.defines}) {
        for (const std::string& define : *defines) {
            if (!define.empty()) command.push_back("-D" + define);
        }
    }
    return command;
}

ProgramResult run_with(std::vector<std::string> command, std::initializer_list<std::string> more) {
    command.insert(command.end(), more);
    return run_program(command, preprocess_limit);
}

}  // namespace

Preprocessed preprocess(const CompileRequest& request, const std::string& source_text) {
    const KernelChoice& kernel = request.kernel;
    const fs::path source_folder =
        find_builtin(kernel.source) != nullptr
            ? fs::path()
            : fs::absolute(kernel.source).lexically_normal().parent_path();
    const TemporaryFolder work(cache_folder());
    const fs::path main = work.path() / "main.cu";
    write_file_atomically(
        main, {"#line 1 ", c_string(kernel_file_name(kernel)), "\n", source_text, "\n\n",
               template_arguments_marker, " ",
               kernel.entry.substr(std::min(kernel.entry.find('<'), kernel.entry.size())), "\n"});

    // With -MG a header that is not found is listed by the name that it was asked for; all others
    // have absolute paths. A guessed folder can reveal more headers, hence the loop.
    Preprocessed result;
    std::vector<std::string> command = base_command(request, source_folder);
    std::vector<std::string> headers;
    for (bool guessed = true; guessed;) {
        headers = prerequisites(run_with(command, {"-M", "-MG", "-MT", "unit", main}).output);
        guessed = false;
        for (const std::string& header : headers) {
            const auto folder =
                header.starts_with('/') ? std::nullopt : guess_folder_of(header, source_folder);
            if (!folder || std::count(result.guessed_folders.begin(), result.guessed_folders.end(),
                                      *folder) > 0)
                continue;
            result.guessed_folders.push_back(*folder);
            command.push_back("-I" + folder->string());
            guessed = true;
        }
    }

    // Deep enough that the stub for "../../x.h" stays inside the work folder.
    const fs::path stubs = work.path() / "1/2/3/4/5/6/7/8";
    std::error_code ignored;
    fs::create_directories(stubs, ignored);
    for (const std::string& header : headers) {
        const fs::path stub = (stubs / header).lexically_normal();
        if (header.starts_with(cache_folder().string())) {
            result.uses_helper = result.uses_helper || header.ends_with("/texscope.cuh");
        } else if (header.starts_with('/')) {
            result.watched_files.push_back(header);
        } else if (stub.string().starts_with(work.path().string() + '/')) {
            fs::create_directories(stub.parent_path(), ignored);
            write_file_atomically(stub, {stand_in_header(header)});
            if (!source_folder.empty()) result.watched_files.push_back(source_folder / header);
        }
    }
    ProgramResult expanded = run_with(command, {"-E", "-idirafter", stubs, main});
    require_working_compiler(command[0], expanded);
    if (expanded.succeeded) result.text = std::move(expanded.output);
    result.messages = std::move(expanded.errors);
    return result;
}

}  // namespace texscope
