#include "platform/arena.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>

#include "core/error.h"
#include "platform/memory.h"

namespace texscope {
namespace {

// An unmapped gap, wide enough that an index several textures out of bounds still faults in it.
constexpr std::size_t gap_bytes = std::size_t{64} << 20;

}  // namespace

Arena::Arena() : file_(memfd_create("texscope-textures", MFD_CLOEXEC)) {
    // Far from where Linux puts programs, libraries and heaps, so that it is free in the worker
    // too.
    static std::atomic<std::uintptr_t> serial;
    const std::uintptr_t hint = (std::uintptr_t{1} << 45) + serial++ % 32 * span_bytes;
    void* memory = MAP_FAILED;
    if (file_ && ftruncate(file_.get(), span_bytes) == 0) {
        memory = mmap(reinterpret_cast<void*>(hint), span_bytes, PROT_NONE,
                      MAP_SHARED | MAP_NORESERVE, file_.get(), 0);
    }
    if (memory == MAP_FAILED)
        throw SystemError("cannot reserve shared memory for the CPU device: " + errno_text());
    base_ = static_cast<std::uint8_t*>(memory);
}

Arena::~Arena() { munmap(base_, span_bytes); }

std::uint8_t* Arena::allocate(std::size_t bytes) {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t size = (std::max<std::size_t>(bytes, 1) + page - 1) / page * page;
    const std::lock_guard lock(mutex_);
    std::size_t offset = gap_bytes;
    for (const auto& [start, length] : allocations_) {
        if (offset + size + gap_bytes <= start) break;
        offset = start + length + gap_bytes;
    }
    require_memory(size);
    if (offset + size + gap_bytes > span_bytes ||
        fallocate(file_.get(), 0, static_cast<off_t>(offset), static_cast<off_t>(size)) != 0 ||
        mprotect(base_ + offset, size, PROT_READ | PROT_WRITE) != 0) {
        throw SystemError(std::string(out_of_memory_text));
    }
    allocations_[offset] = size;
    ++revision_;
    return base_ + offset;
}

void Arena::release(std::uint8_t* memory) {
    const std::lock_guard lock(mutex_);
    const auto allocation = allocations_.extract(memory - base_);
    mprotect(memory, allocation.mapped(), PROT_NONE);
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(allocation.key()), static_cast<off_t>(allocation.mapped()));
    ++revision_;
}

bool attach_arena(int descriptor, std::uint8_t* base) {
    return mmap(base, Arena::span_bytes, PROT_NONE, MAP_SHARED | MAP_NORESERVE, descriptor, 0) ==
           base;
}

void expose_allocations(std::uint8_t* base, const std::map<std::size_t, std::size_t>& allocations) {
    mprotect(base, Arena::span_bytes, PROT_NONE);
    for (const auto& [offset, size] : allocations)
        mprotect(base + offset, size, PROT_READ | PROT_WRITE);
}

}  // namespace texscope
