#include <cuda_fp16.h>

__device__ unsigned short half_bits(float value) { return __half_as_ushort(__float2half(value)); }

__global__ void copy(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float4 c = tex2D<float4>(in, x + 0.5f, y + 0.5f);
    surf2Dwrite(c, out, x * sizeof(float4), y);
}
