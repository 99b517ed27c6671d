// The compilers on this machine.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compile/request.h"
#include "platform/process.h"

namespace texscope {

struct CompilerOutput {
    std::string binary;  // an ELF file, or PTX; empty if the compile failed
    std::string messages;
};

/// PTX has line information.
enum class GpuOutput { cubin, ptx };

/// Throws SystemError if the compile failed because of the machine rather than the source.
void require_working_compiler(const std::string& compiler, const ProgramResult& result);

/// TEXSCOPE_CXX, or else g++, clang++ or c++ on the PATH. Throws SystemError.
std::filesystem::path host_compiler();
std::optional<std::filesystem::path> find_nvcc();
std::optional<std::filesystem::path> toolkit_include_folder();

// Each compiles a whole unit, through the cache. They throw SystemError if the compiler is missing.
CompilerOutput compile_for_cpu(const std::string& unit, const std::stop_token& stop = {});
CompilerOutput compile_with_nvcc(const std::string& unit, Target target, GpuOutput kind,
                                 const std::stop_token& stop = {});
/// `entry` names the kernel, so that a template is instantiated. It may be empty.
CompilerOutput compile_with_nvrtc(const std::string& unit, const std::string& entry, Target target,
                                  GpuOutput kind = GpuOutput::cubin);
/// Assembles a checked kernel's PTX, and links it with the bodies of the checks.
CompilerOutput link_with_checks(const std::string& ptx, Target target,
                                const std::stop_token& stop = {});

}  // namespace texscope
