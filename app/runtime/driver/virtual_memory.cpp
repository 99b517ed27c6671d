// Memory that a program maps piece by piece. A reservation has its memory from the start, and a
// piece's contents move in and out of it.
#include "runtime/driver/memory.h"
#include "runtime/driver/streams.h"

namespace texscope::runtime {
namespace {

constexpr u64 piece_granularity = 2 << 20;

struct Piece {
    u64 bytes = 0;
    /// While it is not mapped; empty for zeros.
    std::vector<u8> contents;
    bool is_mapped = false;
};

auto& pieces = *new Handles<Piece, void*>;
auto& mapped_pieces = *new std::map<u64, std::shared_ptr<Piece>>;
/// By address, with their sizes.
auto& reservations = *new std::map<u64, std::pair<std::shared_ptr<Block>, u64>>;

}  // namespace

TEXSCOPE_CALL(cuMemGetAllocationGranularity, std::size_t* bytes,
              const CUmemAllocationProp* /*kind*/, CUmemAllocationGranularity_flags /*which*/) {
    out(bytes) = piece_granularity;
}

TEXSCOPE_CALL(cuMemAddressReserve, CUdeviceptr* address, std::size_t bytes,
              std::size_t /*alignment*/, CUdeviceptr /*wanted*/, unsigned long long /*flags*/) {
    require(bytes > 0 && bytes % piece_granularity == 0);
    const auto block = std::make_shared<Block>(bytes, false);
    reservations[out(address) = block->address()] = {block, bytes};
}

TEXSCOPE_CALL(cuMemAddressFree, CUdeviceptr address, std::size_t /*bytes*/) {
    require(reservations.erase(address) > 0);
}

TEXSCOPE_CALL(cuMemCreate, CUmemGenericAllocationHandle* handle, std::size_t bytes,
              const CUmemAllocationProp* /*kind*/, unsigned long long /*flags*/) {
    require(bytes > 0 && bytes % piece_granularity == 0);
    out(handle) = key_of(pieces.add(std::make_shared<Piece>(Piece{bytes})));
}

TEXSCOPE_CALL(cuMemRelease, CUmemGenericAllocationHandle handle) {
    pieces.remove(cpu::pointer_to<void>(handle));
}

TEXSCOPE_CALL(cuMemMap, CUdeviceptr address, std::size_t bytes, std::size_t offset,
              CUmemGenericAllocationHandle handle, unsigned long long /*flags*/) {
    const std::shared_ptr<Piece>& piece =
        pieces.shared(cpu::pointer_to<void>(handle), CUDA_ERROR_INVALID_VALUE);
    const auto after = reservations.upper_bound(address);
    require(after != reservations.begin() && offset == 0 && bytes == piece->bytes &&
            allocation_at(address) == nullptr);
    const auto& [block, room] = std::prev(after)->second;
    require(address + bytes <= block->address() + room);
    if (std::exchange(piece->is_mapped, true))
        not_implemented("memory that is mapped at two addresses");
    std::ranges::copy(std::exchange(piece->contents, {}), own_view_of(address));
    mapped_pieces[address] = piece;
    add_allocation({address, bytes, MemoryKind::device, block});
}

TEXSCOPE_CALL(cuMemUnmap, CUdeviceptr address, std::size_t bytes) {
    wait_for_all_work();
    for (const u64 end = address + bytes; address < end;) {
        const auto mapping = mapped_pieces.extract(address);
        require(!mapping.empty());
        Piece& piece = *mapping.mapped();
        piece = {piece.bytes, {own_view_of(address), own_view_of(address) + piece.bytes}};
        remove_allocation(std::exchange(address, address + piece.bytes));
    }
}

TEXSCOPE_CALL(cuMemSetAccess, CUdeviceptr address, std::size_t bytes,
              const CUmemAccessDesc* /*access*/, std::size_t /*count*/) {
    bytes_at(address, bytes);
}

}  // namespace texscope::runtime
