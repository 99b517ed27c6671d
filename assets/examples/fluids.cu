// Stable fluids: advect the velocity, push it, and take its divergence out with a pressure solve.
// Velocities are in texels a step. fluids.texscope has the passes.
#include <texscope.cuh>

struct Cell {
    int x, y;
    float u, v;  // its centre
};

__device__ Cell own_cell() {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    return {x, y, x + 0.5f, y + 0.5f};
}

// Works for any format: it carries the velocity, and later the dye.
__global__ void advect(cudaTextureObject_t in, cudaTextureObject_t flow, cudaSurfaceObject_t out,
                       int width, int height,
                       float keep)  // 0.9..1 = 0.995  The share that is left after a step
{
    const Cell cell = own_cell();
    if (cell.x >= width || cell.y >= height) return;
    const float2 speed = tex2D<float2>(flow, cell.u, cell.v);
    const float4 carried = to_color(tex2D<Fetched>(in, cell.u - speed.x, cell.v - speed.y));
    const float4 faded = add_weighted(carried, keep, make_float4(0, 0, 0, 1 - keep));
    surf2Dwrite(to_texel(faded), out, cell.x * sizeof(Texel), cell.y);
}

// A triangle wave from -1 to 1. Unlike sinf, it has the same bits with every compiler.
__device__ float sway(float turns) { return 4 * fabsf(turns - floorf(turns) - 0.5f) - 1; }

// A jet from below, and one from above.
__global__ void push(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                     float time,
                     float strength)  // 0..8 = 3
{
    const Cell cell = own_cell();
    if (cell.x >= width || cell.y >= height) return;
    float2 speed = tex2D<float2>(in, cell.u, cell.v);
    for (int side = -1; side <= 1; side += 2) {
        const float dx = cell.u / width - (0.5f + side * 0.14f);
        const float dy = cell.v / height - (0.5f + side * 0.4f);
        const float share = 0.5f * __saturatef(1 - (dx * dx + dy * dy) * 400);
        speed.x += share * (strength * 0.7f * sway(time * 0.4f + side * 0.2f) - speed.x);
        speed.y += share * (-side * strength - speed.y);
    }
    surf2Dwrite(speed, out, cell.x * sizeof(float2), cell.y);
}

// Beyond a wall the flow is the mirror of that inside, so nothing passes through it.
__global__ void diverge(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const Cell cell = own_cell();
    if (cell.x >= width || cell.y >= height) return;
    const float left = tex2D<float2>(in, cell.u - 1, cell.v).x * (cell.x == 0 ? -1 : 1);
    const float right = tex2D<float2>(in, cell.u + 1, cell.v).x * (cell.x == width - 1 ? -1 : 1);
    const float above = tex2D<float2>(in, cell.u, cell.v - 1).y * (cell.y == 0 ? -1 : 1);
    const float below = tex2D<float2>(in, cell.u, cell.v + 1).y * (cell.y == height - 1 ? -1 : 1);
    surf2Dwrite(0.5f * (right - left + below - above), out, cell.x * sizeof(float), cell.y);
}

// One Jacobi iteration. The pass repeats it, and starts from the last step's pressure.
__global__ void relax(cudaTextureObject_t in, cudaTextureObject_t divergence,
                      cudaSurfaceObject_t out, int width, int height) {
    const Cell cell = own_cell();
    if (cell.x >= width || cell.y >= height) return;
    const float around =
        tex2D<float>(in, cell.u - 1, cell.v) + tex2D<float>(in, cell.u + 1, cell.v) +
        tex2D<float>(in, cell.u, cell.v - 1) + tex2D<float>(in, cell.u, cell.v + 1);
    const float pressure = 0.25f * (around - tex2D<float>(divergence, cell.u, cell.v));
    surf2Dwrite(pressure, out, cell.x * sizeof(float), cell.y);
}

__global__ void project(cudaTextureObject_t in, cudaTextureObject_t pressure,
                        cudaSurfaceObject_t out, int width, int height) {
    const Cell cell = own_cell();
    if (cell.x >= width || cell.y >= height) return;
    const auto at = [&](int dx, int dy) {
        return tex2D<float>(pressure, cell.u + dx, cell.v + dy);
    };
    float2 speed = tex2D<float2>(in, cell.u, cell.v);
    speed.x -= 0.5f * (at(1, 0) - at(-1, 0));
    speed.y -= 0.5f * (at(0, 1) - at(0, -1));
    surf2Dwrite(speed, out, cell.x * sizeof(float2), cell.y);
}
