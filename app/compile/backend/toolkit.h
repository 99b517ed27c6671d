// Where the CUDA Toolkit is. It may be any version, and lie in a conda or pip environment.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace texscope {

/// Whether TEXSCOPE_NO_TOOLKIT is set. The compiler and its headers are then not found.
bool ignores_toolkit();

std::optional<std::filesystem::path> find_nvcc();
/// Such as `ptxas`.
std::optional<std::filesystem::path> find_toolkit_program(const std::string& name);
std::optional<std::filesystem::path> toolkit_include_folder();

/// The files of a library such as `nvrtc`, from the toolkit that has nvcc first.
std::vector<std::string> toolkit_libraries(std::string_view name);

}  // namespace texscope
