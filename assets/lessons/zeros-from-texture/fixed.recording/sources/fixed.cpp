// Scrolls a 200x200 float picture by 50 texels, through a texture, with the driver API.
#include <algorithm>
#include <cmath>

#include "driver.h"

constexpr int side = 200;

constexpr char source[] = R"(
extern "C" __global__ void scroll(cudaTextureObject_t in, cudaSurfaceObject_t out, float scale) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const float value = tex2D<float>(in, (x + 50.5f) * scale, (y + 50.5f) * scale);
    surf2Dwrite(value, out, x * sizeof(float), y);
}
)";

// Rings, in 32 shades of which none is zero.
float picture(int x, int y) {
    const float radius = std::hypot(x - side / 2, y - side / 2);
    return std::round(17 + 15 * std::cos(radius / 4)) / 32;
}

CUarray make_array(unsigned flags) {
    const CUDA_ARRAY3D_DESCRIPTOR shape{side, side, 0, CU_AD_FORMAT_FLOAT, 1, flags};
    CUarray array = nullptr;
    CHECK(cuArray3DCreate(&array, &shape));
    return array;
}

void upload(CUarray array, const std::vector<float>& texels) {
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = texels.data();
    copy.srcPitch = copy.WidthInBytes = side * sizeof(float);
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.Height = texels.size() / side;
    CHECK(cuMemcpy2D(&copy));
}

void print_result(CUarray array) {
    std::vector<float> texels(side * side);
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = array;
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = texels.data();
    copy.dstPitch = copy.WidthInBytes = side * sizeof(float);
    copy.Height = side;
    CHECK(cuMemcpy2D(&copy));
    int right = 0;
    for (int i = 0; i < side * side; ++i)
        right += texels[i] == picture((i + 50) % side, (i / side + 50) % side);
    std::printf("%d of %d texels are right\n", right, side * side);
    std::printf("%d are zero\n", int(std::count(texels.begin(), texels.end(), 0.0f)));
}

CUDA_RESOURCE_DESC resource_of(CUarray array) {
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array;
    return resource;
}

int main() {
    const CUdevice device = open_device();
    const CUmodule module = compile(source, device);
    CUfunction scroll = nullptr;
    CHECK(cuModuleGetFunction(&scroll, module, "scroll"));

    std::vector<float> texels(side * side);
    for (size_t i = 0; i < texels.size(); ++i) texels[i] = picture(i % side, i / side);
    const CUarray input = make_array(0), output = make_array(CUDA_ARRAY3D_SURFACE_LDST);
    upload(input, texels);
    upload(output, std::vector<float>(side * side, 1.0f));  // so that written zeros show

    CUDA_TEXTURE_DESC sampler{};
    sampler.addressMode[0] = sampler.addressMode[1] = CU_TR_ADDRESS_MODE_WRAP;
    sampler.filterMode = CU_TR_FILTER_MODE_POINT;
    sampler.flags = CU_TRSF_NORMALIZED_COORDINATES;
    float scale = 1.0f / side;

    CUDA_RESOURCE_DESC resource = resource_of(input);
    CUtexObject texture = 0;
    CHECK(cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
    resource = resource_of(output);
    CUsurfObject surface = 0;
    CHECK(cuSurfObjectCreate(&surface, &resource));

    void* arguments[] = {&texture, &surface, &scale};
    CHECK(cuLaunchKernel(scroll, side / 8, side / 8, 1, 8, 8, 1, 0, nullptr, arguments, nullptr));
    CHECK(cuCtxSynchronize());
    print_result(output);

    CHECK(cuSurfObjectDestroy(surface));
    if (texture) CHECK(cuTexObjectDestroy(texture));
    CHECK(cuArrayDestroy(output));
    CHECK(cuArrayDestroy(input));
    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
}
