__global__ void copy(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float u = float(x) / width;
    const float v = float(y) / height;
    const float4 color = tex2D<float4>(in, u, v);
    surf2Dwrite(color, out, x * sizeof(float4), y);
}
