// Interop with any GL: a map copies the object to the device, and an unmap copies it back.
#include "runtime/driver/gl_transfer.h"
#include "runtime/driver/streams.h"

namespace texscope::runtime {
namespace {

struct Registration {
    GlStorage gl;
    /// Both kinds of flags number read-only and write-discard alike.
    unsigned access = 0;
    bool is_mapped = false;
    /// A mipmapped array, and the layers of it that were asked for, by level and layer.
    CUarray image = nullptr;
    std::map<std::pair<unsigned, unsigned>, CUarray> layers;
    std::shared_ptr<Block> buffer;
};

auto& registrations = *new Handles<Registration, CUgraphicsResource>;

void give_buffer_memory(Registration& registration) {
    if (registration.buffer) remove_allocation(registration.buffer->address());
    registration.buffer = std::make_shared<Block>(registration.gl.buffer_bytes, false);
    add_allocation({registration.buffer->address(), registration.gl.buffer_bytes,
                    MemoryKind::device, registration.buffer});
}

CUgraphicsResource register_object(GLuint name, GLenum target, unsigned flags) {
    Context& context = current_context();
    require(flags < 16 && (flags & 3) != 3);
    const auto made =
        std::make_shared<Registration>(Registration{describe_gl_object(name, target), flags & 3});
    CUDA_ARRAY3D_DESCRIPTOR image = made->gl.image;
    if ((flags & CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST) != 0)
        image.Flags |= CUDA_ARRAY3D_SURFACE_LDST;
    if (target != 0) made->image = make_array(image, made->gl.levels);
    if (target == 0) give_buffer_memory(*made);
    CUgraphicsResource handle = registrations.add(made);
    context.own(key_of(handle), [=] {
        for (const auto& [place, layer] : made->layers) arrays().remove(layer);
        made->buffer ? remove_allocation(made->buffer->address()) : destroy_array(made->image);
        registrations.remove(handle);
    });
    return handle;
}

/// As on a GPU, an image that was deleted or resized keeps its old texels, which GL no longer
/// shows.
void transfer(Registration& registration, Direction direction) {
    GlStorage now;
    try {
        now = describe_gl_object(registration.gl.name, registration.gl.target);
    } catch (const Failure&) {
        return;
    }
    const GlStorage& then = registration.gl;
    if (registration.buffer && now.buffer_bytes != then.buffer_bytes &&
        direction == Direction::from_gl) {
        registration.gl = now;
        give_buffer_memory(registration);
    }
    const auto shape = [](const GlStorage& of) {
        return std::tie(of.buffer_bytes, of.image.Width, of.image.Height, of.image.Depth,
                        of.internal_format);
    };
    if (shape(now) != shape(then)) return;
    if (registration.buffer)
        return transfer_buffer(now, own_view_of(registration.buffer->address()), direction);
    const std::vector<CUarray>& levels = arrays()[registration.image].levels;
    for (unsigned level = 0; level < std::min(now.levels, then.levels); ++level)
        transfer_level(now, static_cast<int>(level), arrays()[levels[level]].texels, direction);
}

void set_mapped(unsigned count, CUgraphicsResource* handles, bool is_mapped) {
    require(count > 0);
    const std::span<CUgraphicsResource> all(&out(handles), count);
    for (CUgraphicsResource handle : all)
        require(registrations[handle].is_mapped != is_mapped,
                is_mapped ? CUDA_ERROR_ALREADY_MAPPED : CUDA_ERROR_NOT_MAPPED);
    current_gl();
    forbid_during_capture();
    wait_for_all_work();
    check(machine().fault);
    for (CUgraphicsResource handle : all) {
        Registration& registration = registrations[handle];
        registration.is_mapped = is_mapped;
        if (is_mapped || registration.access != CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY)
            transfer(registration, is_mapped ? Direction::from_gl : Direction::to_gl);
    }
}

Registration& mapped(CUgraphicsResource handle, bool as_array) {
    Registration& registration = registrations[handle];
    require(registration.is_mapped, CUDA_ERROR_NOT_MAPPED);
    require((registration.image != nullptr) == as_array,
            as_array ? CUDA_ERROR_NOT_MAPPED_AS_ARRAY : CUDA_ERROR_NOT_MAPPED_AS_POINTER);
    return registration;
}

}  // namespace

// Their header needs the system's GL headers.
TEXSCOPE_SYMBOL_CALL(register_image, "cuGraphicsGLRegisterImage", CUgraphicsResource* resource,
                     GLuint name, GLenum target, unsigned flags) {
    require(target != 0);
    out(resource) = register_object(name, target, flags);
}

TEXSCOPE_SYMBOL_CALL(register_buffer, "cuGraphicsGLRegisterBuffer", CUgraphicsResource* resource,
                     GLuint name, unsigned flags) {
    out(resource) = register_object(name, 0, flags);
}

TEXSCOPE_SYMBOL_CALL(gl_devices, "cuGLGetDevices_v2", unsigned* count, CUdevice* devices,
                     unsigned room, int /*list*/) {
    out(count) = 0;
    current_gl();
    *count = 1;
    if (room > 0) set_if_wanted(devices, 0);
}

TEXSCOPE_CALL(cuGraphicsUnregisterResource, CUgraphicsResource resource) {
    require(!registrations[resource].is_mapped, CUDA_ERROR_ALREADY_MAPPED);
    release_owned(key_of(resource));
}

TEXSCOPE_CALL(cuGraphicsResourceSetMapFlags, CUgraphicsResource resource, unsigned flags) {
    require(!registrations[resource].is_mapped, CUDA_ERROR_ALREADY_MAPPED);
    require(flags <= CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD);
    registrations[resource].access = flags;
}

TEXSCOPE_CALL(cuGraphicsMapResources, unsigned count, CUgraphicsResource* resources,
              CUstream /*stream*/) {
    set_mapped(count, resources, true);
}
TEXSCOPE_CALL(cuGraphicsUnmapResources, unsigned count, CUgraphicsResource* resources,
              CUstream /*stream*/) {
    set_mapped(count, resources, false);
}

TEXSCOPE_CALL(cuGraphicsResourceGetMappedPointer, CUdeviceptr* address, std::size_t* bytes,
              CUgraphicsResource resource) {
    const Registration& registration = mapped(resource, false);
    set_if_wanted(address, registration.buffer->address());
    set_if_wanted(bytes, registration.gl.buffer_bytes);
}

TEXSCOPE_CALL(cuGraphicsResourceGetMappedMipmappedArray, CUmipmappedArray* array,
              CUgraphicsResource resource) {
    out(array) = reinterpret_cast<CUmipmappedArray>(mapped(resource, true).image);
}

TEXSCOPE_CALL(cuGraphicsSubResourceGetMappedArray, CUarray* array, CUgraphicsResource resource,
              unsigned layer, unsigned level) {
    Registration& registration = mapped(resource, true);
    const std::vector<CUarray>& levels = arrays()[registration.image].levels;
    const bool has_layers = registration.gl.image.Flags != 0;
    require(level < levels.size() && (has_layers || layer == 0));
    if (has_layers && !registration.layers.contains({level, layer}))
        registration.layers.emplace(std::pair(level, layer),
                                    make_layer(arrays()[levels[level]], layer));
    out(array) = has_layers ? registration.layers.at({level, layer}) : levels[level];
}

}  // namespace texscope::runtime
