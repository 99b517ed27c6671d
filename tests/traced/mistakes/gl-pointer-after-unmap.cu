// The kernel is launched after its buffer has gone back to GL.
// expect: use-after-unmap error
// needs: gl
#include "../support/headless_gl.h"

__global__ void fill(float* out) { out[threadIdx.y * width + threadIdx.x] = 100.0f + threadIdx.x; }

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t buffer = register_buffer(make_gl_buffer());
    cudaGraphicsMapResources(1, &buffer);
    float* values = mapped_floats(buffer);
    if (!fixed) cudaGraphicsUnmapResources(1, &buffer);
    fill<<<1, all_texels>>>(values);  // here
    cudaDeviceSynchronize();
    if (fixed) cudaGraphicsUnmapResources(1, &buffer);
    cudaGraphicsUnregisterResource(buffer);
    return fixed ? exit_status() : 0;
}
