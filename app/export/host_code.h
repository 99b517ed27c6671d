// The parts of an exported main.cpp that follow from the set-up.
#pragma once

#include "export/modules.h"
#include "export/templates.h"

namespace texscope {

/// What the writers of those parts share.
struct HostCode {
    const ExportSetup& setup;
    std::span<const ExportedModule> modules;
    CudaApi api;
    bool has_window;
    Blanks blanks;
    /// The global names of main.cpp that a launch function could hide.
    std::set<std::string> taken;
    /// By texture key: its identifier, and the raw file that it starts from if it has one.
    std::map<std::string, std::string> identifiers, raw_files;
    /// The names of the functions that return a sampler, by their bodies.
    std::map<std::string, std::string> samplers;
    /// The names of the plain memory, by what it is for.
    std::map<std::string, std::string> buffers;

    bool is_runtime() const { return api != CudaApi::driver; }
    /// The expression for that texture.
    std::string texture(const std::string& key) const {
        return "textures[" + identifiers.at(key) + "]";
    }
    /// Adds an indented line to a blank.
    void add_line(const std::string& blank, const std::string& line) {
        blanks.values[blank] += "    " + line + '\n';
    }
};

/// Whether a window's graphics API can share a texture of this shape with CUDA, and draw it.
bool can_draw(const Shape& shape, CudaApi api);

/// Names the textures, and writes their table.
void describe_textures(HostCode& code);
/// How the window draws the result.
void describe_drawing(HostCode& code);
/// The name of a function that returns this sampler. It is defined at its first use.
std::string sampler_function(HostCode& code, const Shape& shape, const Sampler& sampler);

/// What a pass's pointers point to.
struct PassMemory {
    /// By the parameter's index.
    std::map<std::size_t, std::string> buffers;
    /// The statements that copy textures to the buffers, and back.
    std::vector<std::string> before_launch, after_launch;
};
PassMemory describe_memory(HostCode& code, const ExportedPass& pass);

/// A local variable with the bytes of one argument, or of one variable in the module.
struct SlotCode {
    std::string name;
    std::vector<std::string> lines;
    bool changes = false;  // from launch to launch
};
/// `locals` holds the names that are in use, and gains the new ones.
SlotCode describe_slot(HostCode& code, const ExportedPass& pass, const PassMemory& memory,
                       std::size_t slot, std::set<std::string>& locals);

/// The kernels, a function that launches each pass, and the step that calls those.
void describe_launches(HostCode& code);

}  // namespace texscope
