#include "device/cpu/cpu_texture.h"

#include <cstring>

#include <fmt/format.h>

#include "core/image/measure.h"

namespace texscope::cpu {
namespace {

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
    void copy_from(u64 address) override {
        std::memcpy(texels_.data(), pointer_to<u8>(address), texels_.size());
    }

    u64 texture_handle(const Sampler& sampler, int view) override {
        return publish(2 * view, sampler);
    }
    u64 surface_handle(int view) override { return publish(2 * view + 1, {}); }

    std::vector<Words> sample(const Sampler& sampler, std::span<const Coordinates> at) override {
        std::vector<Words> results;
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
        return {texels_.data(), shape().size.width, shape().size.height, shape().format->layout,
                sampler};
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

std::unique_ptr<Texture> make_cpu_texture(Arena& arena, ObjectTable& table, const Shape& shape) {
    return std::make_unique<CpuTexture>(arena, table, shape);
}

}  // namespace texscope::cpu
