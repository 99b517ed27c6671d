#include "runtime/driver/memory.h"

#include <sys/mman.h>

#include <cstring>

#include "instrument/launch/backend.h"

namespace texscope::runtime {
namespace {

using instrument::round_up;

constexpr u64 block_alignment = 512;
constexpr u64 chunk_bytes = 2 << 20;

/// The free ranges of the chunks, as their sizes by address: for the device, and for the host.
auto* const free_ranges = new std::map<u64, u64>[2];
auto& allocations = *new std::map<u64, Allocation>;

u64 take_from_arena(u64 bytes, bool for_host) {
    try {
        require(bytes < Arena::span_bytes, CUDA_ERROR_OUT_OF_MEMORY);
        u8* const start = machine().arena.allocate(round_up(bytes, chunk_bytes));
        if (!for_host) mprotect(start, round_up(bytes, chunk_bytes), PROT_NONE);
        return key_of(start);
    } catch (const SystemError&) {
        throw Failure{CUDA_ERROR_OUT_OF_MEMORY};
    }
}

}  // namespace

Block::Block(u64 bytes, bool for_host)
    : bytes_(round_up(std::clamp<u64>(bytes, 1, Arena::span_bytes), block_alignment)),
      for_host_(for_host) {
    if (bytes_ > chunk_bytes / 2) {
        address_ = take_from_arena(bytes_, for_host);
        return;
    }
    std::map<u64, u64>& ranges = free_ranges[for_host];
    auto range =
        std::ranges::find_if(ranges, [&](const auto& one) { return one.second >= bytes_; });
    if (range == ranges.end())
        range = ranges.emplace(take_from_arena(chunk_bytes, for_host), chunk_bytes).first;
    address_ = range->first;
    if (range->second > bytes_) ranges[address_ + bytes_] = range->second - bytes_;
    ranges.erase(range);
    std::memset(own_view_of(address_), 0, bytes_);
}

Block::~Block() {
    if (bytes_ > chunk_bytes / 2) {
        machine().arena.release(cpu::pointer_to<u8>(address_));
        return;
    }
    std::map<u64, u64>& ranges = free_ranges[for_host_];
    const auto range = ranges.emplace(address_, bytes_).first;
    if (const auto next = ranges.extract(address_ + bytes_)) range->second += next.mapped();
    if (range == ranges.begin()) return;
    if (auto& [start, bytes] = *std::prev(range); start + bytes == address_)
        bytes += ranges.extract(range).mapped();
}

u8* own_view_of(u64 address) {
    static void* const view = mmap(nullptr, Arena::span_bytes, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_NORESERVE, machine().arena.descriptor(), 0);
    require(view != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    return static_cast<u8*>(view) + (address - key_of(machine().arena.base()));
}

void add_allocation(Allocation allocation) {
    if (allocation.kind == MemoryKind::registered)
        allocations[key_of(allocation.borrowed)] = allocation;
    allocations[allocation.address] = std::move(allocation);
}

void remove_allocation(u64 address) {
    if (const auto removed = allocations.extract(address);
        removed && removed.mapped().kind == MemoryKind::registered)
        allocations.erase(key_of(removed.mapped().borrowed));
}

Allocation* allocation_at(u64 address) {
    const auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    const auto& [start, found] = *std::prev(after);
    return address - start < found.bytes ? &allocations.at(found.address) : nullptr;
}

u8* bytes_at(u64 address, u64 bytes) {
    const bool is_in_arena = address - key_of(machine().arena.base()) < Arena::span_bytes;
    const Allocation* allocation = allocation_at(address);
    require(address != 0 && (allocation != nullptr || !is_in_arena));
    if (!is_in_arena) return cpu::pointer_to<u8>(address);
    const u64 offset = address - allocation->address;
    if (allocation->borrowed != nullptr) {
        require(bytes <= allocation->bytes - offset);
        return allocation->borrowed + offset;
    }
    // Only the pieces that cuMemMap puts side by side share a block, and count as one.
    for (u64 room = allocation->bytes - offset; room < bytes; room += allocation->bytes) {
        const Allocation* const next = allocation_at(address + room);
        require(next != nullptr && next->block && next->block == allocation->block);
        allocation = next;
    }
    return own_view_of(address);
}

BorrowedCopies::BorrowedCopies() {
    for (const auto& [address, allocation] : allocations) {
        if (allocation.is_reached && address == allocation.address)
            before_.emplace_back(Allocation{address, allocation.bytes, allocation.kind, nullptr,
                                            allocation.borrowed},
                                 std::vector<u8>());
    }
}

void BorrowedCopies::copy_in() {
    for (auto& [allocation, bytes] : before_) {
        bytes.assign(allocation.borrowed, allocation.borrowed + allocation.bytes);
        std::ranges::copy(bytes, own_view_of(allocation.address));
    }
}

void BorrowedCopies::copy_out() const {
    // The program may have written other bytes meanwhile.
    for (const auto& [allocation, bytes] : before_) {
        const u8* const now = own_view_of(allocation.address);
        for (u64 i = 0; i < bytes.size(); ++i) {
            if (now[i] != bytes[i]) allocation.borrowed[i] = now[i];
        }
    }
}

}  // namespace texscope::runtime
