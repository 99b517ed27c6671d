// The CPU device's arrays, and the objects on them.
#pragma once

#include "device/cpu/arena_buffer.h"
#include "device/cpu/texture/warp_fetch.h"

namespace texscope::cpu {

class ObjectTable {
  public:
    explicit ObjectTable(Arena& arena) : objects_(arena, most_objects * sizeof(TextureObject)) {}

    u64 address() const { return objects_.address(); }
    /// Never 0. Throws SystemError.
    u32 take_handle();
    void set(u32 handle, const TextureObject& object) {
        pointer_to<TextureObject>(address())[handle] = object;
    }
    void release(u32 handle);

  private:
    ArenaBuffer objects_;
    std::vector<u32> free_handles_;
    u32 next_handle_ = 1;
};

/// As Texture::make_object and Device::make_memory_texture.
TextureObject object_on(const TexelArray& array, const View& view, int levels);
TextureObject object_on_memory(u64 address, const View& view);

std::unique_ptr<Texture> make_cpu_texture(Arena& arena, ObjectTable& table, const Shape& shape);
std::unique_ptr<Object> make_cpu_memory_texture(ObjectTable& table, u64 address, const View& view);

}  // namespace texscope::cpu
