#include "ui/interop/steps.h"

#include "core/text.h"

namespace texscope::ui {
namespace {

constexpr InteropStep steps[] = {
    {"cudaGraphicsGLRegisterImage", "cuGraphicsGLRegisterImage", Link::resource,
     "Introduces a GL texture to CUDA. It is slow, so it is done once; until it is undone, the "
     "texture cannot get new storage."},
    {"cudaGraphicsGLRegisterBuffer", "cuGraphicsGLRegisterBuffer", Link::resource,
     "Introduces a GL buffer to CUDA. It is slow, so it is done once, and again only if the buffer "
     "gets new storage."},
    {"cudaGraphicsMapResources", "cuGraphicsMapResources", Link::owner,
     "Hands the textures to CUDA, after all that GL was asked to do with them. It costs more than "
     "most kernels, so one call maps them all."},
    {"cudaGraphicsSubResourceGetMappedArray", "cuGraphicsSubResourceGetMappedArray", Link::array,
     "An image maps as an array, never as a pointer. The array may differ after each map, so it is "
     "asked for each time."},
    {"cudaGraphicsResourceGetMappedPointer", "cuGraphicsResourceGetMappedPointer", Link::array,
     "A buffer maps as a plain pointer. It may differ after each map, so it is asked for each "
     "time."},
    {"cudaCreateTextureObject", "cuTexObjectCreate", Link::texture,
     "Lets kernels read the array through a sampler. It is kept for as long as the array and the "
     "sampler stay the same."},
    {"cudaCreateSurfaceObject", "cuSurfObjectCreate", Link::surface,
     "Lets kernels write the array: raw bytes, with no conversion. It is kept for as long as the "
     "array stays the same."},
    {"cudaLaunchKernel", "cuLaunchKernel", Link::kernel,
     "The kernel works on the GL textures' own memory, so nothing is copied. The call only queues "
     "it; its time here is not the kernel's."},
    {"cudaGraphicsUnmapResources", "cuGraphicsUnmapResources", Link::owner,
     "Gives the textures back. GL's later commands wait for the kernel, and may then draw the "
     "output. No kernel may touch them until the next map."},
    {"cudaDestroyTextureObject", "cuTexObjectDestroy", Link::texture,
     "Ends the object, once no launch needs it. The texels stay."},
    {"cudaDestroySurfaceObject", "cuSurfObjectDestroy", Link::surface,
     "Ends the object, once no launch needs it. The texels stay."},
    {"cudaMemcpy2DToArray", "cuMemcpy2D", Link::array,
     "Copies rows into the array. Its width counts bytes."},
    {"cudaDeviceSynchronize", "cuCtxSynchronize", Link::none,
     "Waits for the GPU. Interop does not need it: the unmap orders GL after the kernel."},
    {"", "", Link::none, "This call is no part of interop itself."},
};

bool concerns(const InteropCall& call, const InteropTexture& texture) {
    return call.error.empty() && (call.resource == 0 || call.resource == texture.resource);
}

}  // namespace

const InteropStep& step_named(std::string_view name) {
    return *std::find_if(std::begin(steps), std::end(steps) - 1, [&](const InteropStep& step) {
        return step.runtime == name || step.driver == name;
    });
}

bool is_mapped_after(const InteropFrame& frame, std::size_t position,
                     const InteropTexture& texture) {
    bool is_mapped = false;
    for (std::size_t i = 0; i <= position && i < frame.calls.size(); ++i) {
        const InteropCall& call = frame.calls[i];
        if (step_named(call.name).link == Link::owner && concerns(call, texture))
            is_mapped = !contains(call.name, "Unmap");
    }
    return is_mapped;
}

bool is_still_to_come(const InteropFrame& frame, std::size_t position,
                      const InteropTexture& texture, Link link) {
    const auto first =
        std::find_if(frame.calls.begin(), frame.calls.end(), [&](const InteropCall& call) {
            return step_named(call.name).link == link && concerns(call, texture) &&
                   !contains(call.name, "Destroy");
        });
    return first != frame.calls.end() &&
           first - frame.calls.begin() > static_cast<std::ptrdiff_t>(position);
}

}  // namespace texscope::ui
