// A small pipeline that is pleasant to look at, for the window's tests and screenshots.
#include "../support/arrays.h"

constexpr int picture_width = 96, picture_height = 64;

__device__ float3 mix(float3 a, float3 b, float share) {
    share = __saturatef(share);
    return make_float3(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share,
                       a.z + (b.z - a.z) * share);
}

__device__ uchar4 opaque(float3 colour) {
    return make_uchar4(255 * colour.x + 0.5f, 255 * colour.y + 0.5f, 255 * colour.z + 0.5f, 255);
}

// A striped sun that sets behind three ridges.
__global__ void paint(cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float u = (x + 0.5f) / height, v = (y + 0.5f) / height;
    float3 colour = mix({0.12f, 0.10f, 0.42f}, {0.93f, 0.28f, 0.52f}, v * 2.4f);
    colour = mix(colour, {1.0f, 0.68f, 0.28f}, v * 3.5f - 1.4f);
    if (v < 0.3f && (x * x * 7 + y * y * 13 + x * y) % 89 == 5) colour = {1.0f, 0.96f, 0.9f};
    const float sun = (0.25f - hypotf(u - 0.75f, v - 0.42f)) * height;
    if (v < 0.38f || y % 4 != 0)
        colour = mix(colour, mix({1.0f, 0.97f, 0.6f}, {1.0f, 0.72f, 0.2f}, v * 2 - 0.3f), sun);
    for (int ridge = 0; ridge < 3; ++ridge) {
        const float crest = 0.64f + 0.11f * ridge + 0.05f * sinf(u * (5 + ridge) + 2.1f * ridge) +
                            0.02f * sinf(u * 17 + ridge);
        colour = mix(colour, mix({0.16f, 0.62f, 0.66f}, {0.03f, 0.14f, 0.28f}, ridge / 2.0f),
                     (v - crest) * height);
    }
    surf2Dwrite(opaque(colour), out, x * sizeof(uchar4), y);
}

// Frosts a disc in the middle and copies the rest.
__global__ void blur_disc(cudaTextureObject_t in, cudaSurfaceObject_t out, float radius, int width,
                          int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const bool inside = hypotf(x + 0.5f - width / 2, y + 0.5f - height / 2) < height / 3;
    const float spacing = inside ? radius / 2 : 0;
    float3 sum{};
    for (int row = -2; row <= 2; ++row) {
        for (int column = -2; column <= 2; ++column) {
            const float4 tap =
                tex2D<float4>(in, x + 0.5f + column * spacing, y + 0.5f + row * spacing);
            sum = {sum.x + tap.x, sum.y + tap.y, sum.z + tap.z};
        }
    }
    surf2Dwrite(opaque({sum.x / 25, sum.y / 25, sum.z / 25}), out, x * sizeof(uchar4), y);
}

__global__ void luminance(cudaTextureObject_t in, float* out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float4 colour = tex2D<float4>(in, x + 0.5f, y + 0.5f);
    out[y * width + x] = 0.2126f * colour.x + 0.7152f * colour.y + 0.0722f * colour.z;
}

// The squared distance from the centre of the volume, a block to a slice.
__global__ void distance_field(cudaSurfaceObject_t out) {
    const float x = threadIdx.x - 7.5f, y = threadIdx.y - 7.5f, z = 2 * (blockIdx.x - 3.5f);
    surf3Dwrite(x * x + y * y + z * z, out, threadIdx.x * sizeof(float), threadIdx.y, blockIdx.x);
}

__global__ void shrink(cudaTextureObject_t in, cudaSurfaceObject_t out, float scale, int width,
                       int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float4 colour = tex2D<float4>(in, (x + 0.5f) * scale, (y + 0.5f) * scale);
    surf2Dwrite(opaque({colour.x, colour.y, colour.z}), out, x * sizeof(uchar4), y);
}

int main() {
    const dim3 block(16, 16), grid(picture_width / 16, picture_height / 16);
    const std::vector<uchar4> black(picture_width * picture_height);
    cudaArray_t painting = make_array(black, picture_width, picture_height);
    cudaArray_t frosted = make_array(black, picture_width, picture_height);
    const cudaSurfaceObject_t canvas = make_surface(painting), glass = make_surface(frosted);
    cudaTextureDesc sampler = clamping_sampler();
    sampler.filterMode = cudaFilterModeLinear;
    sampler.readMode = cudaReadModeNormalizedFloat;
    const cudaTextureObject_t smooth = make_texture(resource_of(painting), sampler);

    paint<<<grid, block>>>(canvas, picture_width, picture_height);
    // Starting from a copy, the blur changes nothing but its disc.
    cudaMemcpy2DArrayToArray(frosted, 0, 0, painting, 0, 0, picture_width * sizeof(uchar4),
                             picture_height);
    blur_disc<<<grid, block>>>(smooth, glass, 3.0f, picture_width, picture_height);

    float* brightness = zeroed_memory(picture_width * picture_height);
    luminance<<<grid, block>>>(smooth, brightness, picture_width, picture_height);

    const auto floats = cudaCreateChannelDesc<float>(), colours = cudaCreateChannelDesc<uchar4>();
    cudaArray_t volume = nullptr;
    cudaMalloc3DArray(&volume, &floats, {16, 16, 8}, cudaArraySurfaceLoadStore);
    const cudaSurfaceObject_t field = make_surface(volume);
    distance_field<<<8, block>>>(field);

    constexpr int levels = 3;
    cudaMipmappedArray_t thumbnails = nullptr;
    cudaMallocMipmappedArray(&thumbnails, &colours, {picture_width / 2, picture_height / 2, 0},
                             levels, cudaArraySurfaceLoadStore);
    for (int level = 0; level < levels; ++level) {
        cudaArray_t array = nullptr;
        cudaGetMipmappedArrayLevel(&array, thumbnails, level);
        const cudaSurfaceObject_t thumbnail = make_surface(array);
        const int scale = 2 << level;
        shrink<<<grid, block>>>(smooth, thumbnail, scale, picture_width / scale,
                                picture_height / scale);
        cudaDeviceSynchronize();
        cudaDestroySurfaceObject(thumbnail);
    }

    cudaDestroyTextureObject(smooth);
    for (cudaSurfaceObject_t surface : {canvas, glass, field}) cudaDestroySurfaceObject(surface);
    for (cudaArray_t array : {painting, frosted, volume}) cudaFreeArray(array);
    cudaFreeMipmappedArray(thumbnails);
    cudaFree(brightness);
    return exit_status();
}
