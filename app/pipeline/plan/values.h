// Numbers for a kernel's parameters: from text, and into the bytes that the kernel reads.
#pragma once

#include "compile/signature.h"

namespace texscope {

/// `1,2,3`, or `@FILE` with a .npy array or numbers in text. Checks that the parameter can hold
/// them, and repeats a lone number over a vector's channels. Throws UsageError or FileError.
std::vector<double> parse_values(const Parameter& parameter, std::string_view text);

/// Writes one channel of `element` for each number.
void pack_numbers(std::span<const double> numbers, TexelLayout element, u8* out);
std::vector<double> unpack_numbers(const u8* bytes, TexelLayout element, std::size_t count);

}  // namespace texscope
