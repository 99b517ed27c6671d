// Invert: fetch through the sampler, write through the surface.
// preset: {"input": "uv-grid", "pattern_format": "rgba8", "swap_each_step": false}
#include <texscope.cuh>

__global__ void invert(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    // The centre of texel x is at x + 0.5.
    const float u = coordinate(x + 0.5f, width);
    const float v = coordinate(y + 0.5f, height);
    const float4 c = to_color(tex2D<Fetched>(in, u, v));
    surf2Dwrite(to_texel(make_float4(1 - c.x, 1 - c.y, 1 - c.z, c.w)), out, x * sizeof(Texel), y);
}
