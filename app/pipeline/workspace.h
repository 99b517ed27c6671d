// A whole set-up as a small JSON file, whose paths are relative to that file.
#pragma once

#include <filesystem>

#include "core/log.h"
#include "pipeline/settings.h"

namespace texscope {

constexpr int workspace_version = 1;
constexpr std::string_view workspace_extension = ".texscope";

struct Workspace {
    Settings settings;
    std::string view_json = "{}";  // the window's own
};

/// Atomically. Throws FileError.
void save_workspace(const std::filesystem::path& path, const Workspace& workspace);
/// Logs the keys that it does not know. Throws FileError naming the cause.
Workspace load_workspace(const std::filesystem::path& path, Log& log);

enum class FileKind { picture, kernel, workspace, capture };
/// By content, with the name as a tie-breaker.
FileKind kind_of_file(const std::filesystem::path& path);

}  // namespace texscope
