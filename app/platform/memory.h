// Linux overcommits memory and kills a process that then touches too much, so large allocations are
// checked beforehand.
#pragma once

#include <cstddef>
#include <string_view>

namespace texscope {

constexpr std::string_view out_of_memory_text =
    "there is not enough memory; choose a smaller size or format";

/// What the machine, and this process's container, have left.
std::size_t available_memory();
/// Throws SystemError unless that much is left.
void require_memory(std::size_t bytes);

}  // namespace texscope
