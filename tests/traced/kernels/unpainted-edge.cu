// The grid is rounded down, so the blur fetches texels that were never painted.
#include "../support/mistakes.h"

constexpr int columns = 108, rows = 72;

__global__ void paint(cudaSurfaceObject_t out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= columns || y >= rows) return;
    const int ring = hypotf(x - 48, y - 32) / 6;
    surf2Dwrite(make_uchar4(2 * x, 60 + 2 * y, ring % 2 ? 230 : 90, 255), out, 4 * x, y);
}

__global__ void blur(cudaSurfaceObject_t out, cudaTextureObject_t in) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= columns || y >= rows) return;
    const float4 v = tex2D<float4>(in, x + 0.75f, y + 0.75f);  // here: uninitialized-read
    surf2Dwrite(make_uchar4(255 * v.x, 255 * v.y, 255 * v.z, 255), out, 4 * x, y);
}

int main(int argc, char** argv) {
    fixed = has_argument(argc, argv, "fixed");
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
    cudaArray_t painting = nullptr, blurred = nullptr;
    cudaMallocArray(&painting, &format, columns, rows, cudaArraySurfaceLoadStore);
    cudaMallocArray(&blurred, &format, columns, rows, cudaArraySurfaceLoadStore);
    cudaTextureDesc sampler = clamping_sampler();
    sampler.filterMode = cudaFilterModeLinear;
    sampler.readMode = cudaReadModeNormalizedFloat;

    const dim3 block(16, 16), grid((columns + 15) / 16, (rows + 15) / 16);
    paint<<<fixed ? grid : dim3(columns / 16, rows / 16), block>>>(make_surface(painting));
    blur<<<grid, block>>>(make_surface(blurred), make_texture(resource_of(painting), sampler));
    return exit_status();
}
