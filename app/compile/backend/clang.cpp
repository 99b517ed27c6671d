#include "compile/backend/clang.h"

#include <fmt/format.h>

#include <regex>
#include <sstream>
#include <utility>

#include "core/accesses.h"
#include "core/error.h"
#include "core/image/format.h"
#include "core/text.h"
#include "platform/files.h"

namespace texscope {
namespace {

constexpr std::string_view access_mark = " .pragma \"texscope ";

/// texscope/clang/textures.h puts `.pragma "texscope NAME TYPE"` before each access.
u32 locate_in_header(ptx::Module& module, const ptx::Statement& pragma) {
    std::string name;
    u32 packed = 0;
    std::istringstream(pragma.text.substr(access_mark.size())) >> name >> packed;
    const TexelLayout type = unpack_type(packed);
    const std::string function = fmt::format(
        "{}<{}>()", name, cuda_type_name(type.numeric, type.channels, type.channel_bytes));
    module.strings[function] = function;
    module.files[0] = "/texscope.cuh";
    module.locations.push_back({0, 0, function, pragma.location});
    return static_cast<u32>(module.locations.size() - 1);
}

/// One line of LLVM's IR, before it is optimised, changed to mean what it does under nvcc.
std::string as_under_nvcc(std::string line) {
    // LLVM 14 takes it that a barrier cannot change a variable which no other file can name, and
    // moves loads across it.
    constexpr std::string_view hidden = " = internal addrspace(";
    if (const std::size_t at = line.find(hidden); line.starts_with('@') && at != std::string::npos)
        return line.replace(at, hidden.size(), " = addrspace(");
    // A float that does not fit 8 or 16 bits is converted to 32, of which the low ones are kept.
    static const std::regex narrow(R"(  %(\S+) = (fpto[su]i \w+ \S+) to (i8|i16)\b(.*))");
    if (!contains(line, " = fpto")) return line;
    return std::regex_replace(line, narrow,
                              "  %wide.$1 = $2 to i32$4\n  %$1 = trunc i32 %wide.$1 to $3$4");
}

}  // namespace

CompilerOutput compile_with_clang(const std::string& unit, GpuOutput kind,
                                  const std::stop_token& stop) {
    const std::optional<std::filesystem::path> clang = find_program("clang++");
    if (!clang)
        throw SystemError(
            "kernels need a compiler for PTX, and there is no CUDA Toolkit and no clang++ on the "
            "PATH; install either");
    const bool is_debug = kind == GpuOutput::debug_ptx;
    const auto command = [&](std::initializer_list<std::string> more) {
        std::vector<std::string> words{*clang,
                                       "-S",
                                       is_debug ? "-O0" : "-O3",
                                       "-ffp-contract=fast",
                                       "-Xclang",
                                       "-target-feature",
                                       "-Xclang",
                                       "+ptx70"};
        words.insert(words.end(), more);
        return words;
    };
    CompilerOutput parsed = run_tool(
        command(
            {"--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
             "--cuda-gpu-arch=sm_80", "-std=c++17", "-emit-llvm", "-Xclang", "-disable-llvm-passes",
             is_debug ? "-g" : "-gline-tables-only", "-Wuninitialized", "-fno-caret-diagnostics",
             // As with nvcc: these are only warned of, pointers of any type may alias, and endless
             // loops stay.
             "-Wno-c++11-narrowing", "-Wno-register", "-fno-strict-return", "-fno-strict-aliasing",
             "-fno-finite-loops", "-fno-delete-null-pointer-checks", "-fsigned-char"}),
        {{"unit.cu", unit}}, {}, stop);
    if (parsed.binary.empty()) return parsed;
    std::string adapted;
    for (const std::string_view line : split(parsed.binary, '\n'))
        adapted += as_under_nvcc(std::string(line)) + "\n";
    CompilerOutput output = run_tool(command({"--target=nvptx64-nvidia-cuda", "-march=sm_80",
                                              "-nocudalib", "--cuda-path=/nonexistent"}),
                                     {{"kernel.ll", adapted}}, {}, stop);
    if (!output.binary.empty()) output.messages = std::move(parsed.messages);
    return output;
}

void name_clang_accesses(ptx::Module& module) {
    for (ptx::Function& function : module.functions) {
        std::optional<u32> of_access;
        for (ptx::Statement& statement : function.body) {
            if (statement.text.starts_with(access_mark))
                of_access = locate_in_header(module, statement);
            if (of_access && statement.is("tex tld4 suld sust"))
                statement.location = std::exchange(of_access, std::nullopt);
        }
        std::erase_if(function.body, [](const ptx::Statement& statement) {
            return statement.text.starts_with(access_mark);
        });
    }
}

}  // namespace texscope
