// The kernel is launched after its array has gone back to GL.
// expect: use-after-unmap error
// needs: gl
#include "../support/headless_gl.h"

__global__ void fill(cudaSurfaceObject_t out) {
    surf2Dwrite(100.0f + threadIdx.x, out, threadIdx.x * sizeof(float), threadIdx.y);
}

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    cudaGraphicsMapResources(1, &image);
    const cudaSurfaceObject_t surface = make_surface(mapped_array(image));
    if (!fixed) cudaGraphicsUnmapResources(1, &image);
    fill<<<1, all_texels>>>(surface);  // here
    cudaDeviceSynchronize();
    cudaDestroySurfaceObject(surface);
    if (fixed) cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
