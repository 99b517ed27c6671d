// The one route from source to loadable code, for built-in kernels and the user's alike.
#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "compile/backend/elf.h"
#include "compile/backend/emit.h"
#include "compile/request.h"
#include "compile/signature.h"
#include "instrument/checked_kernel.h"
#include "ptx/data_layout.h"

namespace texscope {

/// What the CPU device needs to know of a kernel beside its machine code.
struct CpuKernel {
    ptx::DataLayout layout;
    std::vector<u64> argument_offsets;
    u64 argument_bytes = 0;
    u64 most_threads = 0;
    bool uses_heap = false;
};

/// A compiled kernel. Never changed once made, so threads share it.
struct Program {
    CompileRequest request;
    Compiler compiler = Compiler::nvrtc;
    Signature signature;
    /// The calls of printf and assert, which are intercepted in the source.
    std::vector<CallSite> sites;
    /// If checks are on.
    std::shared_ptr<const instrument::CheckedKernel> checked;
    std::vector<std::string> files;  // see Unit::files
    /// The SHA-256 of each file of the user's that it was compiled from, by path.
    std::map<std::string, std::string> file_digests;
    /// A cubin, or for the CPU its machine code.
    std::string binary;
    std::optional<CpuKernel> cpu_kernel;
    std::vector<Symbol> symbols;  // point into those two

    /// The line to blame for a fault that tells none: a recursive call, or else the kernel's first.
    SourceLine crash_place() const;
    /// Null if the compiler left the variable out.
    const Symbol* variable(std::string_view qualified_name) const;
    /// What a launch can change: `__device__` variables, and the statics of functions.
    std::vector<const Symbol*> mutable_variables() const;
    /// Whether it can stand in for `other`: the same file, if not the same text, for the same
    /// set-up.
    bool can_run_for(const CompileRequest& other) const;
};

struct KernelEntry {
    std::string name;
    std::string template_parameters;  // empty if it is no template
};

struct Compilation {
    CompileRequest request;
    std::shared_ptr<const Program> program;  // null if it failed
    std::vector<Finding> findings;
    std::vector<KernelEntry> kernels;  // all that the file has
    std::string source_text;
    /// The files that it depends on, each with its file_stamp at the time.
    std::map<std::string, u64> watched_files;
    double seconds = 0;
    /// From a BackgroundCompiler: what compile_kernel threw, which is among the findings too.
    std::string failure;
};

/// For watching a compile from another thread.
struct CompileControl {
    std::stop_token stop;
    /// Hears what starts next, as in "running NVRTC".
    std::function<void(const std::string&)> on_stage = [](const std::string& /*stage*/) {};
    /// If set, the kernel is built unoptimised and with debug information, and this changes it
    /// before it becomes machine code. It also gets the text, which has the DWARF.
    std::function<void(ptx::Module&, std::string_view text)> add_probes;
};

/// A mistake in the source is a finding. Throws Error if a file or a compiler cannot be had, and
/// Cancelled. Safe to call from any thread.
Compilation compile_kernel(const CompileRequest& request, const CompileControl& control = {});

}  // namespace texscope
