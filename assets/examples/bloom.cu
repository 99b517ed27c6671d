// Bloom: take what is bright, blur it down a pyramid and up again, and add it to the picture.
// Coordinates are normalized, so a kernel need not know how the sizes relate. See bloom.texscope.
#include <texscope.cuh>

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

// Four linear fetches, `reach` output texels to each side, weigh up to sixteen texels.
__device__ float4 soften(cudaTextureObject_t in, int width, int height, float reach) {
    float4 sum = make_float4(0, 0, 0, 0);
    for (int corner = 0; corner < 4; ++corner) {
        const float u = (column() + 0.5f + (corner & 1 ? reach : -reach)) / width;
        const float v = (row() + 0.5f + (corner & 2 ? reach : -reach)) / height;
        sum = add_weighted(to_color(tex2D<Fetched>(in, u, v)), 0.25f, sum);
    }
    return sum;
}

__global__ void bright(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                       float threshold)  // 0..1 = 0.75  Darker texels give no glow
{
    if (column() >= width || row() >= height) return;
    const float4 color = soften(in, width, height, 0.25f);
    const float level = 0.3f * color.x + 0.6f * color.y + 0.1f * color.z;
    const float share = __saturatef((level - threshold) * 8);
    const float4 glow = add_weighted(color, share, make_float4(0, 0, 0, 0));
    surf2Dwrite(to_texel(glow), out, column() * sizeof(Texel), row());
}

__global__ void shrink(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    if (column() >= width || row() >= height) return;
    surf2Dwrite(to_texel(soften(in, width, height, 0.4f)), out, column() * sizeof(Texel), row());
}

// Adds the smaller level, widened, to `base`, which has the output's size.
__global__ void grow(cudaTextureObject_t in, cudaTextureObject_t base, cudaSurfaceObject_t out,
                     int width, int height,
                     float gain)  // 0..3 = 1
{
    if (column() >= width || row() >= height) return;
    const float4 own = tex2D<float4>(base, (column() + 0.5f) / width, (row() + 0.5f) / height);
    float4 sum = add_weighted(soften(in, width, height, 1), gain, own);
    sum.w = 1;
    surf2Dwrite(to_texel(sum), out, column() * sizeof(Texel), row());
}
