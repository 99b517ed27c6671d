// A whole set-up as a small JSON file, whose paths are relative to that file.
#pragma once

#include <filesystem>

#include "core/log.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

constexpr int workspace_version = 2;
constexpr std::string_view workspace_extensions = ".texscope .json";
constexpr std::string_view kernel_extensions = ".cu .cuh .h .hpp .cpp .cc .inl";

struct Workspace {
    Settings settings;
    std::string view_json = "{}";  // the window's own
};

/// A built-in's settings and view, or the defaults for a file.
Workspace preset_workspace(const std::string& source);

/// The cache does not last, so files there are copied to NAME.files beside the workspace, and
/// `settings` then names the copies. Throws FileError.
void copy_cached_files(const std::filesystem::path& workspace_path, Settings& settings);
/// Copies a workspace that has comments or ignored keys to NAME.bak. Throws FileError.
void keep_what_saving_drops(const std::filesystem::path& path, Log& log);
/// Atomically. Throws FileError.
void save_workspace(const std::filesystem::path& path, const Workspace& workspace);
/// Logs the keys that it does not know. Throws FileError naming the cause.
Workspace load_workspace(const std::filesystem::path& path, Log& log);

/// As load_workspace, for a file that may be a stranger's: see consent.h.
Workspace load_foreign_workspace(const std::filesystem::path& path, Log& log);

/// Sets Settings::missing_files.
void note_missing_files(Settings& settings);
/// Also finds the other missing files that have moved along with it.
void relocate_file(Settings& settings, const std::filesystem::path& missing,
                   const std::filesystem::path& found);

/// The text of the file at `path`. Throws UsageError.
Workspace parse_workspace(const std::string& text, const std::filesystem::path& path, Log& log);

enum class FileKind { picture, kernel, workspace };
/// Pictures by content; the rest by extension, or failing that by content.
FileKind kind_of_file(const std::filesystem::path& path);

}  // namespace texscope
