__global__ void pad(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    // The output is twice as wide and high as the input, which goes in the middle.
    const float u = x - width / 4 + 0.5f;
    const float v = y - height / 4 + 0.5f;
    const uchar4 texel = tex2D<uchar4>(in, u, v);
    surf2Dwrite(texel, out, x * sizeof(uchar4), y);
}
