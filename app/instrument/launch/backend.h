// What the checks need of the device that a kernel runs on.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "instrument/records.h"

namespace texscope::instrument {

struct Upload {
    u64 address;
    std::span<const std::byte> bytes;
};

/// Calls take effect in order. All but allocate and release throw SystemError.
class Backend {
  public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    /// 0 if there is no room.
    virtual u64 allocate(u64 bytes) = 0;
    virtual void release(u64 address) noexcept = 0;
    virtual u64 free_bytes() = 0;

    virtual void write(u64 address, std::span<const std::byte> bytes) = 0;
    /// Waits for all that came before.
    virtual void read(u64 address, std::span<std::byte> bytes) = 0;
    virtual void fill(u64 address, u8 value, u64 bytes) = 0;
    /// The writes and zeros that a launch needs, and scans that are left from the launch before, in
    /// any order. Addresses are multiples of 16.
    virtual void set_up(std::span<const Upload> uploads, std::span<const AddressRange> cleared,
                        std::span<const CoverageScan> scans) {
        for (const CoverageScan& scan : scans) run_scan(scan);
        for (const Upload& upload : uploads) write(upload.address, upload.bytes);
        for (const AddressRange& range : cleared) fill(range.start, 0, range.end - range.start);
    }
    /// Launches a kernel of runtime/bitmap_tools.cu, with about a thread for each of `items`.
    virtual void launch_tool(const char* name, u64 items, std::vector<std::string> arguments) = 0;

    template <class... Arguments>
    void run_tool(const char* name, u64 items, const Arguments&... arguments) {
        launch_tool(name, items,
                    {std::string(reinterpret_cast<const char*>(&arguments), sizeof arguments)...});
    }
    void run_scan(const CoverageScan& scan) {
        run_tool("texscope_scan_coverage", scan.threads(), scan);
    }
    template <class T>
    T read_value(u64 address) {
        T value{};
        read(address, std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }
    template <class T>
    void write_value(u64 address, const T& value) {
        write(address, std::as_bytes(std::span(&value, 1)));
    }
};

/// Device memory that is released with this object, which must not outlive the backend.
class Allocation {
  public:
    Allocation() = default;
    /// Zeros. It is empty if there is no room.
    Allocation(Backend& backend, u64 bytes)
        : backend_(&backend), address_(backend.allocate(bytes)), bytes_(address_ != 0 ? bytes : 0) {
        if (address_ != 0) backend.fill(address_, 0, bytes);
    }
    Allocation(Allocation&& other) noexcept { *this = std::move(other); }
    Allocation& operator=(Allocation&& other) noexcept {
        std::swap(backend_, other.backend_);
        std::swap(address_, other.address_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~Allocation() {
        if (address_ != 0) backend_->release(address_);
    }

    u64 address() const { return address_; }
    u64 bytes() const { return bytes_; }
    /// Returns whether it has at least this size now. If it has to grow, it starts as zeros again.
    bool grow(Backend& backend, u64 bytes) {
        if (bytes <= bytes_) return true;
        *this = {};
        *this = {backend, bytes};
        return address_ != 0;
    }

  private:
    Backend* backend_ = nullptr;
    u64 address_ = 0;
    u64 bytes_ = 0;
};

constexpr u64 round_up(u64 value, u64 step) { return (value + step - 1) / step * step; }
/// For a bit for each byte.
constexpr u64 bitmap_bytes(u64 bytes) { return round_up(bytes, 32) / 8; }

}  // namespace texscope::instrument
