// Cryptographic hashes.
#pragma once

#include <string>
#include <string_view>

namespace texscope {

constexpr std::size_t sha256_digits = 64;

/// In lower-case hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view bytes);

}  // namespace texscope
