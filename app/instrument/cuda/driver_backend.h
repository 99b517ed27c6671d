// The checks on a GPU, through the driver API, which serves the recorder and the workbench alike.
// The context in which an object was made must be current for all its calls.
#pragma once

#include <cuda.h>

#include "instrument/cuda/kernel_call.h"
#include "instrument/launch/session.h"

namespace texscope::instrument {

/// Throws SystemError.
void require_success(CUresult result, std::string_view call);
#define TEXSCOPE_REQUIRE(name, ...) \
    ::texscope::instrument::require_success(TEXSCOPE_DRIVER(name, __VA_ARGS__), #name)

class DriverBackend final : public Backend {
  public:
    /// With a collector, which must be that of the stream, tools are launched through it. Throws
    /// SystemError.
    explicit DriverBackend(CUstream stream, bool copies_are_slow = true,
                           LaunchCollector* collector = nullptr);
    ~DriverBackend() override;

    u64 allocate(u64 bytes) override;
    void release(u64 address) noexcept override;
    u64 free_bytes() override;
    void write(u64 address, std::span<const std::byte> bytes) override;
    void read(u64 address, std::span<std::byte> bytes) override;
    void fill(u64 address, u8 value, u64 bytes) override;
    void set_up(std::span<const Upload> uploads, std::span<const AddressRange> cleared,
                std::span<const CoverageScan> scans) override;
    void launch_tool(const char* name, u64 items, std::vector<std::string> arguments) override;

    bool owns(u64 address) const;
    /// For when the context ends: from now on nothing is freed.
    void abandon();
    /// Polls, because a call that synchronizes would flush a traced program's printf early.
    void wait();

  private:
    /// For a call that is to follow all launches so far.
    CUstream flushed_stream();

    CUstream stream_;
    bool copies_are_slow_;
    LaunchCollector* collector_;
    std::map<u64, u64> allocations_;  // sizes, by address
    CUmodule tools_ = nullptr;
    std::map<std::string_view, CUfunction> tool_functions_;
    void* staging_ = nullptr;
};

/// Of the current context's device.
int device_attribute(CUdevice_attribute attribute);

/// `function` is the kernel in `module`. Global variables are looked up in `variables`.
LoadedKernel describe_loaded(std::shared_ptr<const CheckedKernel> code, CUmodule module,
                             CUfunction function, CUmodule variables);

}  // namespace texscope::instrument
