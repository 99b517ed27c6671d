// All that an exported project is made from, worked out as for a run.
#pragma once

#include "compile/compile.h"
#include "export/export.h"
#include "model/launch.h"
#include "pipeline/passes/pass_status.h"
#include "pipeline/plan/plan.h"

namespace texscope {

struct ExportedTexture {
    std::string key;
    Shape shape;
    Image texels;  // empty if it starts as zeros
};

struct ExportedPass {
    Pass chosen;
    /// An identifier that no other pass has.
    std::string name;
    // The rest is empty for a disabled pass.
    std::shared_ptr<const Compilation> compilation;
    Plan plan;
    Setup model;
    /// The keys of the textures that it may write.
    std::set<std::string> written;
    /// The key of the texture that is copied to its output before each launch, if it works in
    /// place.
    std::string starts_from;

    const Program& program() const { return *compilation->program; }
    const Signature& signature() const { return program().signature; }
};

struct ExportSetup {
    std::vector<Finding> findings;
    std::vector<PassStatus> statuses;
    /// Whether every pass can be launched. If not, the rest is empty.
    bool can_run = false;
    std::vector<ExportedPass> passes;
    std::vector<ExportedTexture> textures;  // the input, the output, then all others
    bool swaps_each_step = false;
    /// Where the last pass's texels are at the end of a step, after its swap.
    std::string result_key;

    const ExportedTexture& texture(const std::string& key) const;
    std::vector<const ExportedPass*> enabled_passes() const;
    /// Each pair of keys that exchange their textures at some time.
    std::vector<std::vector<std::string>> swaps() const;
};

/// Kernel and sampler mistakes are returned as findings. Other failures throw Error.
ExportSetup read_export_setup(const Settings& settings, Log& log);

/// The second half of export_project, for a set-up that has no finding of severity error.
std::vector<std::string> write_project(const ExportSetup& setup,
                                       const std::filesystem::path& folder, ExportChoice choice,
                                       Log& log);

/// Whether the kernel may write through this pointer parameter, which is bound to a texture.
bool writes_through(const ExportedPass& pass, std::size_t parameter);

}  // namespace texscope
