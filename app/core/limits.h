// Limits on input, which are checked before anything is allocated.
#pragma once

#include <cstddef>

namespace texscope::limits {

constexpr int texture_side = 32768;
constexpr std::size_t texture_bytes = std::size_t{4} << 30;
constexpr std::size_t image_file_bytes = texture_bytes + (std::size_t{1} << 20);
constexpr std::size_t text_file_bytes = std::size_t{16} << 20;
constexpr int json_depth = 16;
constexpr std::size_t json_objects = 20000;
constexpr std::size_t json_keys_in_object = 5000;
constexpr std::size_t steps = 1'000'000'000'000;
constexpr int steps_per_frame = 10000;
constexpr std::size_t log_entries = 2000;
constexpr std::size_t log_entry_bytes = 16384;
constexpr std::size_t cache_bytes = std::size_t{256} << 20;
constexpr std::size_t capture_calls = 20'000'000;
constexpr std::size_t capture_line_bytes = std::size_t{16} << 20;
constexpr int bound_textures = 16;
constexpr std::size_t passes = 64;
constexpr std::size_t resources = 64;
constexpr int threads_per_block = 1024;
constexpr int dynamic_shared_bytes = 227 * 1024;

}  // namespace texscope::limits
