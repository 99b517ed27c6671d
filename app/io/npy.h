// NumPy's .npy files.
#pragma once

#include "core/image/convert.h"

namespace texscope {

/// Every real dtype, in either byte order and either axis order. Throws FileError or UsageError.
/// With `prefers_slices`, a short first axis of three counts slices, and not channels.
Picture read_npy(std::string_view bytes, bool prefers_slices = false);
/// An array's numbers in row-major order, whatever its shape: for tables rather than pictures.
std::vector<double> read_npy_numbers(std::string_view bytes);

/// What precedes level 0 to make a file of (height, width, channels), after any depth, in the
/// storage type.
std::string npy_header(const Shape& shape);

}  // namespace texscope
