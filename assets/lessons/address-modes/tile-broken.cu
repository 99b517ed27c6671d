__global__ void tile(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    // The output is three inputs wide and high, with the input in the middle.
    const int columns = width / 3, rows = height / 3;
    const float u = x - columns + 0.5f;
    const float v = y - rows + 0.5f;
    const uchar4 texel = tex2D<uchar4>(in, u, v);
    surf2Dwrite(texel, out, x * sizeof(uchar4), y);
}
