// Game of Life: each step reads one generation and writes the next. Wrap makes the world a torus.
// preset: {"input": "noise", "pattern_format": "r8ui", "pattern_size": "128x128",
// preset:  "address": "wrap", "normalized": true, "swap_each_step": true}
#include <texscope.cuh>

__global__ void life(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const auto alive = [&](int dx, int dy) {
        const float u = coordinate(x + dx + 0.5f, width);
        const float v = coordinate(y + dy + 0.5f, height);
        return to_color(tex2D<Fetched>(in, u, v)).x > 0.5f;
    };
    int neighbours = 0;
    for (int i = 0; i < 9; ++i) neighbours += i != 4 && alive(i % 3 - 1, i / 3 - 1);
    const float next = neighbours == 3 || (neighbours == 2 && alive(0, 0)) ? 1 : 0;
    surf2Dwrite(to_texel(make_float4(next, next, next, 1)), out, x * sizeof(Texel), y);
}
