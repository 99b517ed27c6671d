// Heat diffusion: each texel moves towards the mean of its four neighbours. Clamp insulates the
// edge; border holds it at the border colour.
// preset: {"input": "uv-grid", "pattern_format": "rgba32f", "pattern_size": "256x256",
// preset:  "swap_each_step": true}
#include <texscope.cuh>

__global__ void heat(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                     float rate)  // 0..0.3 = 0.05  Above 0.25 the scheme is unstable
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const auto at = [&](int dx, int dy) {
        const float u = coordinate(x + dx + 0.5f, width);
        const float v = coordinate(y + dy + 0.5f, height);
        return to_color(tex2D<Fetched>(in, u, v));
    };
    float4 next = add_weighted(at(0, 0), 1 - 4 * rate, make_float4(0, 0, 0, 0));
    next = add_weighted(at(-1, 0), rate, next);
    next = add_weighted(at(1, 0), rate, next);
    next = add_weighted(at(0, -1), rate, next);
    next = add_weighted(at(0, 1), rate, next);
    surf2Dwrite(to_texel(next), out, x * sizeof(Texel), y);
}
