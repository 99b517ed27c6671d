// Writes the current set-up as a standalone CMake project.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/log.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

/// With OpenGL, but for `d3d11`: the runtime API with Direct3D 11.
enum class CudaApi { runtime, driver, d3d11 };

template <>
struct Names<CudaApi> {
    static constexpr std::string_view what = "API";
    static constexpr std::array<std::string_view, 3> names{"runtime", "driver", "d3d11"};
};

struct ExportChoice {
    CudaApi api = CudaApi::runtime;
    /// Without it, or if no window can draw the result, the program needs CUDA alone.
    bool wants_window = true;
};

/// Returns the names of the files written in `folder`, which is made if need be. Throws Error, and
/// has then written nothing; no file is ever replaced. It needs no GPU and no GL, never runs a
/// kernel, and is safe on any thread.
std::vector<std::string> export_project(const Settings& settings,
                                        const std::filesystem::path& folder, ExportChoice choice,
                                        Log& log);

}  // namespace texscope
