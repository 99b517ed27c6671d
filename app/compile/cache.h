// The disk cache: compiled kernels, and the embedded headers as files for the compilers to read.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace texscope {

/// Holds the embedded headers, texscope.cuh alone in helper/, and in stand-ins/ a stub for each
/// standard header.
const std::filesystem::path& header_folder();

/// Names a result by all that it depends on. The embedded headers are always part of it.
std::string cache_key(std::initializer_list<std::string_view> inputs);
/// Nothing if the entry is missing or damaged.
std::optional<std::string> cache_find(const std::string& key);
/// A cache that cannot be written only costs time, so this does not fail.
void cache_store(const std::string& key, std::string_view value);

/// Holds a folder for each capture whose launches were taken into the workbench.
std::filesystem::path launches_folder();
/// For a file or folder at the top of the cache.
void mark_as_used(const std::filesystem::path& entry);
/// Removes what is least recently used beyond the budget, and what killed processes have left.
void prune_cache();

/// Writes the file, and its folders, unless it holds just this already. Throws FileError.
void ensure_contents(const std::filesystem::path& path, std::string_view contents);

/// Whether it is one of CUDA's or C's that texscope has its own declarations for.
bool is_standard_header(std::string_view name);
/// The contents of a header that stands in for `name`.
std::string stand_in_header(std::string_view name);

}  // namespace texscope
