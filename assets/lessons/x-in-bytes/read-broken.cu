__global__ void copy(cudaSurfaceObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const int x_bytes = x * sizeof(uchar4);
    const uchar4 texel = surf2Dread<uchar4>(in, x, y);
    surf2Dwrite(texel, out, x_bytes, y);
}
