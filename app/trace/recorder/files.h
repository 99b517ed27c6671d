// Files that are named after their contents.
#pragma once

#include <string>
#include <string_view>

#include "trace/capture/content_hash.h"

namespace texscope::recorder {

using trace::hash_of;

/// Makes the folder if it is missing. A killed program leaves no partial file under that name.
/// On failure, errno says why.
bool store_file(const std::string& folder, const std::string& name, std::string_view contents);
/// Empty if it cannot be read.
std::string read_whole_file(const std::string& path);

}  // namespace texscope::recorder
