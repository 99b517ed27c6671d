// Floats have no range to normalize.
// expect: sampler-invalid error
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array<float>();
    const cudaResourceDesc resource = resource_of(array);
    cudaTextureDesc sampler = clamping_sampler();
    sampler.readMode = fixed ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);  // here
    if (texture) cudaDestroyTextureObject(texture);
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
