// Memory that the CPU device and its worker share.
#pragma once

#include "device/device.h"
#include "platform/arena.h"

namespace texscope::cpu {

template <class T>
T* pointer_to(u64 address) {
    return reinterpret_cast<T*>(address);
}

class ArenaBuffer final : public Buffer {
  public:
    /// While it lives, it is listed in any `ranges` as its size by its address.
    ArenaBuffer(Arena& arena, std::size_t size, std::map<u64, u64>* ranges = nullptr)
        : arena_(arena), ranges_(ranges), memory_(arena.allocate(size)), size_(size) {
        if (ranges_ != nullptr) (*ranges_)[address()] = size;
    }
    ArenaBuffer(const ArenaBuffer&) = delete;
    ArenaBuffer& operator=(const ArenaBuffer&) = delete;
    ~ArenaBuffer() override {
        if (ranges_ != nullptr) ranges_->erase(address());
        arena_.release(memory_);
    }

    u64 address() const override { return reinterpret_cast<u64>(memory_); }
    std::size_t size() const override { return size_; }
    u8* data() const { return memory_; }

  private:
    Arena& arena_;
    std::map<u64, u64>* ranges_;
    u8* memory_;
    std::size_t size_;
};

}  // namespace texscope::cpu
