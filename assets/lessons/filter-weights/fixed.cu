__global__ void magnify(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    // The whole output spans 1/32 of the way from one texel's centre to the next.
    const float u = 4.5f + x / 2048.0f, v = 4.5f + y / 2048.0f;
    const float left = floorf(u - 0.5f) + 0.5f, a = u - left;
    const float top = floorf(v - 0.5f) + 0.5f, b = v - top;
    const auto at = [&](int i, int j) { return tex2D<float>(in, left + i, top + j); };
    const float upper = (1 - a) * at(0, 0) + a * at(1, 0);
    const float lower = (1 - a) * at(0, 1) + a * at(1, 1);
    const float value = (1 - b) * upper + b * lower;
    surf2Dwrite(value, out, x * sizeof(float), y);
}
