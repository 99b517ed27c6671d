// Runs a LaunchCopy on a CPU device of its own, again and again from the same start.
#pragma once

#include "device/cpu/probes.h"
#include "device/device.h"
#include "pipeline/launch/launch_copy.h"

namespace texscope::debug {

/// For one thread, which must outlive it.
class LaunchRunner {
  public:
    /// The launch must outlive it.
    LaunchRunner(const LaunchCopy& launch, std::shared_ptr<const Program> program);

    Device& device() { return *device_; }
    /// Of each storage; 0 for an array.
    const std::vector<u64>& addresses() const { return addresses_; }
    /// The probes start with `state`, and leave their results in it. Returns how the kernel ended,
    /// if it faulted. Throws Cancelled.
    std::string run(cpu::probes::State& state, const std::stop_token& stop);
    /// As the last run left it.
    std::vector<u8> read(std::size_t storage);

  private:
    /// Moves pointers to the copies on this device.
    std::vector<u8> moved(std::span<const u8> bytes) const;
    void reset(Module& module);

    const LaunchCopy& launch_;
    std::shared_ptr<const Program> program_;
    std::unique_ptr<Device> device_;
    std::vector<std::unique_ptr<Texture>> arrays_;
    std::vector<std::unique_ptr<Buffer>> buffers_;
    std::vector<u64> addresses_;
    std::vector<std::unique_ptr<Object>> objects_;
    std::unique_ptr<Module> module_;
    std::map<std::string, std::vector<u8>> first_values_;
};

template <class T>
std::span<T> contents_of(const Buffer& buffer) {
    return {reinterpret_cast<T*>(buffer.address()), buffer.size() / sizeof(T)};
}

template <class T>
std::unique_ptr<Buffer> buffer_with(Device& device, std::vector<T> items) {
    items.emplace_back();
    std::unique_ptr<Buffer> buffer = device.make_buffer(items.size() * sizeof(T));
    device.write(buffer->address(), bytes_of(items));
    return buffer;
}

}  // namespace texscope::debug
