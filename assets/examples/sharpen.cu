// An unsharp mask with two mistakes that CUDA does not report. Open it to see them found:
//   texscope assets/examples/sharpen.cu --filter linear
__device__ unsigned char to_byte(float value) { return __saturatef(value) * 255 + 0.5f; }

__global__ void sharpen(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                        float amount)  // 0..4 = 1.5
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const float4 here = tex2D<float4>(in, x, y);
    const float4 near = tex2D<float4>(in, x + 1.5f, y + 1.5f);
    const uchar4 sharp = make_uchar4(to_byte(here.x + amount * (here.x - near.x)),
                                     to_byte(here.y + amount * (here.y - near.y)),
                                     to_byte(here.z + amount * (here.z - near.z)), 255);
    surf2Dwrite(sharp, out, x, y);
}
