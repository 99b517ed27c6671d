// The kernel writes to a texture that was registered read-only, so GL never sees it.
// expect: write-to-read-only warning
// needs: gl
#include "../support/headless_gl.h"

__global__ void fill(cudaSurfaceObject_t out) {
    surf2Dwrite(100.0f + threadIdx.x, out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const unsigned flags = fixed ? load_store : load_store | cudaGraphicsRegisterFlagsReadOnly;
    cudaGraphicsResource_t image = register_image(make_gl_texture(), flags);
    cudaGraphicsMapResources(1, &image);
    const cudaResourceDesc resource = resource_of(mapped_array(image));
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &resource);  // here
    fill<<<1, all_texels>>>(surface);
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
