__global__ void enlarge(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float u = (x + 0.5f) / 2, v = (y + 0.5f) / 2;
    const uchar4 c = tex2D<uchar4>(in, u, v);
    const float4 color = make_float4(c.x / 255.0f, c.y / 255.0f, c.z / 255.0f, c.w / 255.0f);
    surf2Dwrite(color, out, x * sizeof(float4), y);
}
