// The memory that kernels can reach. All of it lies in the arena that the worker shares.
#pragma once

#include "runtime/driver/machine.h"

namespace texscope::runtime {

/// Bytes of the arena, zeros at first. Small ones lie side by side, as on a GPU.
class Block {
  public:
    /// As on a GPU, the program crashes if it touches memory that is not `for_host`. Throws
    /// Failure.
    Block(u64 bytes, bool for_host);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    u64 address() const { return address_; }

  private:
    u64 address_ = 0;
    u64 bytes_;
    bool for_host_;
};

/// Where the driver itself reads and writes this address of the arena.
u8* own_view_of(u64 address);

enum class MemoryKind { device, pinned, managed, registered };

struct Allocation {
    u64 address = 0;
    u64 bytes = 0;
    MemoryKind kind = MemoryKind::device;
    std::shared_ptr<Block> block;
    /// Memory outside the arena, of which kernels get a copy at `address`.
    u8* borrowed = nullptr;
    /// Copying is put off until the program has asked for a way to reach it.
    bool is_reached = false;
};

void add_allocation(Allocation allocation);
void remove_allocation(u64 address);
/// Also by the host's address of borrowed memory. Null for the host's ordinary memory.
Allocation* allocation_at(u64 address);
/// Where the driver finds these bytes, which must not run out of their allocation.
u8* bytes_at(u64 address, u64 bytes);

/// Gives one launch the contents of all borrowed memory, and takes back what it changes.
class BorrowedCopies {
  public:
    /// Hold the driver's lock for this, and for neither of the others.
    BorrowedCopies();
    void copy_in();
    void copy_out() const;

  private:
    std::vector<std::pair<Allocation, std::vector<u8>>> before_;
};

}  // namespace texscope::runtime
