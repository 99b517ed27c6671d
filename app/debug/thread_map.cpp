// Threads and memory as pictures.
#include "core/limits.h"
#include "debug/debugger.h"
#include "trace/texels/pictures.h"

namespace texscope::debug {

ThreadMap::ThreadMap(const LaunchCopy& launch) : launch_(launch.shape) {
    const Dim3 block = launch_.block;
    const std::array<u64, 3> sides{u64{launch_.grid.x} * block.x, u64{launch_.grid.y} * block.y,
                                   u64{launch_.grid.z} * block.z};
    const Shape target = launch.target ? launch.storages[*launch.target].shape : Shape();
    // The grid is rounded up to whole blocks, and the threads beyond the result are of no interest.
    const auto side = [](u64 threads, u64 texels, u64 in_block) {
        return static_cast<int>(std::min<u64>(
            texels > 0 && threads - texels <= in_block ? texels : threads, limits::texture_side));
    };
    shape_.size = {side(sides[0], target.size.width, block.x),
                   side(sides[1], target.size.height, block.y)};
    shape_.depth = side(sides[2], target.depth, block.z);
    is_wrapped_ = sides[1] * sides[2] == 1 && sides[0] > u64{block.x} + target.size.width;
    if (is_wrapped_) {
        const bool has_one_each = sides[0] - target.stacked().area() <= block.x;
        const int width = has_one_each ? target.size.width : static_cast<int>(block.x);
        shape_.size = has_one_each ? target.size : Size{width, side(sides[0] / width, 0, 0)};
        shape_.depth = has_one_each ? target.depth : 1;
    }
    if (shape_.depth > 1) shape_.geometry = Geometry::volume;
}

std::optional<TexelPlace> ThreadMap::place_of(u64 thread) const {
    const Dim3 size = launch_.block;
    const Dim3 block = launch_.grid.position_of(thread / size.volume());
    const Dim3 inner = size.position_of(thread % size.volume());
    const Dim3 picture{static_cast<u32>(shape_.size.width), static_cast<u32>(shape_.size.height),
                       static_cast<u32>(shape_.depth)};
    const Dim3 at = is_wrapped_ ? picture.position_of(thread)
                                : Dim3{block.x * size.x + inner.x, block.y * size.y + inner.y,
                                       block.z * size.z + inner.z};
    if (at.x >= picture.x || at.y >= picture.y || at.z >= picture.z) return std::nullopt;
    return TexelPlace{static_cast<int>(at.x), static_cast<int>(at.y), static_cast<int>(at.z)};
}

std::optional<TexelPlace> ThreadMap::place_of(const ThreadPlace& thread) const {
    return place_of(number_of_thread(launch_, thread));
}

u64 number_of_thread(const LaunchShape& shape, const ThreadPlace& thread) {
    const auto index_in = [](Dim3 sides, Dim3 place) {
        return (u64{place.z} * sides.y + place.y) * sides.x + place.x;
    };
    return index_in(shape.grid, thread.block) * shape.block.volume() +
           index_in(shape.block, thread.thread);
}

ThreadPlace ThreadMap::thread_at(const TexelPlace& place) const {
    const Dim3 size = launch_.block;
    const auto along = static_cast<u32>(
        (u64{1} * place.z * shape_.size.height + place.y) * shape_.size.width + place.x);
    const Dim3 at = is_wrapped_ ? Dim3{along, 0, 0}
                                : Dim3{static_cast<u32>(place.x), static_cast<u32>(place.y),
                                       static_cast<u32>(place.z)};
    return {{at.x / size.x, at.y / size.y, at.z / size.z},
            {at.x % size.x, at.y % size.y, at.z % size.z}};
}

Image picture_of(const LaunchCopy::Storage& storage, std::span<const u8> bytes) {
    if (storage.shown_as == nullptr) return {};
    Shape shape = storage.shape;
    shape.format = storage.shown_as;
    Image image(shape);
    if (storage.address == 0) {
        std::copy_n(bytes.begin(), std::min(bytes.size(), image.bytes().size()),
                    image.bytes().begin());
        return image;
    }
    const trace::PictureLayout layout{storage.texel, shape.stacked(), storage.pitch,
                                      storage.offset};
    const Image rows =
        trace::cut_picture({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, layout, 0);
    std::copy_n(rows.bytes().begin(), std::min(rows.bytes().size(), image.bytes().size()),
                image.bytes().begin());
    return image;
}

}  // namespace texscope::debug
