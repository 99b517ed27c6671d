// A texture on plain memory needs a pitch that is a multiple of the GPU's alignment.
// expect: cuda-call-failed error
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    void* memory = nullptr;
    size_t pitch = 0;
    cudaMallocPitch(&memory, &pitch, row_bytes, height);
    cudaMemset(memory, 0, pitch * height);
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {memory, cudaCreateChannelDesc<float>(), width, height,
                            fixed ? pitch : row_bytes + sizeof(float)};
    const cudaTextureDesc sampler = clamping_sampler();
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);  // here
    if (texture) cudaDestroyTextureObject(texture);
    cudaFree(memory);
    return fixed ? exit_status() : 0;
}
