// Gray-Scott reaction-diffusion: chemical V feeds on U. Red holds V and green holds 1 - U, so
// black is at rest and any bright spot is a seed.
// preset: {"input": "spots", "pattern_format": "rg32f", "pattern_size": "256x256",
// preset:  "address": "wrap", "normalized": true, "swap_each_step": true, "steps_per_frame": 8,
// preset:  "view": {"channels": "r", "color_map": "heat", "range": [0, 0.42]}}
#include <texscope.cuh>

__global__ void gray_scott(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                           int frame,
                           float feed,  // 0.01..0.09 = 0.037  How fast U is topped up
                           float kill)  // 0.04..0.07 = 0.06  How fast V decays
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const auto at = [&](int dx, int dy) {
        const float4 c = to_color(tex2D<Fetched>(in, coordinate(x + dx + 0.5f, width),
                                                 coordinate(y + dy + 0.5f, height)));
        const float strength = frame == 0 ? 0.5f : 1;  // a white seed has no U left to feed on
        return make_float2(1 - c.y * strength, c.x * strength);
    };
    const float2 here = at(0, 0), left = at(-1, 0), right = at(1, 0), up = at(0, -1),
                 down = at(0, 1);
    const float spread_u = left.x + right.x + up.x + down.x - 4 * here.x;
    const float spread_v = left.y + right.y + up.y + down.y - 4 * here.y;
    const float reaction = here.x * here.y * here.y;
    const float u = __saturatef(here.x + 0.2f * spread_u - reaction + feed * (1 - here.x));
    const float v = __saturatef(here.y + 0.1f * spread_v + reaction - (feed + kill) * here.y);
    surf2Dwrite(to_texel(make_float4(v, 1 - u, 0, 1)), out, x * sizeof(Texel), y);
}
