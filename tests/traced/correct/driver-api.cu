// The driver API alone, with both ways of passing a kernel its arguments.
// needs: driver
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr int width = 8, height = 4;

// amplify(texture, surface, gain): each texel of the surface becomes the texture's times gain.
constexpr char amplify_ptx[] = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry amplify(.param .u64 source, .param .u64 target, .param .f32 gain) {
    .reg .b64 %source, %target;
    .reg .b32 %x, %y, %bits;
    .reg .f32 %gain, %u, %v, %red, %green, %blue, %alpha;
    ld.param.u64 %source, [source];
    ld.param.u64 %target, [target];
    ld.param.f32 %gain, [gain];
    mov.u32 %x, %tid.x;
    mov.u32 %y, %tid.y;
    cvt.rn.f32.u32 %u, %x;
    cvt.rn.f32.u32 %v, %y;
    tex.2d.v4.f32.f32 {%red, %green, %blue, %alpha}, [%source, {%u, %v}];
    mul.f32 %red, %red, %gain;
    mov.b32 %bits, %red;
    shl.b32 %x, %x, 2;
    sust.b.2d.b32.trap [%target, {%x, %y}], {%bits};
    ret;
}
)";

void check(CUresult result) {
    if (result == CUDA_SUCCESS) return;
    std::fprintf(stderr, "CUDA error %d\n", result);
    std::exit(9);
}

void upload_counting(CUarray array) {
    std::vector<float> texels(width * height);
    std::iota(texels.begin(), texels.end(), 1.0f);
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = texels.data();
    copy.srcPitch = copy.WidthInBytes = width * sizeof(float);
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    copy.Height = height;
    check(cuMemcpy2D(&copy));
}

CUDA_RESOURCE_DESC resource_of(CUarray array) {
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = array;
    return resource;
}

int main() {
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction amplify;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoadData(&module, amplify_ptx));
    check(cuModuleGetFunction(&amplify, module, "amplify"));

    // Only the 3D descriptor has flags, and a surface needs one.
    const CUDA_ARRAY_DESCRIPTOR readable{width, height, CU_AD_FORMAT_FLOAT, 1};
    const CUDA_ARRAY3D_DESCRIPTOR writable{
        width, height, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
    CUarray source, targets[2];
    check(cuArrayCreate(&source, &readable));
    upload_counting(source);
    CUDA_TEXTURE_DESC sampler{};
    for (auto& mode : sampler.addressMode) mode = CU_TR_ADDRESS_MODE_CLAMP;
    CUDA_RESOURCE_DESC resource = resource_of(source);
    CUtexObject texture;
    check(cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
    CUsurfObject surfaces[2];
    for (int i = 0; i < 2; ++i) {
        check(cuArray3DCreate(&targets[i], &writable));
        upload_counting(targets[i]);
        resource = resource_of(targets[i]);
        check(cuSurfObjectCreate(&surfaces[i], &resource));
    }

    float gain = 2;
    void* arguments[] = {&texture, &surfaces[0], &gain};
    check(cuLaunchKernel(amplify, 1, 1, 1, width, height, 1, 0, nullptr, arguments, nullptr));

    struct {
        CUtexObject source;
        CUsurfObject target;
        float gain;
    } packed{texture, surfaces[1], 3};
    size_t packed_bytes = 2 * sizeof(CUtexObject) + sizeof(float);  // without the struct's padding
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &packed_bytes, CU_LAUNCH_PARAM_END};
    check(cuLaunchKernel(amplify, 1, 1, 1, width, height, 1, 0, nullptr, nullptr, extra));
    check(cuCtxSynchronize());

    for (CUsurfObject surface : surfaces) check(cuSurfObjectDestroy(surface));
    check(cuTexObjectDestroy(texture));
    for (CUarray array : {source, targets[0], targets[1]}) check(cuArrayDestroy(array));
    check(cuModuleUnload(module));
    check(cuDevicePrimaryCtxRelease(device));
}
