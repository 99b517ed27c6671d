#include "compile/backend/toolkit.h"

#include <fmt/format.h>
#include <glob.h>
#include <algorithm>

#include "build_config.h"
#include "platform/cuda_driver.h"
#include "platform/process.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

/// `folder` is taken as it is, and `pattern` is the shell's.
std::vector<std::string> matches_below(const fs::path& folder, std::string_view pattern) {
    std::string whole;
    for (const char letter : folder.string()) {
        if (std::string_view("\\*?[{").find(letter) != std::string_view::npos) whole += '\\';
        whole += letter;
    }
    glob_t found{};
    glob(fmt::format("{}/{}", whole, pattern).c_str(), GLOB_BRACE, nullptr, &found);
    std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return paths;
}

constexpr std::string_view library_folders = "{lib64,lib,extras/CUPTI/lib64,lib/*-linux-gnu}";

/// 0 if it is not known.
int major_version(const fs::path& root) {
    constexpr std::string_view stem = "libnvrtc.so.";
    const std::vector<std::string> files =
        matches_below(root, fmt::format("{}/{}*", library_folders, stem));
    return files.empty() ? 0 : std::atoi(&files[0][files[0].rfind(stem) + stem.size()]);
}

/// The driver cannot run what a toolkit of a later major version makes. Those are passed over if
/// there is another.
void drop_too_new(std::vector<fs::path>& roots) {
    std::vector<int> majors;
    for (const fs::path& root : roots) {
        if (const int major = major_version(root); major > 0) majors.push_back(major);
    }
    if (majors.empty() || std::ranges::min(majors) == std::ranges::max(majors)) return;
    const int driver = driver_version() / 1000;
    if (std::ranges::min(majors) <= driver)
        std::erase_if(roots, [&](const fs::path& root) { return major_version(root) > driver; });
}

/// Folders that may have `bin`, `include` and `lib`: the chosen ones, the one on the PATH, those of
/// the active environment, and the usual places.
std::vector<fs::path> toolkit_roots() {
    std::vector<fs::path> roots;
    const auto add_named_by = [&](const char* variable) {
        const char* const root = std::getenv(variable);
        if (root == nullptr || *root == '\0') return;
        roots.emplace_back(root);
        for (const std::string& package :
             matches_below(root, "lib/python3*/site-packages/nvidia/cu*"))
            roots.emplace_back(package);
    };
    add_named_by("CUDA_HOME");
    add_named_by("CUDA_PATH");
    std::error_code ignored;
    if (const std::optional<fs::path> nvcc = find_program("nvcc")) {
        // A link to a wrapper, such as ccache, leads to no toolkit.
        const fs::path real = fs::canonical(*nvcc, ignored);
        roots.push_back(
            (real.filename() == "nvcc" ? real : fs::absolute(*nvcc)).parent_path().parent_path());
    }
    add_named_by("VIRTUAL_ENV");
    add_named_by("CONDA_PREFIX");
    roots.emplace_back("/usr/local/cuda");
    if (const fs::path built_with = TEXSCOPE_TOOLKIT; built_with != "/..")
        roots.push_back(built_with);
    drop_too_new(roots);
    return roots;
}

/// Those of one toolkit must be used together, so the one that has a compiler comes first.
std::vector<fs::path> roots_from_nvcc() {
    std::vector<fs::path> roots = toolkit_roots();
    std::error_code ignored;
    if (const std::optional<fs::path> nvcc = find_nvcc())
        roots.insert(roots.begin(), fs::canonical(*nvcc, ignored).parent_path().parent_path());
    return roots;
}

}  // namespace

bool ignores_toolkit() {
    const char* const setting = std::getenv("TEXSCOPE_NO_TOOLKIT");
    return setting != nullptr && *setting != 0 && std::string_view(setting) != "0";
}

std::optional<fs::path> find_nvcc() {
    if (ignores_toolkit()) return std::nullopt;

    for (const fs::path& root : toolkit_roots()) {
        if (auto path = find_program(root / "bin/nvcc")) return path;
    }
    return find_program("nvcc");
}

std::optional<fs::path> find_toolkit_program(const std::string& name) {
    for (const fs::path& root : roots_from_nvcc()) {
        if (auto path = find_program(root / "bin" / name)) return path;
    }
    return std::nullopt;
}

std::optional<fs::path> toolkit_include_folder() {
    if (ignores_toolkit()) return std::nullopt;
    std::vector<fs::path> roots = roots_from_nvcc();
    roots.emplace_back("/usr");
    for (const fs::path& root : roots) {
        if (const auto found = matches_below(root, "{include,targets/*/include}/cuda_fp16.h");
            !found.empty())
            return fs::path(found[0]).parent_path();
    }
    return std::nullopt;
}

std::vector<std::string> toolkit_libraries(std::string_view name) {
    const std::string pattern = fmt::format("{}/lib{}.so.*", library_folders, name);
    std::vector<std::string> files;
    for (const fs::path& root : roots_from_nvcc()) {
        const std::vector<std::string> found = matches_below(root, pattern);
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

}  // namespace texscope
