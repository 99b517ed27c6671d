// Memory that two processes map at the same address, so that pointers into it mean the same in
// both.
#pragma once

#include <cstdint>
#include <map>

#include "platform/descriptor.h"

namespace texscope {

/// The owner's side. Allocations start as zeros, and unmapped gaps lie between them.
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
    const std::map<std::size_t, std::size_t>& allocations() const { return allocations_; }
    /// Changes whenever allocations() does.
    std::uint64_t revision() const { return revision_; }

  private:
    Descriptor file_;
    std::uint8_t* base_;
    std::map<std::size_t, std::size_t> allocations_;
    std::uint64_t revision_ = 0;
};

/// The other side: reserves the span at `base`. False if that address is taken.
bool attach_arena(int descriptor, std::uint8_t* base);
/// Makes these allocations accessible, and the rest of the arena inaccessible.
void expose_allocations(std::uint8_t* base, const std::map<std::size_t, std::size_t>& allocations);

}  // namespace texscope
