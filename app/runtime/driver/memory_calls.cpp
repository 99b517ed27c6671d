// Allocating memory of every kind, and asking about it.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "instrument/launch/backend.h"
#include "runtime/driver/memory.h"
#include "runtime/driver/streams.h"

namespace texscope::runtime {
namespace {

u64 add_owned(u64 bytes, MemoryKind kind, u8* borrowed = nullptr) {
    Context& context = current_context();
    require(bytes > 0);
    const auto block =
        std::make_shared<Block>(bytes, kind == MemoryKind::pinned || kind == MemoryKind::managed);
    add_allocation({block->address(), bytes, kind, block, borrowed});
    context.own(block->address(), [address = block->address()] { remove_allocation(address); });
    return block->address();
}

u64 allocate(u64 bytes, MemoryKind kind) {
    forbid_during_capture();
    return add_owned(bytes, kind);
}

void release(u64 address, std::initializer_list<MemoryKind> kinds) {
    const Allocation* const allocation = allocation_at(address);
    require(allocation != nullptr && allocation->address == address &&
            std::ranges::count(kinds, allocation->kind) > 0);
    release_owned(address);
}

void require_no_capture(CUstream stream) {
    if (stream_of(stream).capture) not_implemented("allocations in a graph");
}

/// What a CUipcMemHandle holds.
struct Exported {
    pid_t process;
    int arena;
    u64 offset, bytes;
};

}  // namespace

TEXSCOPE_CALL(cuMemAlloc, CUdeviceptr* address, std::size_t bytes) {
    out(address) = allocate(bytes, MemoryKind::device);
}

TEXSCOPE_CALL(cuMemAllocPitch, CUdeviceptr* address, std::size_t* pitch, std::size_t row_bytes,
              std::size_t rows, unsigned element_bytes) {
    require(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    require(std::max(row_bytes, rows) >> 31 == 0, CUDA_ERROR_OUT_OF_MEMORY);
    out(pitch) = instrument::round_up(row_bytes, 512);
    out(address) = allocate(*pitch * rows, MemoryKind::device);
}

TEXSCOPE_CALL(cuMemAllocManaged, CUdeviceptr* address, std::size_t bytes, unsigned flags) {
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    out(address) = allocate(bytes, MemoryKind::managed);
}

TEXSCOPE_CALL(cuMemHostAlloc, void** address, std::size_t bytes, unsigned flags) {
    require(flags < 8);
    out(address) = cpu::pointer_to<void>(allocate(bytes, MemoryKind::pinned));
}

TEXSCOPE_CALL(cuMemAllocHost, void** address, std::size_t bytes) {
    body_cuMemHostAlloc_call(address, bytes, 0);
}

TEXSCOPE_CALL(cuMemAllocAsync, CUdeviceptr* address, std::size_t bytes, CUstream stream) {
    require_no_capture(stream);
    out(address) = add_owned(bytes, MemoryKind::device);
}

// There is one pool, which keeps nothing.
TEXSCOPE_CALL(cuDeviceGetDefaultMemPool, CUmemoryPool* pool, CUdevice device) {
    require(device == 0, CUDA_ERROR_INVALID_DEVICE);
    out(pool) = reinterpret_cast<CUmemoryPool>(&machine());
}
TEXSCOPE_CALL(cuDeviceGetMemPool, CUmemoryPool* pool, CUdevice device) {
    body_cuDeviceGetDefaultMemPool_call(pool, device);
}
TEXSCOPE_CALL(cuMemPoolTrimTo, CUmemoryPool /*pool*/, std::size_t /*kept*/) {}
TEXSCOPE_CALL(cuMemPoolSetAttribute, CUmemoryPool /*pool*/, CUmemPool_attribute /*attribute*/,
              void* /*value*/) {}
TEXSCOPE_CALL(cuMemPoolGetAttribute, CUmemoryPool /*pool*/, CUmemPool_attribute attribute,
              void* value) {
    std::memset(&out(static_cast<char*>(value)), 0,
                attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? sizeof(int) : sizeof(u64));
}
TEXSCOPE_CALL(cuMemAllocFromPoolAsync, CUdeviceptr* address, std::size_t bytes,
              CUmemoryPool /*pool*/, CUstream stream) {
    body_cuMemAllocAsync_call(address, bytes, stream);
}

TEXSCOPE_CALL(cuMemFree, CUdeviceptr address) {
    if (address != 0) release(address, {MemoryKind::device, MemoryKind::managed});
}

TEXSCOPE_CALL(cuMemFreeAsync, CUdeviceptr address, CUstream stream) {
    require_no_capture(stream);
    body_cuMemFree_call(address);
}

TEXSCOPE_CALL(cuMemFreeHost, void* address) {
    if (address != nullptr) release(key_of(address), {MemoryKind::pinned});
}

TEXSCOPE_CALL(cuMemHostRegister, void* host, std::size_t bytes, unsigned /*flags*/) {
    require(host != nullptr && bytes > 0);
    require(allocation_at(key_of(host)) == nullptr &&
                allocation_at(key_of(host) + bytes - 1) == nullptr,
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    add_owned(bytes, MemoryKind::registered, static_cast<u8*>(host));
}

TEXSCOPE_CALL(cuMemHostUnregister, void* host) {
    const Allocation* const allocation = allocation_at(key_of(host));
    require(allocation != nullptr && allocation->borrowed == host,
            CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    release_owned(allocation->address);
}

TEXSCOPE_CALL(cuMemHostGetDevicePointer, CUdeviceptr* address, void* host, unsigned flags) {
    Allocation* const allocation = allocation_at(key_of(host));
    require(allocation != nullptr && allocation->kind != MemoryKind::device && flags == 0);
    out(address) = key_of(host);
    if (allocation->borrowed == nullptr) return;
    *address += allocation->address - key_of(allocation->borrowed);
    allocation->is_reached = allocation->is_reached || !is_recorders_call();
}

TEXSCOPE_CALL(cuMemGetAddressRange, CUdeviceptr* start, std::size_t* bytes, CUdeviceptr address) {
    const Allocation* const allocation = allocation_at(address);
    require(allocation != nullptr, CUDA_ERROR_NOT_FOUND);
    set_if_wanted(start, allocation->address);
    set_if_wanted(bytes, allocation->bytes);
}

TEXSCOPE_CALL(cuPointerGetAttribute, void* value, CUpointer_attribute attribute,
              CUdeviceptr address) {
    const Allocation* const allocation = allocation_at(address);
    require(allocation != nullptr && value != nullptr);
    const auto give = [value](auto answer) { std::memcpy(value, &answer, sizeof answer); };
    const MemoryKind kind = allocation->kind;
    switch (attribute) {
        case CU_POINTER_ATTRIBUTE_CONTEXT: return give(key_of(current_context_handle()));
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            return give(kind == MemoryKind::device || kind == MemoryKind::managed
                            ? CU_MEMORYTYPE_DEVICE
                            : CU_MEMORYTYPE_HOST);
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
            if (kind != MemoryKind::registered) return give(address);
            return body_cuMemHostGetDevicePointer_call(static_cast<CUdeviceptr*>(value),
                                                       cpu::pointer_to<void>(address), 0);
        case CU_POINTER_ATTRIBUTE_HOST_POINTER:
            require(kind != MemoryKind::device);
            return give(address);
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(int{kind == MemoryKind::managed});
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give(0);
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(allocation->address);
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give(allocation->bytes);
        default:
            not_implemented(fmt::format("the pointer attribute {}", static_cast<int>(attribute)));
    }
}

// Hints on where managed memory should be, which is one place here.
TEXSCOPE_SYMBOL_CALL(prefetch, TEXSCOPE_SYMBOL(cuMemPrefetchAsync), CUdeviceptr address) {
    require(allocation_at(address) != nullptr);
}
TEXSCOPE_SYMBOL_CALL(advise, TEXSCOPE_SYMBOL(cuMemAdvise), CUdeviceptr address) {
    body_prefetch(address);
}
TEXSCOPE_SYMBOL_CALL(attach, "cuStreamAttachMemAsync", CUstream /*stream*/, CUdeviceptr address) {
    body_prefetch(address);
}

TEXSCOPE_CALL(cuIpcGetMemHandle, CUipcMemHandle* handle, CUdeviceptr address) {
    const Allocation* const allocation = allocation_at(address);
    require(allocation != nullptr && allocation->kind == MemoryKind::device);
    const Exported exported{getpid(), machine().arena.descriptor(),
                            allocation->address - key_of(machine().arena.base()),
                            allocation->bytes};
    std::memcpy(&(out(handle) = {}), &exported, sizeof exported);
}

TEXSCOPE_CALL(cuIpcOpenMemHandle, CUdeviceptr* address, CUipcMemHandle handle, unsigned /*flags*/) {
    Exported exported{};
    std::memcpy(&exported, &handle, sizeof exported);
    require(exported.process != getpid(), CUDA_ERROR_INVALID_CONTEXT);
    const Descriptor arena(
        open(fmt::format("/proc/{}/fd/{}", exported.process, exported.arena).c_str(),
             O_RDWR | O_CLOEXEC));
    const u64 into_page = exported.offset % getpagesize();
    const u64 bytes = into_page + exported.bytes;
    void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, arena.get(),
                             static_cast<off_t>(exported.offset - into_page));
    require(pages != MAP_FAILED, CUDA_ERROR_INVALID_HANDLE);
    const u64 own = out(address) =
        add_owned(exported.bytes, MemoryKind::device, static_cast<u8*>(pages) + into_page);
    allocation_at(own)->is_reached = true;
    current_context().own(own, [=] {
        remove_allocation(own);
        munmap(pages, bytes);
    });
}

TEXSCOPE_CALL(cuIpcCloseMemHandle, CUdeviceptr address) { release(address, {MemoryKind::device}); }

}  // namespace texscope::runtime
