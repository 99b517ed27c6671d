// The names of a capture's snapshots and PTX. The recorder is built with this too.
#pragma once

#include <string>
#include <string_view>

namespace texscope::trace {

/// 32 hexadecimal digits.
std::string hash_of(std::string_view contents);

}  // namespace texscope::trace
