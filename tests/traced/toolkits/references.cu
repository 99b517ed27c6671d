// Texture and surface references, bound in every way. It needs CUDA 11.
#include "../support/mistakes.h"

texture<float, 2> picture;
texture<uchar4, 2, cudaReadModeNormalizedFloat> colours;
texture<int, 1> numbers;
texture<float, 2> rows;
texture<float, 3> volume;
texture<float, 2> pyramid;
texture<float, 2> forgotten;
surface<void, 2> canvas;

__global__ void from_picture(float* out, float scale) {
    out[texel_index()] = tex2D(picture, (threadIdx.x + 0.8f) * scale, (threadIdx.y - 0.3f) * scale);
}
__global__ void from_colours(float* out) {
    out[texel_index()] = tex2D(colours, threadIdx.x + 0.7f, threadIdx.y + 0.6f).y;
}
__global__ void from_numbers(int* out, int first) {
    out[texel_index()] = tex1Dfetch(numbers, first + texel_index());  // here: fetch-out-of-range
}
__global__ void from_rows(float* out) {
    out[texel_index()] = tex2D(rows, threadIdx.x + 0.7f, threadIdx.y + 0.6f);
}
__global__ void from_volume(float* out) {
    out[texel_index()] = tex3D(volume, threadIdx.x * 0.6f, threadIdx.y * 0.7f, 1.2f);
}
__global__ void from_pyramid(float* out) {
    out[texel_index()] = tex2DLod(pyramid, threadIdx.x / 7.3f, threadIdx.y / 3.3f, 0.6f);
}
__global__ void from_forgotten(float* out) {
    out[texel_index()] = tex2D(forgotten, 0, 0);  // here: handle-destroyed
}
__global__ void paint(int x_bytes) {
    const int x = threadIdx.x * x_bytes, y = threadIdx.y;
    surf2Dwrite(1.5f * texel_index(), canvas, x, y);  // here: surface-x-not-in-bytes
}

int main(int argc, char** argv) {
    fixed = has_argument(argc, argv, "fixed");
    float* const out = zeroed_memory();
    const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
    const cudaArray_t array = counting_array();
    cudaBindTextureToArray(picture, array);
    from_picture<<<1, all_texels>>>(out, 1);
    print_memory("point", out);
    // The sampler may change after the binding.
    picture.filterMode = cudaFilterModeLinear;
    picture.normalized = 1;
    picture.addressMode[0] = cudaAddressModeWrap;
    picture.addressMode[1] = cudaAddressModeBorder;
    from_picture<<<1, all_texels>>>(out, 0.17f);
    print_memory("wrap", out);

    cudaBindSurfaceToArray(canvas, array);
    paint<<<1, all_texels>>>(right_or(4, 1));
    from_picture<<<1, all_texels>>>(out, 0.17f);
    print_memory("painted", out);
    cudaUnbindTexture(picture);
    cudaFreeArray(array);
    cudaBindTextureToArray(picture, counting_array());
    from_picture<<<1, all_texels>>>(out, 0.17f);
    print_memory("rebound", out);

    std::vector<uchar4> texels;
    for (int i = 0; i < width * height; ++i) texels.push_back(make_uchar4(0, 7 * i, 0, 255));
    colours.filterMode = cudaFilterModeLinear;
    cudaBindTextureToArray(colours, make_array(texels, width, height));
    from_colours<<<1, all_texels>>>(out);
    print_memory("colours", out);

    int* const integers = counting_memory<int>(2 * width * height);
    size_t offset = 0;
    cudaBindTexture(&offset, numbers, integers + 3, width * height * sizeof(int));
    from_numbers<<<1, all_texels>>>(reinterpret_cast<int*>(out),
                                    offset / sizeof(int) + right_or(0, 1));
    print_memory("offset", out);
    cudaBindTexture(nullptr, numbers, integers);
    from_numbers<<<1, all_texels>>>(reinterpret_cast<int*>(out), width * height);
    print_memory("whole", out);

    rows.filterMode = cudaFilterModeLinear;
    cudaBindTexture2D(nullptr, rows, counting_memory(128 * height), floats, width, height, 512);
    from_rows<<<1, all_texels>>>(out);
    print_memory("pitched", out);

    std::vector<float> values = counting(4 * 4 * 2);
    cudaMemcpy3DParms copy{};
    copy.extent = {4, 4, 2};
    copy.srcPtr = {values.data(), 16, 4, 4};
    copy.kind = cudaMemcpyHostToDevice;
    cudaMalloc3DArray(&copy.dstArray, &floats, copy.extent);
    cudaMemcpy3D(&copy);
    volume.filterMode = cudaFilterModeLinear;
    cudaBindTextureToArray(volume, copy.dstArray);
    from_volume<<<1, all_texels>>>(out);
    print_memory("volume", out);

    cudaMipmappedArray_t levels = nullptr;
    cudaMallocMipmappedArray(&levels, &floats, {4, 4, 0}, 2);
    for (int level = 0; level < 2; ++level) {
        cudaArray_t one = nullptr;
        cudaGetMipmappedArrayLevel(&one, levels, level);
        cudaMemcpy2DToArray(one, 0, 0, &values[16 * level], 16, 16 >> level, 4 >> level,
                            cudaMemcpyHostToDevice);
    }
    pyramid.normalized = 1;
    pyramid.mipmapFilterMode = cudaFilterModeLinear;
    pyramid.maxMipmapLevelClamp = 1;
    cudaBindTextureToMipmappedArray(pyramid, levels, floats);
    from_pyramid<<<1, all_texels>>>(out);
    print_memory("levels", out);
    if (!fixed) from_forgotten<<<1, all_texels>>>(out);
    return exit_status();
}
