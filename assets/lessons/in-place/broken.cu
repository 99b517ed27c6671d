__global__ void flip(cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const int opposite = width - 1 - x;
    const uchar4 texel = surf2Dread<uchar4>(out, opposite * sizeof(uchar4), y);
    surf2Dwrite(texel, out, x * sizeof(uchar4), y);
}
