#include "export/export.h"

#include <fmt/format.h>

#include <cstdio>

#include "core/error.h"
#include "export/project.h"
#include "platform/descriptor.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

/// Adds the name to `created` as soon as the file exists.
void write_new_file(const fs::path& path, const std::string& contents,
                    std::vector<std::string>& created) {
    // "x" also refuses a file that has appeared since the check.
    std::FILE* const file = std::fopen(path.c_str(), "wbxe");
    if (file != nullptr) {
        created.push_back(path.filename());
        const bool whole =
            std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
        if (std::fclose(file) == 0 && whole) return;
    }
    throw FileError(fmt::format("cannot write {}: {}", path.string(), errno_text()));
}

std::vector<std::string> write_new_files(const fs::path& folder, const ProjectFiles& files) {
    std::error_code error;
    for (const auto& file : files) {
        const fs::path path = folder / file.first;
        if (fs::exists(fs::symlink_status(path, error)))
            throw FileError(
                fmt::format("{} exists, and export never replaces a file; choose another folder",
                            path.string()));
    }
    const bool is_new = fs::create_directories(folder, error);
    if (error)
        throw FileError(
            fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
    std::vector<std::string> created;
    try {
        for (const auto& [name, contents] : files) write_new_file(folder / name, contents, created);
    } catch (const FileError&) {
        for (const std::string& name : created) fs::remove(folder / name, error);
        if (is_new) fs::remove(folder, error);
        throw;
    }
    return created;
}

}  // namespace

std::vector<std::string> write_project(const ExportSetup& setup, const fs::path& folder,
                                       ExportChoice choice, Log& log) {
    if (folder.empty()) throw UsageError("name a folder to export to");
    if (!setup.can_run) throw UsageError("cannot export: a kernel cannot be launched");
    return write_new_files(folder, make_project(setup, choice, log));
}

std::vector<std::string> export_project(const Settings& settings, const fs::path& folder,
                                        ExportChoice choice, Log& log) {
    const ExportSetup setup = read_export_setup(settings, log);
    for (const Finding& finding : setup.findings) {
        if (finding.severity == Severity::error)
            throw UsageError("cannot export: " + to_string(finding));
    }
    return write_project(setup, folder, choice, log);
}

}  // namespace texscope
