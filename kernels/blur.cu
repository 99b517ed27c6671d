// Gaussian blur: a weighted sum of the texels within a radius.
// preset: {"input": "uv-grid", "pattern_format": "rgba16f", "swap_each_step": false}
#include <texscope.cuh>

__global__ void blur(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                     int radius,   // 0..8 = 2  Texels on each side
                     float sigma)  // 0.3..8 = 1.5  The bell's width in texels
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    // The address mode decides what lies beyond the edge, so there is no bounds check here.
    float4 sum = make_float4(0, 0, 0, 0);
    float total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const float weight = expf(-(dx * dx + dy * dy) / (2 * sigma * sigma));
            const float u = coordinate(x + dx + 0.5f, width);
            const float v = coordinate(y + dy + 0.5f, height);
            sum = add_weighted(to_color(tex2D<Fetched>(in, u, v)), weight, sum);
            total += weight;
        }
    }
    const float4 mean = make_float4(sum.x / total, sum.y / total, sum.z / total, sum.w / total);
    surf2Dwrite(to_texel(mean), out, x * sizeof(Texel), y);
}
