// Mistakes with each kind of texture and surface instruction.
#include "../support/mistakes.h"

__global__ void write_each_kind(cudaSurfaceObject_t line, cudaSurfaceObject_t plane,
                                cudaSurfaceObject_t volume, cudaSurfaceObject_t lines,
                                cudaSurfaceObject_t planes, cudaSurfaceObject_t cube,
                                cudaSurfaceObject_t cubes, int step, int beyond) {
    const int x = threadIdx.x;
    // clang-format off
    surf1Dwrite(1.0f, line, x * step);  // here: surface-x-not-in-bytes
    surf2Dwrite(1.0f, plane, x * 4, 7 + beyond);  // here: surface-out-of-bounds
    surf3Dwrite(1.0f, volume, x * 4, 0, 2 + beyond);  // here: surface-out-of-bounds
    surf1DLayeredwrite(1.0f, lines, x * 4, 2 + beyond);  // here: surface-out-of-bounds
    surf2DLayeredwrite(1.0f, planes, x * step, 0, 1);  // here: surface-x-not-in-bytes
    surfCubemapwrite(1.0f, cube, x * 4, 0, 5 + beyond);  // here: surface-out-of-bounds
    surfCubemapLayeredwrite(1.0f, cubes, x * 4, 0, 11 + beyond);  // here: surface-out-of-bounds
}

__global__ void write_a_row(cudaSurfaceObject_t out, bool is_1d) {
    if (is_1d) surf1Dwrite(2.0f, out, threadIdx.x * 4);  // here: surface-dimension-mismatch
    if (!is_1d) surf2Dwrite(3.0f, out, threadIdx.x * 4, 0);
}

__global__ void write_integers(cudaSurfaceObject_t out) {
    surf2Dwrite(make_uchar4(1, 2, 3, threadIdx.x), out, threadIdx.x * 4, threadIdx.y);  // here: surface-type-mismatch
}

__global__ void read_each_kind(float* out, cudaTextureObject_t line, cudaTextureObject_t volume, cudaTextureObject_t lines, cudaTextureObject_t cube, cudaTextureObject_t cubes, cudaTextureObject_t pyramid, cudaTextureObject_t gathered, cudaTextureObject_t rows) {
    const float x = threadIdx.x + 0.5f, y = threadIdx.y + 4.5f;
    float sum = tex1D<float>(line, x);  // here: uninitialized-read
    sum += tex3D<float>(volume, x, y, 2.5f);  // here: uninitialized-read
    sum += tex1DLayered<float>(lines, x, 2);  // here: uninitialized-read
    sum += texCubemap<float>(cube, 0.1f, 0.2f, -1);  // here: uninitialized-read
    sum += texCubemapLayered<float>(cubes, 0.1f, 0.2f, -1, 1);  // here: uninitialized-read
    sum += tex2DLod<float>(pyramid, x / 8, y / 8, 1);  // here: uninitialized-read
    sum += tex2Dgather<float4>(gathered, x, y).x;  // here: uninitialized-read
    sum += tex2D<float>(rows, x, y);  // here: uninitialized-read
    out[texel_index()] = sum == sum ? fminf(fmaxf(sum, -1e9f), 1e9f) : 0;
}

__global__ void fetch_badly(float* out, cudaTextureObject_t linear, cudaTextureObject_t blended, cudaTextureObject_t planes, cudaTextureObject_t pyramid, cudaTextureObject_t maybe_integers, int beyond, float zero) {
    const int x = threadIdx.x, y = threadIdx.y;
    float sum = tex1Dfetch<float>(linear, texel_index() + beyond);  // here: fetch-out-of-range
    sum += tex2DLayered<float>(planes, x + 0.5f, y + 0.5f, 2 + beyond);  // here: fetch-out-of-range
    sum += tex2D<float>(blended, (x + 0.5f) * zero / zero, y + 0.5f);  // here: fetch-coordinate-invalid
    sum += tex2D<float>(blended, threadIdx.x - beyond + 0.5f, y + 0.5f);  // here: fetch-coordinate-invalid
    if (beyond) sum += tex2D<float>(blended, x + 0.5f, y);  // here: fetch-missing-half-texel
    sum += tex2DLod<float>(pyramid, (x + 0.5f) / 8, (y + 0.5f) / 8, 1);  // here: mip-level-unreachable
    sum += tex2D<float>(maybe_integers, x + 0.5f, y + 0.5f);  // here: fetch-type-mismatch
    out[texel_index()] = sum == sum ? sum : 0;
}

__global__ void shift_in_place(cudaSurfaceObject_t volume, int by) {
    const float value = surf3Dread<float>(volume, (threadIdx.x ^ by) * 4, threadIdx.y, 1);  // here: read-write-hazard
    surf3Dwrite(value + 1, volume, threadIdx.x * 4, threadIdx.y, 1);
}

__global__ void scatter(cudaSurfaceObject_t planes, int divisor) {
    surf2DLayeredwrite(1.0f * threadIdx.x, planes, threadIdx.x / divisor * 4, threadIdx.y, 2);  // here: write-conflict
}

__global__ void brighten(cudaSurfaceObject_t bytes, int gain) {
    surf2Dwrite<unsigned char>(texel_index() * gain + 1, bytes, threadIdx.x, threadIdx.y);  // here: value-wraps
}
// clang-format on

/// Fills an array with 8 columns, but for the last `missing` of its slices, or else of its rows, or
/// else of its columns.
void fill(cudaArray_t array, size_t missing) {
    cudaExtent size{};
    cudaArrayGetInfo(nullptr, &size, nullptr, array);
    (size.depth > 0 ? size.depth : (size.height > 0 ? size.height : size.width)) -= missing;
    size = {size.width, std::max<size_t>(size.height, 1), std::max<size_t>(size.depth, 1)};
    std::vector<float> texels = counting(size.width * size.height * size.depth);
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {texels.data(), size.width * sizeof(float), size.width, size.height};
    copy.dstArray = array;
    copy.extent = size;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
}

const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();

cudaArray_t array_of(size_t rows, size_t slices, unsigned flags, size_t missing = 0) {
    cudaArray_t array = nullptr;
    cudaMalloc3DArray(&array, &floats, {8, rows, slices}, flags);
    fill(array, missing);
    return array;
}

cudaSurfaceObject_t surface_of(size_t rows, size_t slices, unsigned flags = 0) {
    return make_surface(array_of(rows, slices, flags | cudaArraySurfaceLoadStore));
}

cudaTextureObject_t texture_of(size_t rows, size_t slices, unsigned flags, size_t missing) {
    return make_texture(resource_of(array_of(rows, slices, flags, missing)));
}

cudaTextureObject_t pyramid_of(float last_level, size_t missing) {
    cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
    cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &floats, {8, 8, 0}, 2);
    for (unsigned level = 0; level < 2; ++level) {
        cudaArray_t array = nullptr;
        cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level);
        fill(array, level * missing);
    }
    cudaTextureDesc sampler = clamping_sampler();
    sampler.normalizedCoords = 1;
    sampler.maxMipmapLevelClamp = last_level;
    return make_texture(resource, sampler);
}

cudaTextureObject_t pitched_texture(size_t missing) {
    cudaResourceDesc resource{cudaResourceTypePitch2D};
    auto& rows = resource.res.pitch2D = {nullptr, floats, 8, 8};
    cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, row_bytes, 8);
    cudaMemset2D(rows.devPtr, rows.pitchInBytes, 0, row_bytes, 8 - missing);
    return make_texture(resource);
}

int main(int argc, char** argv) {
    fixed = has_argument(argc, argv, "fixed");
    const int one = right_or(0, 1);
    constexpr unsigned layered = cudaArrayLayered, cubemap = cudaArrayCubemap;
    write_each_kind<<<1, width>>>(surface_of(0, 0), surface_of(8, 0), surface_of(8, 3),
                                  surface_of(0, 3, layered), surface_of(8, 3, layered),
                                  surface_of(8, 6, cubemap), surface_of(8, 12, cubemap | layered),
                                  right_or(4, 1), one);
    write_a_row<<<1, width>>>(surface_of(1, 0), !fixed);
    write_integers<<<1, all_texels>>>(
        fixed ? make_surface(make_array(std::vector<uchar4>(width * height), width, height))
              : surface_of(height, 0));

    float* out = zeroed_memory();
    read_each_kind<<<1, all_texels>>>(
        out, texture_of(0, 0, 0, one), texture_of(8, 3, 0, one), texture_of(0, 3, layered, one),
        texture_of(8, 6, cubemap, one), texture_of(8, 12, cubemap | layered, one),
        pyramid_of(1, one), texture_of(8, 0, cudaArrayTextureGather, one), pitched_texture(one));
    print_memory("each kind", out);

    cudaResourceDesc linear{cudaResourceTypeLinear};
    linear.res.linear = {counting_memory(), floats, row_bytes * height};
    cudaTextureDesc blending = clamping_sampler();
    blending.filterMode = cudaFilterModeLinear;
    fetch_badly<<<1, all_texels>>>(
        out, make_texture(linear), make_texture(resource_of(counting_array()), blending),
        texture_of(8, 3, layered, 0), pyramid_of(right_or(1, 0), 0),
        make_texture(resource_of(fixed ? counting_array() : counting_array<int>())), one,
        right_or(1, 0));
    print_memory("fetches", out);

    shift_in_place<<<1, all_texels>>>(surface_of(8, 3), one);
    scatter<<<1, all_texels>>>(surface_of(8, 3, layered), right_or(1, 2));
    brighten<<<1, all_texels>>>(make_surface(counting_array<unsigned char>()), right_or(8, 9));
    return exit_status();
}
