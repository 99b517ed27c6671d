// Records what a GPU's texture unit returns, one JSON object a line. See docs/texture-unit.md.
//
//     nvcc -O2 -arch=native tests/hardware/record_sampler.cu -o record_sampler
#include "recorder.h"
#include "seeded_texels.h"

namespace {

[[noreturn]] void usage() {
    std::fputs(
        "usage: record_sampler SEED CASES [--fetches N] [--extended]\n"
        "       record_sampler --refusals\n"
        "  --fetches N  fetches in each case (64)\n"
        "  --extended   add read modes, gathers, any border and large textures, with extra keys\n"
        "  --refusals   list the samplers that cudaCreateTextureObject refuses\n",
        stderr);
    std::exit(2);
}

int parse_number(const char* text, int least) {
    if (whole_number(text) < least) usage();
    return whole_number(text);
}

__global__ void fill_seeded(std::uint8_t* bytes, std::size_t count, std::uint32_t seed) {
    const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < count) bytes[i] = seeded_byte(seed, i);
}

template <class Texel>
__global__ void sample(cudaTextureObject_t texture, const float2* at, int count, int gather,
                       Texel* results) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    results[i] = gather < 0 ? tex2D<Texel>(texture, at[i].x, at[i].y)
                            : tex2Dgather<Texel>(texture, at[i].x, at[i].y, gather);
}

cudaResourceDesc make_array(const Format& format, int width, int height) {
    const cudaChannelFormatDesc channels = channels_of(format);
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    check(cudaMallocArray(&resource.res.array.array, &channels, width, height,
                          cudaArraySurfaceLoadStore),
          "allocate an array");
    return resource;
}

std::vector<uint4> run(const Case& c) {
    const std::size_t pitch = std::size_t{1} * c.width * c.format.channels * c.format.bits / 8;
    const std::size_t bytes = pitch * c.height;
    std::uint8_t* rows = upload(c.texels.empty() ? nullptr : c.texels.data(), bytes);
    if (c.texels.empty()) fill_seeded<<<blocks_for(bytes), 256>>>(rows, bytes, c.seed);
    const cudaResourceDesc resource = make_array(c.format, c.width, c.height);
    const cudaArray_t array = resource.res.array.array;
    check(cudaMemcpy2DToArray(array, 0, 0, rows, pitch, pitch, c.height, cudaMemcpyDeviceToDevice),
          "fill the array");
    cudaTextureObject_t texture = 0;
    check(cudaCreateTextureObject(&texture, &resource, &c.sampler, nullptr), "create a texture");

    const auto count = static_cast<int>(c.coords.size());
    float2* at = upload(c.coords.data(), count);
    uint4* words = upload<uint4>(nullptr, count);
    if (c.format.kind == Kind::floating || c.sampler.readMode == cudaReadModeNormalizedFloat) {
        sample<<<blocks_for(count), 256>>>(texture, at, count, c.gather,
                                           reinterpret_cast<float4*>(words));
    } else {
        sample<<<blocks_for(count), 256>>>(texture, at, count, c.gather, words);
    }
    check(cudaGetLastError(), "launch");
    std::vector<uint4> results(count);
    check(cudaMemcpy(results.data(), words, count * sizeof(uint4), cudaMemcpyDeviceToHost),
          "fetch");

    cudaDestroyTextureObject(texture);
    cudaFreeArray(array);
    cudaFree(rows);
    cudaFree(at);
    cudaFree(words);
    return results;
}

void print(const Case& c, const std::vector<uint4>& results) {
    const auto bits = [](float value) { return cast_bits<unsigned>(value); };
    const cudaTextureDesc& sampler = c.sampler;
    const float* border = sampler.borderColor;
    std::printf(R"({"format":"%s","size":[%d,%d],"filter":"%s","address":["%s","%s"],)",
                c.format.name.c_str(), c.width, c.height,
                sampler.filterMode == cudaFilterModeLinear ? "linear" : "point",
                address_name(sampler.addressMode[0]), address_name(sampler.addressMode[1]));
    std::printf(R"("normalized":%s,)", sampler.normalizedCoords ? "true" : "false");
    if (c.wild_border) {
        std::printf(R"("border_bits":"%08x %08x %08x %08x",)", bits(border[0]), bits(border[1]),
                    bits(border[2]), bits(border[3]));
    } else {
        std::printf(R"("border":[%g,%g,%g,%g],)", border[0], border[1], border[2], border[3]);
    }
    std::printf(R"("special":%s,)", c.special ? "true" : "false");
    const bool normalized_read = sampler.readMode == cudaReadModeNormalizedFloat;
    if (normalized_read != c.format.reads_normalized()) {
        std::printf(R"("read_mode":"%s",)", normalized_read ? "normalized" : "element");
    }
    if (c.gather >= 0) std::printf(R"("gather":%d,)", c.gather);
    if (c.texels.empty()) {
        std::printf(R"("seed":%u,)", c.seed);
    } else {
        std::printf(R"("texels":")");
        for (const std::uint8_t byte : c.texels) std::printf("%02x", byte);
        std::printf(R"(",)");
    }
    std::printf(R"("coords":[)");
    for (std::size_t i = 0; i < c.coords.size(); ++i) {
        std::printf(R"(%s"%08x %08x")", i ? "," : "", bits(c.coords[i].x), bits(c.coords[i].y));
    }
    std::printf("],");
    print_results(results);
}

void print_refusals() {
    for (const Format& format : all_formats()) {
        const cudaResourceDesc resource = make_array(format, 4, 4);
        for (int choice = 0; choice < 8; ++choice) {
            cudaTextureDesc sampler{};
            sampler.readMode = choice & 4 ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
            sampler.filterMode = choice & 2 ? cudaFilterModeLinear : cudaFilterModePoint;
            sampler.sRGB = choice & 1;
            cudaTextureObject_t texture = 0;
            const cudaError_t status =
                cudaCreateTextureObject(&texture, &resource, &sampler, nullptr);
            if (status == cudaSuccess) {
                cudaDestroyTextureObject(texture);
                continue;
            }
            std::printf("%s\t%s\t%s\tsRGB=%d\t%d %s\n", format.name.c_str(),
                        choice & 4 ? "normalized" : "element", choice & 2 ? "linear" : "point",
                        sampler.sRGB, status, cudaGetErrorName(status));
        }
        cudaFreeArray(resource.res.array.array);
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc == 2 && std::strcmp(argv[1], "--refusals") == 0) {
        print_refusals();
        return 0;
    }
    if (argc < 3) usage();
    int fetches = 64;
    bool extended = false;
    for (int i = 3; i < argc; ++i) {
        if (std::strcmp(argv[i], "--extended") == 0) {
            extended = true;
        } else if (std::strcmp(argv[i], "--fetches") == 0 && i + 1 < argc) {
            fetches = parse_number(argv[++i], 1);
        } else {
            usage();
        }
    }
    CaseMaker maker(parse_number(argv[1], 0), fetches, extended);
    const int cases = parse_number(argv[2], 1);
    for (int number = 0; number < cases; ++number) {
        const Case c = maker.make(number);
        print(c, run(c));
    }
    return std::fflush(stdout) == 0 ? 0 : 1;
}
