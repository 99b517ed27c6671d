// Hooks for all variants of memcpy and memset.
#include "trace/recorder/call.h"
#include "trace/recorder/checks/graphs.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

/// An array, or else an address; neither for what is certainly host memory.
struct End {
    CUarray array = nullptr;
    u64 address = 0;
    u64 x_bytes = 0;
    u64 pitch = 0;
    u64 y = 0;
    u64 z = 0;
    u64 slice_rows = 0;
};

struct Copy {
    End to;
    End from;
    u64 row_bytes = 0;
    u64 rows = 1;
    u64 slices = 1;
};

End at(u64 address, u64 pitch = 0) { return {nullptr, address, 0, pitch}; }
End in(CUarray array, u64 offset) { return {array, 0, offset}; }

End end_of(CUmemorytype type, CUarray array, CUdeviceptr address, u64 x_bytes, u64 pitch) {
    if (type == CU_MEMORYTYPE_ARRAY) return {array, 0, x_bytes};
    return {nullptr, type == CU_MEMORYTYPE_HOST ? 0 : address, x_bytes, pitch};
}

/// For CUDA_MEMCPY2D, CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER.
template <class Description>
Copy copy_of(const Description* from) {
    if (from == nullptr) return {};
    Copy copy{end_of(from->dstMemoryType, from->dstArray, from->dstDevice, from->dstXInBytes,
                     from->dstPitch),
              end_of(from->srcMemoryType, from->srcArray, from->srcDevice, from->srcXInBytes,
                     from->srcPitch),
              from->WidthInBytes, from->Height};
    copy.to.y = from->dstY;
    if constexpr (requires { from->Depth; }) {
        copy.slices = from->Depth;
        copy.to.z = from->dstZ;
        copy.to.slice_rows = from->dstHeight;
    }
    return copy;
}

ArrayLevel resolve(const End& end) {
    return end.array != nullptr ? Registry::get().array_level(end.array)
                                : ArrayLevel{Registry::get().memory_holding(end.address)};
}

JsonObject end_json(const End& end, const ArrayLevel& place) {
    JsonObject json;
    if (place.array != nullptr) json.add("id", place.array->id);
    if (place.level > 0) json.add("level", place.level);
    const u64 offset =
        place.array != nullptr && end.array == nullptr ? end.address - place.array->handle : 0;
    const u64 x = end.x_bytes + (end.pitch > 0 ? offset % end.pitch : offset);
    if (x > 0) json.add("x", x);
    if (end.pitch > 0) json.add("pitch", end.pitch);
    return json;
}

bool fills_whole(const Copy& copy, const Resource& to) {
    if (to.kind == Kind::memory) return copy.row_bytes * copy.rows * copy.slices >= to.bytes;
    const CUDA_ARRAY3D_DESCRIPTOR& size = to.description;
    return to.texel && copy.row_bytes >= size.Width * to.texel->bytes() &&
           copy.rows >= size.Height && copy.slices >= size.Depth;
}

/// Hold the registry's lock.
void note_written(const Copy& copy) {
    const auto [target, level] = resolve(copy.to);
    if (target == nullptr || (target->kind != Kind::memory && !target->texel)) return;
    End to = copy.to;
    if (target->kind != Kind::memory) {
        const Extent size = target->array_info().size_at(level);
        to.pitch = size.width * target->texel->bytes();
        to.slice_rows = std::max<u64>(size.height, 1);
    }
    const u64 start = target->kind == Kind::memory ? to.address - target->handle : 0;
    const u64 rows = std::max<u64>(copy.rows, 1);
    const u64 pitch = to.pitch != 0 ? to.pitch : copy.row_bytes;
    const u64 slice_pitch = pitch * (to.slice_rows != 0 ? to.slice_rows : rows);
    Registry::get().written[target->context].note_box(
        target->id, level,
        {start + to.z * slice_pitch + to.y * pitch + to.x_bytes, copy.row_bytes, rows, pitch,
         std::max<u64>(copy.slices, 1), slice_pitch});
}

/// Whether to snapshot copies now: yes within the chosen launch range, never with a kernel filter.
bool are_copies_chosen() {
    const trace::Control& options = control();
    return options.kernel_patterns[0] == '\0' && options.launches + 1 >= options.first_launch &&
           options.launches < options.last_launch;
}

void begin_copy(Call& call, const Copy& copy, CUstream stream) {
    Registry& registry = Registry::get();
    {
        const std::lock_guard lock(registry.mutex);
        const ArrayLevel to = resolve(copy.to);
        // The runtime may split one copy into several driver calls; only the first is recorded.
        if (!call.has_copy) {
            call.effects.add("copy", JsonObject()
                                         .add("to", end_json(copy.to, to))
                                         .add("from", end_json(copy.from, resolve(copy.from)))
                                         .add("bytes", copy.row_bytes)
                                         .add("rows", copy.rows)
                                         .add("slices", copy.slices));
        }
        call.has_copy = true;
        note_written(copy);
        if (to.array == nullptr) return;
        // Skip linear memory until a launch or a texture uses it.
        if (to.array->kind == Kind::memory && to.array->stored.empty() &&
            !registry.bound.contains(to.array->id))
            return;
        if (call.work) return call.work->named.push_back(to.array->id);
        call.work = std::make_unique<Work>(
            Work{Work::Kind::copy,
                 call.context,
                 call.resolve(stream),
                 {to.array->id},
                 are_copies_chosen(),
                 !to.array->stored.empty() || !fills_whole(copy, *to.array)});
    }
    begin_work(*call.work);
}

CUstream stream_among() { return nullptr; }
CUstream stream_among(CUstream stream) { return stream; }

}  // namespace

void hook_copies(HookTable& table) {
    // An asynchronous form is the plain one with a stream at the end.
    const auto hook = [&](auto handler, auto... functions) {
        (table.before(functions, handler), ...);
    };
    hook([](Call& call, auto* description,
            auto... stream) { begin_copy(call, copy_of(description), stream_among(stream...)); },
         TEXSCOPE_NAMED(cuMemcpy2D), TEXSCOPE_NAMED(cuMemcpy2DUnaligned),
         TEXSCOPE_NAMED(cuMemcpy2DAsync), TEXSCOPE_NAMED(cuMemcpy3D),
         TEXSCOPE_NAMED(cuMemcpy3DAsync), TEXSCOPE_NAMED(cuMemcpy3DPeer),
         TEXSCOPE_NAMED(cuMemcpy3DPeerAsync));
    hook(
        [](Call& call, u64 to, u64 from, u64 bytes, auto... stream) {
            begin_copy(call, {at(to), at(from), bytes}, stream_among(stream...));
        },
        TEXSCOPE_NAMED(cuMemcpy), TEXSCOPE_NAMED(cuMemcpyAsync), TEXSCOPE_NAMED(cuMemcpyDtoD),
        TEXSCOPE_NAMED(cuMemcpyDtoDAsync));
    hook(
        [](Call& call, u64 to, CUcontext, u64 from, CUcontext, u64 bytes, auto... stream) {
            begin_copy(call, {at(to), at(from), bytes}, stream_among(stream...));
        },
        TEXSCOPE_NAMED(cuMemcpyPeer), TEXSCOPE_NAMED(cuMemcpyPeerAsync));
    hook(
        [](Call& call, u64 to, const void*, u64 bytes, auto... stream) {
            begin_copy(call, {at(to), {}, bytes}, stream_among(stream...));
        },
        TEXSCOPE_NAMED(cuMemcpyHtoD), TEXSCOPE_NAMED(cuMemcpyHtoDAsync));
    hook(
        [](Call& call, void*, u64 from, u64 bytes, auto...) {
            begin_copy(call, {{}, at(from), bytes}, nullptr);
        },
        TEXSCOPE_NAMED(cuMemcpyDtoH), TEXSCOPE_NAMED(cuMemcpyDtoHAsync));
    hook(
        [](Call& call, CUarray to, u64 offset, const void*, u64 bytes, auto... stream) {
            begin_copy(call, {in(to, offset), {}, bytes}, stream_among(stream...));
        },
        TEXSCOPE_NAMED(cuMemcpyHtoA), TEXSCOPE_NAMED(cuMemcpyHtoAAsync));
    hook(
        [](Call& call, void*, CUarray from, u64 offset, u64 bytes, auto...) {
            begin_copy(call, {{}, in(from, offset), bytes}, nullptr);
        },
        TEXSCOPE_NAMED(cuMemcpyAtoH), TEXSCOPE_NAMED(cuMemcpyAtoHAsync));
    hook(
        [](Call& call, CUarray to, u64 offset, u64 from, u64 bytes) {
            begin_copy(call, {in(to, offset), at(from), bytes}, nullptr);
        },
        TEXSCOPE_NAMED(cuMemcpyDtoA));
    hook(
        [](Call& call, u64 to, CUarray from, u64 offset, u64 bytes) {
            begin_copy(call, {at(to), in(from, offset), bytes}, nullptr);
        },
        TEXSCOPE_NAMED(cuMemcpyAtoD));
    hook(
        [](Call& call, CUarray to, u64 to_offset, CUarray from, u64 from_offset, u64 bytes) {
            begin_copy(call, {in(to, to_offset), in(from, from_offset), bytes}, nullptr);
        },
        TEXSCOPE_NAMED(cuMemcpyAtoA));

    hook(
        [](Call& call, u64 to, auto value, u64 count, auto... stream) {
            begin_copy(call, {at(to), {}, count * sizeof value}, stream_among(stream...));
        },
        TEXSCOPE_NAMED(cuMemsetD8), TEXSCOPE_NAMED(cuMemsetD16), TEXSCOPE_NAMED(cuMemsetD32),
        TEXSCOPE_NAMED(cuMemsetD8Async), TEXSCOPE_NAMED(cuMemsetD16Async),
        TEXSCOPE_NAMED(cuMemsetD32Async));
    hook(
        [](Call& call, u64 to, u64 pitch, auto value, u64 width, u64 rows, auto... stream) {
            begin_copy(call, {at(to, pitch), {}, width * sizeof value, rows},
                       stream_among(stream...));
        },
        TEXSCOPE_NAMED(cuMemsetD2D8), TEXSCOPE_NAMED(cuMemsetD2D16), TEXSCOPE_NAMED(cuMemsetD2D32),
        TEXSCOPE_NAMED(cuMemsetD2D8Async), TEXSCOPE_NAMED(cuMemsetD2D16Async),
        TEXSCOPE_NAMED(cuMemsetD2D32Async));

    // Batched copies are not tracked: mark everything stale, so that it is reread before the next
    // launch.
    for (const char* symbol : {"cuMemcpyBatchAsync", "cuMemcpyBatchAsync_v2",
                               "cuMemcpy3DBatchAsync", "cuMemcpy3DBatchAsync_v2"}) {
        table.hooks[symbol].after = [](Call& /*call*/, const void* /*arguments*/) {
            const std::lock_guard lock(Registry::get().mutex);
            Registry::get().mark_all_stale();
        };
    }
}

}  // namespace texscope::recorder
