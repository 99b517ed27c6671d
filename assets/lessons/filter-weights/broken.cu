__global__ void magnify(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    // The whole output spans 1/32 of the way from one texel's centre to the next.
    const float u = 4.5f + x / 2048.0f, v = 4.5f + y / 2048.0f;
    const float value = tex2D<float>(in, u, v);
    surf2Dwrite(value, out, x * sizeof(float), y);
}
