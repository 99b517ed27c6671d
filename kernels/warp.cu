// Warp: rotate, zoom and scroll, to see what filter and address modes do.
// preset: {"input": "uv-grid", "pattern_format": "rgba8", "filter": "auto", "address": "mirror",
// preset:  "normalized": true, "swap_each_step": false}
#include <texscope.cuh>

__global__ void warp(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                     int in_width, int in_height, float time,
                     float angle,    // -180..180 = 20  Degrees
                     float spin,     // -90..90 = 9  Degrees a second
                     float zoom,     // 0.1..16 = 0.6  Above 1 magnifies
                     float2 scroll)  // -1..1 = 0  Textures a second
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    // Turn the output texel's offset from the centre, to find where it comes from.
    const float radians = (angle + spin * time) * (3.14159265f / 180);
    const float dx = (x + 0.5f - width / 2.0f) / zoom;
    const float dy = (y + 0.5f - height / 2.0f) / zoom;
    const float from_x =
        dx * cosf(radians) + dy * sinf(radians) + in_width * (0.5f + scroll.x * time);
    const float from_y =
        dy * cosf(radians) - dx * sinf(radians) + in_height * (0.5f + scroll.y * time);

    const Fetched fetched =
        tex2D<Fetched>(in, coordinate(from_x, in_width), coordinate(from_y, in_height));
    surf2Dwrite(to_texel(to_color(fetched)), out, x * sizeof(Texel), y);
}
