#include "device/cpu/cpu_texture.h"

#include <cstring>

#include <fmt/format.h>

#include "core/image/measure.h"

namespace texscope::cpu {
namespace {

class CpuObject final : public Object {
  public:
    CpuObject(ObjectTable& table, const TextureObject& object)
        : table_(table), handle_(table.take_handle()) {
        table.set(handle_, object);
    }
    CpuObject(const CpuObject&) = delete;
    CpuObject& operator=(const CpuObject&) = delete;
    ~CpuObject() override { table_.release(handle_); }

    u64 handle() const override { return handle_; }

  private:
    ObjectTable& table_;
    u32 handle_;
};

class CpuTexture final : public Texture {
  public:
    CpuTexture(Arena& arena, ObjectTable& table, const Shape& shape)
        : Texture(shape), table_(table), texels_(arena, shape.bytes()) {}
    ~CpuTexture() override {
        for (const auto& [place, handle] : handles_) table_.release(handle);
    }

    void upload(const Image& image) override {
        std::memcpy(texels_.data(), image.bytes().data(), texels_.size());
    }
    void read(const Region& region, u8* out) override {
        copy_region(texels_.data(), shape(), region, out);
    }
    void copy_to(u64 address, const Region& region) override {
        read(region, pointer_to<u8>(address));
    }
    void read_all(u8* out) override { std::memcpy(out, texels_.data(), texels_.size()); }
    void copy_all_to(u64 address) override { read_all(pointer_to<u8>(address)); }
    void copy_from(u64 address) override {
        std::memcpy(texels_.data(), pointer_to<u8>(address), texels_.size());
    }

    u64 texture_handle(const Sampler& sampler, int view) override {
        return publish(2 * view, sampler);
    }
    u64 surface_handle(int view) override { return publish(2 * view + 1, {}); }
    std::unique_ptr<Object> make_object(ResourceKind /*kind*/, const View& view,
                                        int levels) override {
        return std::make_unique<CpuObject>(
            table_, object_on(texel_array(shape(), texels_.data()), view, levels));
    }

    std::vector<Words> sample(const Sampler& sampler, std::span<const Coordinates> at,
                              const FetchForm& form) override {
        std::vector<Words> results;
        if (!shape().is_flat() || form.kind != FetchForm::Kind::plain || sampler.anisotropy > 1) {
            for (const Coordinates& place : at)
                results.push_back(fetch(describe(sampler), sampler, place, form));
            return results;
        }
        for (std::size_t first = 0; first < at.size(); first += warp_size) {
            const auto count =
                static_cast<int>(std::min<std::size_t>(at.size() - first, warp_size));
            Row x{};
            Row y{};
            for (int lane = 0; lane < count; ++lane) {
                x.lane[lane] = bits_as<u32>(at[first + lane].x);
                y.lane[lane] = bits_as<u32>(at[first + lane].y);
            }
            Row words[4];
            fetch_for_warp(describe(sampler), x, y, all_lanes >> (warp_size - count), words);
            for (int lane = 0; lane < count; ++lane)
                results.push_back({{words[0].lane[lane], words[1].lane[lane], words[2].lane[lane],
                                    words[3].lane[lane]}});
        }
        return results;
    }

    Statistics measure(const HistogramRange& range) override {
        return measure_rows(texels_.data(), shape(), range);
    }
    Difference compare(Texture& other, int channels) override {
        return compare_rows(texels_.data(), shape(), static_cast<CpuTexture&>(other).texels_.data(),
                            other.shape(), channels);
    }

  private:
    TextureObject describe(const Sampler& sampler) const {
        return {texel_array(shape(), texels_.data()), sampler};
    }

    u64 publish(int place, const Sampler& sampler) {
        if (!handles_.contains(place)) handles_.emplace(place, table_.take_handle());
        table_.set(handles_[place], describe(sampler));
        return handles_[place];
    }

    ObjectTable& table_;
    ArenaBuffer texels_;
    std::map<int, u32> handles_;
};

}  // namespace

TextureObject object_on(const TexelArray& array, const View& view, int levels) {
    const std::optional<ResourceView>& range = view.resource_view;
    const int level = range ? static_cast<int>(range->first_level) : view.level;
    const auto [width, height, depth] = array.size_at(level);
    TextureObject object{{array.texel({0, 0, 0, level}), width, height, array.layout,
                          array.geometry, depth, levels, array.pitch},
                         view.sampler};
    if (range) {
        object.layout = range->texel().value_or(array.layout);
        object.levels = static_cast<int>(range->last_level) - level + 1;
    }
    if (const int faces = is_cube(array.geometry) ? 6 : 1; range && is_layered(array.geometry)) {
        object.texels = array.texel({0, 0, faces * static_cast<int>(range->first_layer), level});
        object.depth = faces * static_cast<int>(range->last_layer - range->first_layer + 1);
    }
    if (object.sampler.srgb && object.layout.channel_bytes == 1 &&
        !object.layout.is_signed_integer())
        object.layout.numeric = Numeric::srgb;
    return object;
}

TextureObject object_on_memory(u64 address, const View& view) {
    const MemoryView& memory = *view.memory;
    const bool has_rows = memory.size.height > 0;
    const bool is_packed = !has_rows || memory.pitch == memory.size.width * memory.texel.bytes();
    return object_on({pointer_to<u8>(address), static_cast<int>(memory.size.width),
                      has_rows ? static_cast<int>(memory.size.height) : 1, memory.texel,
                      has_rows ? Geometry::plane : Geometry::linear_memory, 1, 1,
                      is_packed ? 0 : static_cast<u32>(memory.pitch)},
                     {.sampler = view.sampler}, 1);
}

u32 ObjectTable::take_handle() {
    if (free_handles_.empty() && next_handle_ == most_objects)
        throw SystemError(fmt::format("the CPU device holds at most {} objects", most_objects - 1));
    if (free_handles_.empty()) return next_handle_++;
    const u32 handle = free_handles_.back();
    free_handles_.pop_back();
    return handle;
}

void ObjectTable::release(u32 handle) {
    set(handle, {});
    free_handles_.push_back(handle);
}

std::unique_ptr<Object> make_cpu_memory_texture(ObjectTable& table, u64 address, const View& view) {
    return std::make_unique<CpuObject>(table, object_on_memory(address, view));
}

std::unique_ptr<Texture> make_cpu_texture(Arena& arena, ObjectTable& table, const Shape& shape) {
    return std::make_unique<CpuTexture>(arena, table, shape);
}

}  // namespace texscope::cpu
