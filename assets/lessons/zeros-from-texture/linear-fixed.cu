__global__ void copy(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float value = tex2D<float>(in, x + 0.5f, y + 0.5f);
    surf2Dwrite(value, out, x * sizeof(float), y);
}
