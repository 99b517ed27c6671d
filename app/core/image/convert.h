// Changing an image's format or size.
#pragma once

#include <string>
#include <vector>

#include "core/image/image.h"

namespace texscope {

/// An image as a file held it.
struct Picture {
    Image image;
    /// The file's channels: with 3, the image has an opaque alpha that the file lacks.
    int channels = 0;
    /// Whether one channel means grey and two mean grey and alpha, rather than plain data.
    bool grey = false;
    /// Notes for the user on what was lost or assumed while reading the file.
    std::vector<std::string> notes;
};

/// Makes each mipmap level from `first` on out of the one before it, by averaging stored values.
void fill_levels(Image& image, int first);

/// Keeps values: 0.5 stays 0.5, and a stored 200 goes into an integer format as 200. Formats with
/// the same storage type share their bits. Appends what was lost, in words, to `losses`.
Image convert(const Picture& picture, const Shape& shape, std::vector<std::string>& losses);

/// Preserves brightness: white stays white. For test patterns and live format changes.
Image reshape(const Image& image, const Shape& shape);

}  // namespace texscope
