#include "instrument/cuda/driver_backend.h"

#include <fmt/format.h>

#include <cstring>

#include "platform/cuda_driver.h"

namespace texscope::instrument {
namespace {

constexpr u64 read_staging_bytes = 1 << 20;
constexpr u32 tool_threads = 256;
constexpr u64 most_tool_blocks = 4096;

}  // namespace

void require_success(CUresult result, std::string_view call) {
    if (result == CUDA_SUCCESS) return;
    const char* name = nullptr;
    TEXSCOPE_DRIVER(cuGetErrorName, result, &name);
    throw SystemError(fmt::format("{} failed with {} ({})", call, static_cast<int>(result),
                                  name != nullptr ? name : "unknown"));
}

CUresult KernelCall::launch(CUstream stream) const {
    const auto& [grid, block, shared_bytes] = shape;
    return TEXSCOPE_DRIVER(cuLaunchKernel, function, grid.x, grid.y, grid.z, block.x, block.y,
                           block.z, shared_bytes, stream, pointers().data(), nullptr);
}

DriverBackend::DriverBackend(CUstream stream, bool copies_are_slow, LaunchCollector* collector)
    : stream_(stream), copies_are_slow_(copies_are_slow), collector_(collector) {
    TEXSCOPE_REQUIRE(cuMemHostAlloc, &staging_, read_staging_bytes, 0U);
}

DriverBackend::~DriverBackend() {
    if (tools_ != nullptr) TEXSCOPE_DRIVER(cuModuleUnload, tools_);
    if (staging_ != nullptr) TEXSCOPE_DRIVER(cuMemFreeHost, staging_);
}

u64 DriverBackend::allocate(u64 bytes) {
    CUdeviceptr address = 0;
    if (TEXSCOPE_DRIVER(cuMemAlloc, &address, bytes) != CUDA_SUCCESS) return 0;
    allocations_[address] = bytes;
    return address;
}

bool DriverBackend::owns(u64 address) const {
    const auto after = allocations_.upper_bound(address);
    return after != allocations_.begin() &&
           address - std::prev(after)->first < std::prev(after)->second;
}

void DriverBackend::release(u64 address) noexcept {
    if (allocations_.erase(address) == 0) return;
    try {
        flushed_stream();
    } catch (const Error&) {
        // The next wait meets the same failure, and can report it.
    }
    TEXSCOPE_DRIVER(cuMemFree, address);
}

void DriverBackend::abandon() {
    allocations_.clear();
    tools_ = nullptr;
    staging_ = nullptr;
}

u64 DriverBackend::free_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    TEXSCOPE_REQUIRE(cuMemGetInfo, &free, &total);
    return free;
}

void DriverBackend::write(u64 address, std::span<const std::byte> bytes) {
    // The driver has copied pageable memory by the time that it returns.
    if (!bytes.empty())
        TEXSCOPE_REQUIRE(cuMemcpyHtoDAsync, address, bytes.data(), bytes.size(), flushed_stream());
}

void DriverBackend::read(u64 address, std::span<std::byte> bytes) {
    for (u64 done = 0; done < bytes.size(); done += read_staging_bytes) {
        const u64 piece = std::min<u64>(read_staging_bytes, bytes.size() - done);
        TEXSCOPE_REQUIRE(cuMemcpyDtoHAsync, staging_, address + done, piece, flushed_stream());
        wait();
        std::memcpy(&bytes[done], staging_, piece);
    }
}

void DriverBackend::fill(u64 address, u8 value, u64 bytes) {
    if (bytes > 0) TEXSCOPE_REQUIRE(cuMemsetD8Async, address, value, bytes, flushed_stream());
}

/// One kernel with the bytes among its arguments costs less than the first of several copies.
void DriverBackend::set_up(std::span<const Upload> uploads, std::span<const AddressRange> cleared,
                           std::span<const CoverageScan> scans) {
    SetUp all{};
    u64 used = 0;
    u64 most_words = 0;
    for (const Upload& upload : uploads) used += round_up(upload.bytes.size(), 4);
    if (!copies_are_slow_ || used > sizeof all.words ||
        uploads.size() + cleared.size() > std::size(all.pieces) ||
        scans.size() > std::size(all.scans))
        return Backend::set_up(uploads, cleared, scans);
    used = 0;
    for (const Upload& upload : uploads) {
        std::memcpy(&all.words[used], upload.bytes.data(), upload.bytes.size());
        used += (all.pieces[all.count++] = {upload.address, round_up(upload.bytes.size(), 4) / 4,
                                            static_cast<u32>(used)})
                    .words;
    }
    for (const AddressRange& range : cleared)
        most_words = std::max(
            most_words,
            (all.pieces[all.count++] = {range.start, (range.end - range.start) / 4, none}).words);
    u64 threads = std::max(used, most_words / 4);
    for (const CoverageScan& scan : scans)
        threads = std::max(threads, (all.scans[all.scan_count++] = scan).threads());
    run_tool("texscope_set_up", threads, all);
}

void DriverBackend::launch_tool(const char* name, u64 items, std::vector<std::string> arguments) {
    if (tools_ == nullptr)
        TEXSCOPE_REQUIRE(cuModuleLoadData, &tools_, runtime_ptx("bitmap_tools.ptx").c_str());
    CUfunction& tool = tool_functions_[name];
    if (tool == nullptr) TEXSCOPE_REQUIRE(cuModuleGetFunction, &tool, tools_, name);
    const auto blocks = static_cast<u32>(std::min(items / tool_threads + 1, most_tool_blocks));
    KernelCall call{tool, {{blocks, 1, 1}, {tool_threads, 1, 1}}, std::move(arguments)};
    if (collector_ != nullptr) return collector_->add_tool(std::move(call));
    require_success(call.launch(stream_), "cuLaunchKernel");
}

CUstream DriverBackend::flushed_stream() {
    if (collector_ != nullptr) collector_->flush();
    return stream_;
}

void DriverBackend::wait() {
    CUresult result = CUDA_ERROR_NOT_READY;
    while (result == CUDA_ERROR_NOT_READY) result = TEXSCOPE_DRIVER(cuStreamQuery, stream_);
    require_success(result, "cuStreamQuery");
}

int device_attribute(CUdevice_attribute attribute) {
    CUdevice device = 0;
    int value = 0;
    TEXSCOPE_REQUIRE(cuCtxGetDevice, &device);
    TEXSCOPE_REQUIRE(cuDeviceGetAttribute, &value, attribute, device);
    return value;
}

LoadedKernel describe_loaded(std::shared_ptr<const CheckedKernel> code, CUmodule module,
                             CUfunction function, CUmodule variables) {
    LoadedKernel loaded{std::move(code)};
    CUdeviceptr state = 0;
    TEXSCOPE_REQUIRE(cuModuleGetGlobal, &state, nullptr, module, "texscope_state");
    loaded.state_address = state;
    for (const Root& root : loaded.code->roots) {
        CUdeviceptr address = 0;
        if (root.space == "global" && !root.variable.starts_with('$'))
            TEXSCOPE_DRIVER(cuModuleGetGlobal, &address, nullptr, variables, root.variable.c_str());
        loaded.variable_addresses.push_back(address);
    }
    int static_bytes = 0;
    TEXSCOPE_REQUIRE(cuFuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                     function);
    constexpr u64 largest_alignment = 1024;
    loaded.static_shared_end =
        static_cast<u32>(round_up(static_bytes, largest_alignment)) +
        device_attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    loaded.resident_blocks =
        [function, multiprocessors = device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)](
            const LaunchShape& shape) {
            int each = 0;
            TEXSCOPE_REQUIRE(cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, function,
                             static_cast<int>(shape.block.volume()), shape.shared_bytes);
            return static_cast<u32>(each * multiprocessors);
        };
    return loaded;
}

}  // namespace texscope::instrument
