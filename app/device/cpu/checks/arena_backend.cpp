#include "device/cpu/checks/arena_backend.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "platform/memory.h"

#define TEXSCOPE_CUDA_UNIT "instrument/runtime/bitmap_tools.cu"
#include "device/cpu/checks/cuda_on_host.h"

namespace texscope::cpu {
namespace {

template <class T>
T value_in(const std::string& bytes) {
    T value{};
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
}

/// As a grid of one thread.
template <class... Parameters>
void run_as_kernel(void (*kernel)(Parameters...), const std::vector<std::string>& arguments) {
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        kernel(value_in<Parameters>(arguments[Index])...);
    }
    (std::index_sequence_for<Parameters...>());
}

}  // namespace

u64 ArenaBackend::allocate(u64 bytes) {
    try {
        return reinterpret_cast<u64>(arena_.allocate(bytes));
    } catch (const SystemError&) {
        return 0;
    }
}

void ArenaBackend::release(u64 address) noexcept { arena_.release(reinterpret_cast<u8*>(address)); }

u64 ArenaBackend::free_bytes() { return available_memory(); }

void ArenaBackend::write(u64 address, std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(address));
}

void ArenaBackend::read(u64 address, std::span<std::byte> bytes) {
    std::copy_n(reinterpret_cast<const std::byte*>(address), bytes.size(), bytes.begin());
}

void ArenaBackend::fill(u64 address, u8 value, u64 bytes) {
    std::fill_n(reinterpret_cast<u8*>(address), bytes, value);
}

void ArenaBackend::launch_tool(const char* name, u64 /*items*/,
                               std::vector<std::string> arguments) {
    const std::string_view tool = name;
    if (tool == "texscope_scan_coverage")
        return run_as_kernel(instrument::texscope_scan_coverage, arguments);
    if (tool == "texscope_mark_box") return run_as_kernel(instrument::texscope_mark_box, arguments);
    if (tool == "texscope_find_unwritten")
        return run_as_kernel(instrument::texscope_find_unwritten, arguments);
    throw std::logic_error("there is no such tool");
}

}  // namespace texscope::cpu
