// All that an exported project is made from, worked out as for a run.
#pragma once

#include "compile/compile.h"
#include "export/export.h"
#include "pipeline/passes/pass_status.h"
#include "pipeline/plan/plan.h"

namespace texscope {

struct ExportedTexture {
    std::string key;
    Shape shape;
    Image texels;  // empty if it starts as zeros
};

struct ExportSetup {
    Compilation compilation;  // without a program if it failed
    Plan plan;
    Setup model;
    std::vector<ExportedTexture> textures;  // the input, the output, then all others
    bool swaps = false;
    std::vector<Finding> findings;
    std::vector<PassStatus> passes;

    const Program& program() const { return *compilation.program; }
    const Signature& signature() const { return program().signature; }
};

/// Kernel and sampler mistakes are returned as findings. Other failures throw Error.
ExportSetup read_export_setup(const Settings& settings, Log& log);

/// The second half of export_project, for a set-up that has no finding of severity error.
std::vector<std::string> write_project(const ExportSetup& setup,
                                       const std::filesystem::path& folder, CudaApi api, Log& log);

}  // namespace texscope
