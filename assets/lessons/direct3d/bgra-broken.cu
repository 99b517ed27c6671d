// The input holds the bytes of a DXGI_FORMAT_B8G8R8A8_UNORM texture, and the output is RGBA.
__global__ void copy_frame(cudaSurfaceObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const uchar4 texel = surf2Dread<uchar4>(in, x * 4, y);
    surf2Dwrite(texel, out, x * 4, y);
}
