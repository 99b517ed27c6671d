// Memory that two processes map at the same address, so that pointers into it mean the same in
// both.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "platform/descriptor.h"

namespace texscope {

/// The owner's side. Allocations start as zeros, and unmapped gaps lie between them. Thread-safe.
class Arena {
  public:
    static constexpr std::size_t span_bytes = std::size_t{1} << 38;

    /// Throws SystemError.
    Arena();
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    /// Page-aligned. Throws SystemError when there is no memory for it.
    std::uint8_t* allocate(std::size_t bytes);
    void release(std::uint8_t* memory);

    int descriptor() const { return file_.get(); }
    std::uint8_t* base() const { return base_; }
    /// Sizes by offset from the base.
    std::map<std::size_t, std::size_t> allocations() const {
        const std::lock_guard lock(mutex_);
        return allocations_;
    }
    /// Changes whenever allocations() does.
    std::uint64_t revision() const { return revision_; }

  private:
    Descriptor file_;
    std::uint8_t* base_;
    std::map<std::size_t, std::size_t> allocations_;
    std::atomic<std::uint64_t> revision_ = 0;
    mutable std::mutex mutex_;
};

/// The other side: reserves the span at `base`. False if that address is taken.
bool attach_arena(int descriptor, std::uint8_t* base);
/// Makes these allocations accessible, and the rest of the arena inaccessible.
void expose_allocations(std::uint8_t* base, const std::map<std::size_t, std::size_t>& allocations);

}  // namespace texscope
