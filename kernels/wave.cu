// Wave: move the pointer over the picture to disturb it. Red holds the height, green its speed.
// preset: {"input": "zero", "pattern_format": "rg32f", "pattern_size": "320x320",
// preset:  "swap_each_step": true, "steps_per_frame": 2,
// preset:  "view": {"channels": "r", "color_map": "signed", "range": [-0.25, 0.25]}}
#include <texscope.cuh>

__global__ void wave(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                     int frame, float2 mouse,
                     float damping,  // 0..0.05 = 0.004  The share of speed lost in a step
                     bool rain)      // = 1  Lets drops fall by themselves
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const auto at = [&](int dx, int dy) {
        const float u = coordinate(x + dx + 0.5f, width);
        const float v = coordinate(y + dy + 0.5f, height);
        return to_color(tex2D<Fetched>(in, u, v));
    };
    // A dip with a raised rim, which adds no water.
    const auto splash = [&](float centre_x, float centre_y) {
        const float r = ((x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y)) / 30;
        return r < 10 ? (r - 1) * expf(-r) : 0.0f;
    };
    const float4 here = at(0, 0);
    const float curvature = at(-1, 0).x + at(1, 0).x + at(0, -1).x + at(0, 1).x - 4 * here.x;
    float speed = (here.y + 0.3f * curvature) * (1 - damping);
    if (mouse.x >= 0) speed += 0.04f * sinf(frame * 0.2f) * splash(mouse.x, mouse.y);

    float level = here.x + speed;
    if (rain && frame % 60 == 0) {
        const unsigned drop = (frame / 60 + 1) * 2654435761u;
        level += splash((drop >> 8) % width, (drop >> 19) % height);
    }
    surf2Dwrite(to_texel(make_float4(level, speed, 0, 1)), out, x * sizeof(Texel), y);
}
