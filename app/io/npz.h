// NumPy's .npz files: zip archives of .npy files.
#pragma once

#include "core/image/convert.h"

namespace texscope {

/// `name` may be empty if the file has one array. Throws FileError or UsageError.
Picture read_npz(std::string_view bytes, const std::string& name, bool prefers_slices = false);

}  // namespace texscope
