// Copy: surface to surface, bit for bit.
// preset: {"input": "uv-grid", "pattern_format": "rgba8", "swap_each_step": true}
#include <texscope.cuh>

__global__ void copy(cudaSurfaceObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    // A surface counts x in bytes and y in rows. Zero mode covers an output larger than the input.
    const InputTexel texel =
        surf2Dread<InputTexel>(in, x * sizeof(InputTexel), y, cudaBoundaryModeZero);
    surf2Dwrite(convert_texel(texel), out, x * sizeof(Texel), y);
}
