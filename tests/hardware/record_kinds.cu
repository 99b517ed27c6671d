// Records fetches from every kind of texture, one JSON object a line. See docs/texture-unit.md.
//
//     nvcc -O2 -arch=native tests/hardware/record_kinds.cu -o record_kinds
#include "kind_cases.h"
#include "recorder.h"

namespace {

template <class Texel>
__device__ Texel fetch_with(cudaTextureObject_t t, Layout layout, Call call, const Fetch& f) {
    const float4 dx4{f.along_x[0], f.along_x[1], f.along_x[2], 0};
    const float4 dy4{f.along_y[0], f.along_y[1], f.along_y[2], 0};
    const float2 dx2{dx4.x, dx4.y};
    const float2 dy2{dy4.x, dy4.y};
#define BY_CALL(function, dx, dy, ...)                                         \
    if (call == Call::plain) return function<Texel>(t, __VA_ARGS__);           \
    return call == Call::level ? function##Lod<Texel>(t, __VA_ARGS__, f.level) \
                               : function##Grad<Texel>(t, __VA_ARGS__, dx, dy)
    switch (layout) {
        case Layout::linear: return tex1Dfetch<Texel>(t, f.layer);
        case Layout::line: BY_CALL(tex1D, dx2.x, dy2.x, f.x);
        case Layout::lines: BY_CALL(tex1DLayered, dx2.x, dy2.x, f.x, f.layer);
        case Layout::planes: BY_CALL(tex2DLayered, dx2, dy2, f.x, f.y, f.layer);
        case Layout::volume: BY_CALL(tex3D, dx4, dy4, f.x, f.y, f.z);
        case Layout::cube: BY_CALL(texCubemap, dx4, dy4, f.x, f.y, f.z);
        case Layout::cubes: BY_CALL(texCubemapLayered, dx4, dy4, f.x, f.y, f.z, f.layer);
        default: BY_CALL(tex2D, dx2, dy2, f.x, f.y);
    }
}

template <class Texel>
__global__ void sample(cudaTextureObject_t texture, Layout layout, Call call, const Fetch* fetches,
                       int count, Texel* results) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) results[i] = fetch_with<Texel>(texture, layout, call, fetches[i]);
}

/// The next `count` texels of the case.
std::vector<std::uint8_t> next_texels(const KindCase& c, std::size_t count,
                                      std::uint64_t& channel) {
    std::vector<std::uint8_t> bytes;
    for (std::size_t i = 0; i < count * c.format.channels; ++i) {
        const std::uint32_t value = seeded_channel(c.seed, channel++, c.format.bits, c.floats);
        for (int shift = 0; shift < c.format.bits; shift += 8)
            bytes.push_back(static_cast<std::uint8_t>(value >> shift));
    }
    return bytes;
}

cudaResourceDesc make_memory(const KindCase& c) {
    std::uint64_t channel = 0;
    const std::vector<std::uint8_t> texels =
        next_texels(c, std::size_t{1} * c.width * c.height, channel);
    const std::size_t row = texels.size() / c.height;
    void* memory = nullptr;
    std::size_t pitch = 0;
    check(cudaMallocPitch(&memory, &pitch, row, c.height), "allocate memory");
    check(cudaMemcpy2D(memory, pitch, texels.data(), row, row, c.height, cudaMemcpyHostToDevice),
          "upload");
    cudaResourceDesc resource{c.layout == Layout::linear ? cudaResourceTypeLinear
                                                         : cudaResourceTypePitch2D};
    if (c.layout == Layout::linear) {
        resource.res.linear = {memory, channels_of(c.format), row};
    } else {
        resource.res.pitch2D = {memory, channels_of(c.format), std::size_t(c.width),
                                std::size_t(c.height), pitch};
    }
    return resource;
}

cudaResourceDesc make_array(const KindCase& c) {
    const cudaChannelFormatDesc channels = channels_of(c.format);
    const bool is_volume = c.layout == Layout::volume;
    const cudaExtent extent =
        make_cudaExtent(c.width, c.has_rows() ? c.height : 0,
                        is_volume || c.is_cube() || c.is_layered() ? c.depth : 0);
    const unsigned flags =
        (c.is_cube() ? cudaArrayCubemap : 0) | (c.is_layered() ? cudaArrayLayered : 0);
    cudaResourceDesc resource{c.levels > 1 ? cudaResourceTypeMipmappedArray
                                           : cudaResourceTypeArray};
    check(c.levels > 1 ? cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channels, extent,
                                                  c.levels, flags)
                       : cudaMalloc3DArray(&resource.res.array.array, &channels, extent, flags),
          "allocate an array");
    std::uint64_t channel = 0;
    for (int level = 0; level < c.levels; ++level) {
        cudaMemcpy3DParms copy{};
        copy.dstArray = resource.res.array.array;
        if (c.levels > 1)
            check(cudaGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, level),
                  "get a level");
        const auto side = [level](int full) { return std::max(full >> level, 1); };
        const auto [width, height, depth] = copy.extent =
            make_cudaExtent(side(c.width), side(c.height), is_volume ? side(c.depth) : c.depth);
        std::vector<std::uint8_t> texels = next_texels(c, width * height * depth, channel);
        copy.srcPtr = {texels.data(), texels.size() / height / depth, width, height};
        copy.kind = cudaMemcpyHostToDevice;
        check(cudaMemcpy3D(&copy), "fill the array");
    }
    return resource;
}

std::vector<uint4> run(const KindCase& c) {
    const cudaResourceDesc resource = c.is_array() ? make_array(c) : make_memory(c);
    cudaTextureObject_t texture = 0;
    check(cudaCreateTextureObject(&texture, &resource, &c.sampler, nullptr), "create a texture");
    const auto count = static_cast<int>(c.fetches.size());
    Fetch* const fetches = upload(c.fetches.data(), count);
    uint4* const words = upload<uint4>(nullptr, count);
    if (c.format.is_integer()) {
        sample<<<blocks_for(count), 256>>>(texture, c.layout, c.call, fetches, count, words);
    } else {
        sample<<<blocks_for(count), 256>>>(texture, c.layout, c.call, fetches, count,
                                           reinterpret_cast<float4*>(words));
    }
    std::vector<uint4> results(count);
    check(cudaMemcpy(results.data(), words, count * sizeof(uint4), cudaMemcpyDeviceToHost),
          "fetch");

    cudaDestroyTextureObject(texture);
    if (!c.is_array()) cudaFree(resource.res.linear.devPtr);
    if (c.is_array())
        c.levels > 1 ? cudaFreeMipmappedArray(resource.res.mipmap.mipmap)
                     : cudaFreeArray(resource.res.array.array);
    cudaFree(fetches);
    cudaFree(words);
    return results;
}

void print(const KindCase& c) {
    const cudaTextureDesc& sampler = c.sampler;
    const auto filter = [](cudaTextureFilterMode mode) {
        return mode == cudaFilterModeLinear ? "linear" : "point";
    };
    const auto flag = [](int value) { return value != 0 ? "true" : "false"; };
    std::printf(
        R"({"kind":"%s","format":"%s","size":[%d,%d,%d],"levels":%d,"seed":%u,"floats":[%d,%d,%d],)",
        layout_names[int(c.layout)], c.format.name.c_str(), c.width, c.height, c.depth, c.levels,
        c.seed, c.floats.lowest, c.floats.spread, c.floats.rare);
    std::printf(
        R"("filter":"%s","address":["%s","%s","%s"],"normalized":%s,"border":[%g,%g,%g,%g],)",
        filter(sampler.filterMode), address_name(sampler.addressMode[0]),
        address_name(sampler.addressMode[1]), address_name(sampler.addressMode[2]),
        flag(sampler.normalizedCoords), sampler.borderColor[0], sampler.borderColor[1],
        sampler.borderColor[2], sampler.borderColor[3]);
    std::printf(R"("mip_filter":"%s","bias":%.9g,"level_range":[%.9g,%.9g],"anisotropy":%u,)",
                filter(sampler.mipmapFilterMode), sampler.mipmapLevelBias,
                sampler.minMipmapLevelClamp, sampler.maxMipmapLevelClamp, sampler.maxAnisotropy);
    std::printf(R"("exact_trilinear":%s,"seamless":%s,"special":%s,"call":"%s","coords":[)",
                flag(sampler.disableTrilinearOptimization), flag(sampler.seamlessCubemap),
                flag(c.special), call_names[int(c.call)]);
    for (const Fetch& fetch : c.fetches) {
        std::uint32_t words[sizeof fetch / 4];
        std::memcpy(words, &fetch, sizeof fetch);
        std::printf(&fetch == c.fetches.data() ? "\"" : ",\"");
        for (int i = 0; i < (c.call == Call::gradients ? 11 : 5); ++i)
            std::printf(i > 0 ? " %08x" : "%08x", words[i]);
        std::printf("\"");
    }
    std::printf("],");
    print_results(run(c));
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4 || whole_number(argv[1]) < 0 || whole_number(argv[2]) < 1 ||
        whole_number(argv[3]) < 1) {
        std::fputs("usage: record_kinds SEED CASES FETCHES\n", stderr);
        return 2;
    }
    KindMaker maker(whole_number(argv[1]), whole_number(argv[3]));
    for (int number = 0; number < whole_number(argv[2]); ++number) print(maker.make(number));
    return std::fflush(stdout) == 0 ? 0 : 1;
}
