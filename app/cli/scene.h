// From the options that say what to run, to a Workspace.
#pragma once

#include "cli/options.h"

namespace texscope {

/// The scene options as raw command-line text.
struct SceneOptions {
    std::optional<std::string> file, kernel, pass, array, pitch, offset, view;
    /// Setting values, keyed by their name in a workspace file.
    std::map<std::string, std::string> settings;
    std::vector<std::string> include_folders, defines, undefines, values, bindings, allowed;
};

/// Fills in `options.workspace` and what goes with it. Throws UsageError or FileError.
void build_scene(const SceneOptions& scene, Options& options, Log& log);

/// For replay, whose kernel has no source unless --kernel gives one.
void build_replay_settings(const SceneOptions& scene, Options& options);

/// NAME=VALUE. Throws UsageError naming `option`.
std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view option);

}  // namespace texscope
