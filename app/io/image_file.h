// Image files of every kind. Reading goes by content, writing by the name's extension.
#pragma once

#include <filesystem>
#include <optional>

#include "core/image/convert.h"
#include "core/log.h"
#include "io/raw.h"

namespace texscope {

/// `raw` says how to read the file if it is not of a known kind, and `array` which one of an
/// .npz file. `prefers_slices` is as for read_npy. Throws FileError.
Picture read_picture(const std::filesystem::path& path, const std::optional<RawLayout>& raw = {},
                     const std::string& array = {}, bool prefers_slices = false);

/// Whether the file starts like an image that read_picture takes without a raw layout.
bool looks_like_picture(const std::filesystem::path& path);

constexpr std::string_view savable_extensions = ".png .exr .npy .dds .raw .bin";
/// Throws UsageError unless the extension is one that save_image writes.
void require_savable_name(const std::filesystem::path& path);
/// Saves atomically, and returns what the file's kind could not hold, in words. Throws FileError.
std::vector<std::string> save_image(const std::filesystem::path& path, const Image& image);

/// save_image, with each loss as a warning.
void save_and_log(const std::filesystem::path& path, const Image& image, Log& log);

}  // namespace texscope
