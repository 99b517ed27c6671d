// Every copy becomes a CUDA_MEMCPY3D, and every fill the parameters of a graph's node.
#include <cstring>

#include "runtime/driver/arrays.h"
#include "runtime/driver/graph.h"

namespace texscope::runtime {
namespace {

struct End {
    CUmemorytype type;
    u64 address = 0;
    CUarray array = nullptr;
    u64 x = 0, y = 0, z = 0, pitch = 0, slice_rows = 0;
};

End source_of(const CUDA_MEMCPY3D& copy) {
    return {copy.srcMemoryType,
            copy.srcMemoryType == CU_MEMORYTYPE_HOST ? key_of(copy.srcHost) : copy.srcDevice,
            copy.srcArray,
            copy.srcXInBytes,
            copy.srcY,
            copy.srcZ,
            copy.srcPitch,
            copy.srcHeight};
}

End destination_of(const CUDA_MEMCPY3D& copy) {
    return {copy.dstMemoryType,
            copy.dstMemoryType == CU_MEMORYTYPE_HOST ? key_of(copy.dstHost) : copy.dstDevice,
            copy.dstArray,
            copy.dstXInBytes,
            copy.dstY,
            copy.dstZ,
            copy.dstPitch,
            copy.dstHeight};
}

struct Rows {
    u8* first;
    u64 pitch, slice_pitch;
};

Rows rows_of(const End& end, const CUDA_MEMCPY3D& copy) {
    const auto fits = [](u64 start, u64 count, u64 room) {
        return start <= room && count <= room - start;
    };
    if (end.type == CU_MEMORYTYPE_ARRAY) {
        const Array& array = arrays()[end.array];
        const u64 pitch = array.row_bytes();
        const u64 rows = array.texels.height;
        require(array.levels.empty() && fits(end.x, copy.WidthInBytes, pitch) &&
                fits(end.y, copy.Height, rows) && fits(end.z, copy.Depth, array.texels.depth));
        return {own_view_of(key_of(array.texels.texels)) + (end.z * rows + end.y) * pitch + end.x,
                pitch, pitch * rows};
    }
    const bool is_one_row = copy.Height == 1 && copy.Depth == 1;
    require(end.type >= CU_MEMORYTYPE_HOST && end.type <= CU_MEMORYTYPE_UNIFIED &&
            (is_one_row || (end.pitch >> 31 == 0 && fits(end.x, copy.WidthInBytes, end.pitch))));
    require(copy.Depth == 1 || fits(end.y, copy.Height, end.slice_rows));
    const u64 slice_pitch = end.pitch * end.slice_rows;
    const u64 start = end.address + end.z * slice_pitch + end.y * end.pitch + end.x;
    require(end.address != 0 &&
            (end.type != CU_MEMORYTYPE_DEVICE || allocation_at(start) != nullptr));
    return {bytes_at(start, (copy.Depth - 1) * slice_pitch + (copy.Height - 1) * end.pitch +
                                copy.WidthInBytes),
            end.pitch, slice_pitch};
}

bool is_pageable(const End& end) {
    return end.type != CU_MEMORYTYPE_ARRAY && allocation_at(end.address) == nullptr;
}

void copy_rows(const Rows& to, const Rows& from, const CUDA_MEMCPY3D& copy) {
    for (u64 z = 0; z < copy.Depth; ++z) {
        for (u64 y = 0; y < copy.Height; ++y)
            std::memmove(to.first + z * to.slice_pitch + y * to.pitch,
                         from.first + z * from.slice_pitch + y * from.pitch, copy.WidthInBytes);
    }
}

bool is_empty(const CUDA_MEMCPY3D& copy) {
    return copy.WidthInBytes == 0 || copy.Height == 0 || copy.Depth == 0;
}

void copy_now(const CUDA_MEMCPY3D& copy) {
    require(!stream_of(nullptr).capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    wait_for(submit(stream_of(nullptr), true, plan_copy(copy)));
}

/// The program may use its pageable memory again as soon as the call returns.
void copy_in(CUstream handle, const CUDA_MEMCPY3D& copy) {
    Stream& stream = stream_of(handle);
    const std::function<void()> work = plan_copy(copy);
    if (is_empty(copy)) return;
    if (stream.capture) return add_to_stream(stream, copy);
    if (is_pageable(destination_of(copy))) return wait_for(submit(stream, true, work));
    if (!is_pageable(source_of(copy))) return add_to_stream(stream, copy);
    const auto staged =
        std::make_shared<std::vector<u8>>(copy.WidthInBytes * copy.Height * copy.Depth);
    const Rows packed{staged->data(), copy.WidthInBytes, copy.WidthInBytes * copy.Height};
    copy_rows(packed, rows_of(source_of(copy), copy), copy);
    submit(stream, true, [staged, packed, copy, to = rows_of(destination_of(copy), copy)] {
        copy_rows(to, packed, copy);
    });
}

End host(const void* address) { return {CU_MEMORYTYPE_HOST, key_of(address)}; }
End device(u64 address) { return {CU_MEMORYTYPE_DEVICE, address}; }
End anywhere(u64 address) { return {CU_MEMORYTYPE_UNIFIED, address}; }
End inside(CUarray array, u64 offset) { return {CU_MEMORYTYPE_ARRAY, 0, array, offset}; }

CUDA_MEMCPY3D one_row(const End& to, const End& from, u64 bytes) {
    return {.srcXInBytes = from.x,
            .srcMemoryType = from.type,
            .srcHost = cpu::pointer_to<void>(from.address),
            .srcDevice = from.address,
            .srcArray = from.array,
            .srcPitch = bytes,
            .dstXInBytes = to.x,
            .dstMemoryType = to.type,
            .dstHost = cpu::pointer_to<void>(to.address),
            .dstDevice = to.address,
            .dstArray = to.array,
            .dstPitch = bytes,
            .WidthInBytes = bytes,
            .Height = 1,
            .Depth = 1};
}

CUDA_MEMCPY3D one_slice(const CUDA_MEMCPY2D& copy) {
    return {.srcXInBytes = copy.srcXInBytes,
            .srcY = copy.srcY,
            .srcMemoryType = copy.srcMemoryType,
            .srcHost = copy.srcHost,
            .srcDevice = copy.srcDevice,
            .srcArray = copy.srcArray,
            .srcPitch = copy.srcPitch,
            .dstXInBytes = copy.dstXInBytes,
            .dstY = copy.dstY,
            .dstMemoryType = copy.dstMemoryType,
            .dstHost = copy.dstHost,
            .dstDevice = copy.dstDevice,
            .dstArray = copy.dstArray,
            .dstPitch = copy.dstPitch,
            .WidthInBytes = copy.WidthInBytes,
            .Height = copy.Height,
            .Depth = 1};
}

template <class Value>
void fill_in(CUstream stream, u64 address, u64 pitch, Value value, u64 width, u64 rows) {
    if (width == 0 || rows == 0) return;
    const CUDA_MEMSET_NODE_PARAMS fill{address, pitch, value, sizeof value, width, rows};
    plan_fill(fill);
    add_to_stream(stream_of(stream), fill);
}

}  // namespace

std::function<void()> plan_copy(const CUDA_MEMCPY3D& copy) {
    if (is_empty(copy)) return [] {};
    return [copy, to = rows_of(destination_of(copy), copy), from = rows_of(source_of(copy), copy)] {
        copy_rows(to, from, copy);
    };
}

std::function<void()> plan_fill(const CUDA_MEMSET_NODE_PARAMS& fill) {
    const u64 row_bytes = fill.width * fill.elementSize;
    require(row_bytes > 0 && fill.height > 0 && allocation_at(fill.dst) != nullptr &&
            fill.dst % fill.elementSize == 0 && (fill.height == 1 || fill.pitch >= row_bytes));
    return [=, start = bytes_at(fill.dst, (fill.height - 1) * fill.pitch + row_bytes)] {
        for (u64 y = 0; y < fill.height; ++y) {
            u8* const row = start + y * fill.pitch;
            if (fill.elementSize == 1) std::fill_n(row, fill.width, static_cast<u8>(fill.value));
            if (fill.elementSize == 2)
                std::fill_n(reinterpret_cast<u16*>(row), fill.width, static_cast<u16>(fill.value));
            if (fill.elementSize == 4)
                std::fill_n(reinterpret_cast<u32*>(row), fill.width, fill.value);
        }
    };
}

TEXSCOPE_CALL(cuMemcpy, CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
    copy_now(one_row(anywhere(to), anywhere(from), bytes));
}
TEXSCOPE_CALL(cuMemcpyAsync, CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    copy_in(stream, one_row(anywhere(to), anywhere(from), bytes));
}

TEXSCOPE_CALL(cuMemcpyHtoD, CUdeviceptr to, const void* from, std::size_t bytes) {
    copy_now(one_row(device(to), host(from), bytes));
}
TEXSCOPE_CALL(cuMemcpyHtoDAsync, CUdeviceptr to, const void* from, std::size_t bytes,
              CUstream stream) {
    copy_in(stream, one_row(device(to), host(from), bytes));
}

TEXSCOPE_CALL(cuMemcpyDtoH, void* to, CUdeviceptr from, std::size_t bytes) {
    copy_now(one_row(host(to), device(from), bytes));
}
TEXSCOPE_CALL(cuMemcpyDtoHAsync, void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
    copy_in(stream, one_row(host(to), device(from), bytes));
}

TEXSCOPE_CALL(cuMemcpyDtoD, CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
    copy_now(one_row(device(to), device(from), bytes));
}
TEXSCOPE_CALL(cuMemcpyDtoDAsync, CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
              CUstream stream) {
    copy_in(stream, one_row(device(to), device(from), bytes));
}

TEXSCOPE_CALL(cuMemcpyHtoA, CUarray to, std::size_t offset, const void* from, std::size_t bytes) {
    copy_now(one_row(inside(to, offset), host(from), bytes));
}
TEXSCOPE_CALL(cuMemcpyHtoAAsync, CUarray to, std::size_t offset, const void* from,
              std::size_t bytes, CUstream stream) {
    copy_in(stream, one_row(inside(to, offset), host(from), bytes));
}

TEXSCOPE_CALL(cuMemcpyAtoH, void* to, CUarray from, std::size_t offset, std::size_t bytes) {
    copy_now(one_row(host(to), inside(from, offset), bytes));
}
TEXSCOPE_CALL(cuMemcpyAtoHAsync, void* to, CUarray from, std::size_t offset, std::size_t bytes,
              CUstream stream) {
    copy_in(stream, one_row(host(to), inside(from, offset), bytes));
}

TEXSCOPE_CALL(cuMemcpyDtoA, CUarray to, std::size_t offset, CUdeviceptr from, std::size_t bytes) {
    copy_now(one_row(inside(to, offset), device(from), bytes));
}

TEXSCOPE_CALL(cuMemcpyAtoD, CUdeviceptr to, CUarray from, std::size_t offset, std::size_t bytes) {
    copy_now(one_row(device(to), inside(from, offset), bytes));
}

TEXSCOPE_CALL(cuMemcpyAtoA, CUarray to, std::size_t to_offset, CUarray from,
              std::size_t from_offset, std::size_t bytes) {
    copy_now(one_row(inside(to, to_offset), inside(from, from_offset), bytes));
}

TEXSCOPE_CALL(cuMemcpy2D, const CUDA_MEMCPY2D* copy) { copy_now(one_slice(out(copy))); }
TEXSCOPE_CALL(cuMemcpy2DUnaligned, const CUDA_MEMCPY2D* copy) { copy_now(one_slice(out(copy))); }
TEXSCOPE_CALL(cuMemcpy2DAsync, const CUDA_MEMCPY2D* copy, CUstream stream) {
    copy_in(stream, one_slice(out(copy)));
}
TEXSCOPE_CALL(cuMemcpy3D, const CUDA_MEMCPY3D* copy) { copy_now(out(copy)); }
TEXSCOPE_CALL(cuMemcpy3DAsync, const CUDA_MEMCPY3D* copy, CUstream stream) {
    copy_in(stream, out(copy));
}

TEXSCOPE_CALL(cuMemsetD8, CUdeviceptr to, unsigned char value, std::size_t count) {
    fill_in(nullptr, to, 0, value, count, 1);
}
TEXSCOPE_CALL(cuMemsetD8Async, CUdeviceptr to, unsigned char value, std::size_t count,
              CUstream stream) {
    fill_in(stream, to, 0, value, count, 1);
}
TEXSCOPE_CALL(cuMemsetD2D8, CUdeviceptr to, std::size_t pitch, unsigned char value,
              std::size_t width, std::size_t rows) {
    fill_in(nullptr, to, pitch, value, width, rows);
}
TEXSCOPE_CALL(cuMemsetD2D8Async, CUdeviceptr to, std::size_t pitch, unsigned char value,
              std::size_t width, std::size_t rows, CUstream stream) {
    fill_in(stream, to, pitch, value, width, rows);
}

TEXSCOPE_CALL(cuMemsetD16, CUdeviceptr to, unsigned short value, std::size_t count) {
    fill_in(nullptr, to, 0, value, count, 1);
}
TEXSCOPE_CALL(cuMemsetD16Async, CUdeviceptr to, unsigned short value, std::size_t count,
              CUstream stream) {
    fill_in(stream, to, 0, value, count, 1);
}
TEXSCOPE_CALL(cuMemsetD2D16, CUdeviceptr to, std::size_t pitch, unsigned short value,
              std::size_t width, std::size_t rows) {
    fill_in(nullptr, to, pitch, value, width, rows);
}
TEXSCOPE_CALL(cuMemsetD2D16Async, CUdeviceptr to, std::size_t pitch, unsigned short value,
              std::size_t width, std::size_t rows, CUstream stream) {
    fill_in(stream, to, pitch, value, width, rows);
}

TEXSCOPE_CALL(cuMemsetD32, CUdeviceptr to, unsigned value, std::size_t count) {
    fill_in(nullptr, to, 0, value, count, 1);
}
TEXSCOPE_CALL(cuMemsetD32Async, CUdeviceptr to, unsigned value, std::size_t count,
              CUstream stream) {
    fill_in(stream, to, 0, value, count, 1);
}
TEXSCOPE_CALL(cuMemsetD2D32, CUdeviceptr to, std::size_t pitch, unsigned value, std::size_t width,
              std::size_t rows) {
    fill_in(nullptr, to, pitch, value, width, rows);
}
TEXSCOPE_CALL(cuMemsetD2D32Async, CUdeviceptr to, std::size_t pitch, unsigned value,
              std::size_t width, std::size_t rows, CUstream stream) {
    fill_in(stream, to, pitch, value, width, rows);
}

}  // namespace texscope::runtime
