// The compilers on this machine.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compile/backend/toolkit.h"
#include "compile/request.h"
#include "platform/process.h"

namespace texscope {

struct CompilerOutput {
    std::string binary;    // an ELF file, or PTX; empty if the compile failed
    std::string messages;  // warnings too
};

/// PTX has line information. The debug kind has DWARF too, and is not optimised.
enum class GpuOutput { cubin, ptx, debug_ptx };

/// Throws SystemError if the compile failed because of the machine rather than the source.
void require_working_compiler(const std::string& compiler, const ProgramResult& result);

/// The preprocessor: TEXSCOPE_CXX, or else g++, clang++ or c++ on the PATH. Throws SystemError.
std::filesystem::path host_compiler();
/// With TEXSCOPE_NO_TOOLKIT set, these find nothing.
bool has_nvrtc();
/// What source is compiled for: the target, or for a GPU that is newer than the toolkit the newest
/// architecture before it, whose PTX the driver can finish.
Target source_target(Target target);

/// texscope-worker. Throws SystemError.
std::filesystem::path worker_program();

struct InputFile {
    std::string_view name, contents;
};
/// Runs `command -o OUTPUT INPUT...` through the cache. `machine` is what else the output depends
/// on. An input named unit.* can include the embedded headers.
CompilerOutput run_tool(std::vector<std::string> command, std::initializer_list<InputFile> inputs,
                        std::string_view machine, const std::stop_token& stop);

/// Outputs are kept with their warnings.
std::optional<CompilerOutput> find_cached_output(const std::string& key);
void cache_output(const std::string& key, const CompilerOutput& output);

// Each compiles a whole unit, through the cache. They throw SystemError if the compiler is missing.

CompilerOutput compile_with_nvcc(const std::string& unit, Target target, GpuOutput kind,
                                 const std::stop_token& stop = {});
/// `entry` names the kernel, so that a template is instantiated. It may be empty.
CompilerOutput compile_with_nvrtc(const std::string& unit, const std::string& entry, Target target,
                                  GpuOutput kind = GpuOutput::cubin);
CompilerOutput assemble_ptx(const std::string& ptx, Target target,
                            const std::stop_token& stop = {});
/// Assembles a checked kernel's PTX, and links it with the bodies of the checks.
CompilerOutput link_with_checks(const std::string& ptx, Target target,
                                const std::stop_token& stop = {});

/// A module with one kernel, to machine code for the CPU device. If that fails, the messages are
/// what is to blame in the PTX, a tab, and the reason.
CompilerOutput translate_for_cpu(const std::string& ptx, const std::stop_token& stop = {});

}  // namespace texscope
