// Sobel: the strength of the edge at each texel, channel by channel.
// preset: {"input": "uv-grid", "pattern_format": "rgba8", "swap_each_step": false}
#include <texscope.cuh>

__global__ void sobel(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                      float gain)  // 0..8 = 1.5  Brightens weak edges
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    float4 across = make_float4(0, 0, 0, 0);
    float4 down = across;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
            const float u = coordinate(x + dx + 0.5f, width);
            const float v = coordinate(y + dy + 0.5f, height);
            const float4 c = to_color(tex2D<Fetched>(in, u, v));
            across = add_weighted(c, dx * (2 - abs(dy)) / 4.0f, across);
            down = add_weighted(c, dy * (2 - abs(dx)) / 4.0f, down);
        }
    }
    const float4 edge =
        make_float4(gain * hypotf(across.x, down.x), gain * hypotf(across.y, down.y),
                    gain * hypotf(across.z, down.z), 1);
    surf2Dwrite(to_texel(edge), out, x * sizeof(Texel), y);
}
