// Files that are named after their contents.
#pragma once

#include <string>
#include <string_view>

namespace texscope::recorder {

/// 32 hexadecimal digits.
std::string hash_of(std::string_view contents);
/// Makes the folder if it is missing. A killed program leaves no partial file under that name.
/// On failure, errno says why.
bool store_file(const std::string& folder, const std::string& name, std::string_view contents);
/// Empty if it cannot be read.
std::string read_whole_file(const std::string& path);

}  // namespace texscope::recorder
