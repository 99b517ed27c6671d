__global__ void to_floats(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float u = (x + 0.5f) / width, v = (y + 0.5f) / height;
    const float4 color = tex2D<float4>(in, u, v);
    surf2Dwrite(color, out, x * sizeof(float4), y);
}
