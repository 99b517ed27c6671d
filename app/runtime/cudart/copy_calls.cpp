// The runtime's copies and fills.
#include <optional>

#include "runtime/cudart/forward.h"

namespace texscope::runtime {
namespace {

struct Side {
    cudaArray_const_t array = nullptr;
    const void* pointer = nullptr;
    std::size_t pitch = 0, x = 0, y = 0, z = 0, slice_rows = 0;
};

Side in_memory(const void* pointer, std::size_t pitch) { return {nullptr, pointer, pitch}; }

Side in_array(cudaArray_const_t array, std::size_t x_bytes, std::size_t y) {
    require(array != nullptr, cudaErrorInvalidResourceHandle);
    return {array, nullptr, 0, x_bytes, y};
}

CUmemorytype type_of(const Side& side, cudaMemcpyKind kind, bool is_source) {
    require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    const bool is_host = kind == cudaMemcpyHostToHost ||
                         kind == (is_source ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
    require(side.array == nullptr || !is_host, cudaErrorInvalidMemcpyDirection);
    if (side.array != nullptr) return CU_MEMORYTYPE_ARRAY;
    return kind == cudaMemcpyDefault ? CU_MEMORYTYPE_UNIFIED
                                     : (is_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
}

CUDA_MEMCPY3D between(const Side& to, const Side& from, cudaExtent bytes, cudaMemcpyKind kind) {
    for (const Side& side : {to, from}) {
        if (side.array != nullptr) continue;
        const bool needs_pitch = bytes.height * bytes.depth > (side.pitch == 0 ? 1 : 0);
        require(side.pitch >= bytes.width || !needs_pitch, bytes.height > 1 && bytes.depth == 1
                                                               ? cudaErrorInvalidPitchValue
                                                               : cudaErrorInvalidValue);
        require(bytes.depth <= 1 || side.slice_rows >= bytes.height, cudaErrorInvalidPitchValue);
    }
    return {from.x,
            from.y,
            from.z,
            0,
            type_of(from, kind, true),
            from.pointer,
            as<CUdeviceptr>(from.pointer),
            as<CUarray>(from.array),
            nullptr,
            from.pitch,
            from.slice_rows,
            to.x,
            to.y,
            to.z,
            0,
            type_of(to, kind, false),
            as<void*>(to.pointer),
            as<CUdeviceptr>(to.pointer),
            as<CUarray>(to.array),
            nullptr,
            to.pitch,
            to.slice_rows,
            bytes.width,
            bytes.height,
            bytes.depth};
}

void copy_through(const CUDA_MEMCPY3D& copy, std::optional<cudaStream_t> stream = {}) {
    stream ? call_driver(cuMemcpy3DAsync, &copy, *stream) : call_driver(cuMemcpy3D, &copy);
}

void copy_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                std::optional<cudaStream_t> stream = {}) {
    const auto with = [&](auto at_once, auto in_stream) {
        stream ? call_driver(in_stream, to, from, bytes, *stream)
               : call_driver(at_once, to, from, bytes);
    };
    require(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    if (kind == cudaMemcpyHostToDevice) return with(cuMemcpyHtoD, cuMemcpyHtoDAsync);
    if (kind == cudaMemcpyDeviceToHost) return with(cuMemcpyDtoH, cuMemcpyDtoHAsync);
    kind == cudaMemcpyDeviceToDevice ? with(cuMemcpyDtoD, cuMemcpyDtoDAsync)
                                     : with(cuMemcpy, cuMemcpyAsync);
}

void* inside_variable(const void* symbol, std::size_t bytes, std::size_t offset,
                      cudaMemcpyKind kind, cudaMemcpyKind host_kind) {
    const auto [address, size] = variable_of(symbol);
    require(offset <= size && bytes <= size - offset);
    require(kind == host_kind || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    return as<void*>(address + offset);
}

/// The deprecated copies run on from the end of one row into the next.
void copy_across_rows(cudaArray_const_t array, std::size_t x, std::size_t y, const void* memory,
                      std::size_t bytes, cudaMemcpyKind kind, bool is_to_array,
                      std::optional<cudaStream_t> stream = {}) {
    CUDA_ARRAY3D_DESCRIPTOR size{};
    call_driver(cuArray3DGetDescriptor, &size, array);
    const std::size_t row = size.Width * texel_bytes_of(array);
    require(x < row && y * row + x + bytes <= row * std::max<std::size_t>(size.Height, 1));
    for (std::size_t done = 0; done < bytes; x = 0) {
        const std::size_t width = std::min(row - x, bytes - done);
        const std::size_t rows = width == row ? (bytes - done) / row : 1;
        const Side sides[] = {in_memory(static_cast<const char*>(memory) + done, row),
                              in_array(array, x, y)};
        copy_through(between(sides[is_to_array], sides[!is_to_array], {width, rows, 1}, kind),
                     stream);
        done += width * rows;
        y += rows;
    }
}

}  // namespace

CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms& copy) {
    const auto side = [](cudaArray_t array, const cudaPitchedPtr& memory, const cudaPos& at) {
        require((array != nullptr) != (memory.ptr != nullptr));
        return Side{
            array, memory.ptr, memory.pitch, at.x * (array != nullptr ? texel_bytes_of(array) : 1),
            at.y,  at.z,       memory.ysize};
    };
    const Side to = side(copy.dstArray, copy.dstPtr, copy.dstPos);
    const Side from = side(copy.srcArray, copy.srcPtr, copy.srcPos);
    // The extent counts texels if an array takes part.
    cudaArray_const_t array = to.array != nullptr ? to.array : from.array;
    return between(to, from,
                   {copy.extent.width * (array != nullptr ? texel_bytes_of(array) : 1),
                    copy.extent.height, copy.extent.depth},
                   copy.kind);
}

CUDA_MEMCPY3D driver_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    return between(in_memory(to, bytes), in_memory(from, bytes), {bytes, 1, 1}, kind);
}

TEXSCOPE_CALL(cudaMemcpy, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    copy_bytes(to, from, bytes, kind);
}
TEXSCOPE_CALL(cudaMemcpyAsync, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
              cudaStream_t stream) {
    copy_bytes(to, from, bytes, kind, stream);
}

TEXSCOPE_CALL(cudaMemcpy2D, void* to, std::size_t to_pitch, const void* from,
              std::size_t from_pitch, std::size_t width, std::size_t rows, cudaMemcpyKind kind) {
    copy_through(
        between(in_memory(to, to_pitch), in_memory(from, from_pitch), {width, rows, 1}, kind));
}
TEXSCOPE_CALL(cudaMemcpy2DAsync, void* to, std::size_t to_pitch, const void* from,
              std::size_t from_pitch, std::size_t width, std::size_t rows, cudaMemcpyKind kind,
              cudaStream_t stream) {
    copy_through(
        between(in_memory(to, to_pitch), in_memory(from, from_pitch), {width, rows, 1}, kind),
        stream);
}

TEXSCOPE_CALL(cudaMemcpy2DToArray, cudaArray_t to, std::size_t x, std::size_t y, const void* from,
              std::size_t pitch, std::size_t width, std::size_t rows, cudaMemcpyKind kind) {
    copy_through(between(in_array(to, x, y), in_memory(from, pitch), {width, rows, 1}, kind));
}
TEXSCOPE_CALL(cudaMemcpy2DToArrayAsync, cudaArray_t to, std::size_t x, std::size_t y,
              const void* from, std::size_t pitch, std::size_t width, std::size_t rows,
              cudaMemcpyKind kind, cudaStream_t stream) {
    copy_through(between(in_array(to, x, y), in_memory(from, pitch), {width, rows, 1}, kind),
                 stream);
}

TEXSCOPE_CALL(cudaMemcpy2DFromArray, void* to, std::size_t pitch, cudaArray_const_t from,
              std::size_t x, std::size_t y, std::size_t width, std::size_t rows,
              cudaMemcpyKind kind) {
    copy_through(between(in_memory(to, pitch), in_array(from, x, y), {width, rows, 1}, kind));
}
TEXSCOPE_CALL(cudaMemcpy2DFromArrayAsync, void* to, std::size_t pitch, cudaArray_const_t from,
              std::size_t x, std::size_t y, std::size_t width, std::size_t rows,
              cudaMemcpyKind kind, cudaStream_t stream) {
    copy_through(between(in_memory(to, pitch), in_array(from, x, y), {width, rows, 1}, kind),
                 stream);
}

TEXSCOPE_CALL(cudaMemcpy3D, const cudaMemcpy3DParms* copy) { copy_through(driver_copy(out(copy))); }
TEXSCOPE_CALL(cudaMemcpy3DAsync, const cudaMemcpy3DParms* copy, cudaStream_t stream) {
    copy_through(driver_copy(out(copy)), stream);
}

TEXSCOPE_CALL(cudaMemcpy2DArrayToArray, cudaArray_t to, std::size_t to_x, std::size_t to_y,
              cudaArray_const_t from, std::size_t from_x, std::size_t from_y, std::size_t width,
              std::size_t rows, cudaMemcpyKind kind) {
    copy_through(
        between(in_array(to, to_x, to_y), in_array(from, from_x, from_y), {width, rows, 1}, kind));
}

TEXSCOPE_SYMBOL_CALL(to_array, "cudaMemcpyToArray", cudaArray_t to, std::size_t x, std::size_t y,
                     const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    copy_across_rows(to, x, y, from, bytes, kind, true);
}
TEXSCOPE_SYMBOL_CALL(to_array_later, "cudaMemcpyToArrayAsync", cudaArray_t to, std::size_t x,
                     std::size_t y, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                     cudaStream_t stream) {
    copy_across_rows(to, x, y, from, bytes, kind, true, stream);
}
TEXSCOPE_SYMBOL_CALL(from_array, "cudaMemcpyFromArray", void* to, cudaArray_const_t from,
                     std::size_t x, std::size_t y, std::size_t bytes, cudaMemcpyKind kind) {
    copy_across_rows(from, x, y, to, bytes, kind, false);
}
TEXSCOPE_SYMBOL_CALL(from_array_later, "cudaMemcpyFromArrayAsync", void* to, cudaArray_const_t from,
                     std::size_t x, std::size_t y, std::size_t bytes, cudaMemcpyKind kind,
                     cudaStream_t stream) {
    copy_across_rows(from, x, y, to, bytes, kind, false, stream);
}

TEXSCOPE_CALL(cudaMemcpyToSymbol, const void* symbol, const void* from, std::size_t bytes,
              std::size_t offset, cudaMemcpyKind kind) {
    copy_bytes(inside_variable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), from, bytes,
               kind);
}
TEXSCOPE_CALL(cudaMemcpyToSymbolAsync, const void* symbol, const void* from, std::size_t bytes,
              std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    copy_bytes(inside_variable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), from, bytes,
               kind, stream);
}
TEXSCOPE_CALL(cudaMemcpyFromSymbol, void* to, const void* symbol, std::size_t bytes,
              std::size_t offset, cudaMemcpyKind kind) {
    copy_bytes(to, inside_variable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost), bytes,
               kind);
}
TEXSCOPE_CALL(cudaMemcpyFromSymbolAsync, void* to, const void* symbol, std::size_t bytes,
              std::size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    copy_bytes(to, inside_variable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost), bytes,
               kind, stream);
}

TEXSCOPE_SAME_AS(cudaMemset, cuMemsetD8)
TEXSCOPE_SAME_AS(cudaMemsetAsync, cuMemsetD8Async)
TEXSCOPE_SAME_AS(cudaMemset2D, cuMemsetD2D8)
TEXSCOPE_SAME_AS(cudaMemset2DAsync, cuMemsetD2D8Async)

TEXSCOPE_CALL(cudaMemset3DAsync, cudaPitchedPtr to, int value, cudaExtent size,
              cudaStream_t stream) {
    const std::size_t slices_at_once = size.height == to.ysize ? size.depth : 1;
    for (std::size_t z = 0; z < size.depth; z += slices_at_once)
        call_driver(cuMemsetD2D8Async, static_cast<char*>(to.ptr) + z * to.ysize * to.pitch,
                    to.pitch, value, size.width, size.height * slices_at_once, stream);
}

TEXSCOPE_CALL(cudaMemset3D, cudaPitchedPtr to, int value, cudaExtent size) {
    body_cudaMemset3DAsync_call(to, value, size, nullptr);
}

}  // namespace texscope::runtime
