#include <fmt/format.h>

#include <cstring>
#include <set>

#include "compile/builtins.h"
#include "fuzz/targets/targets.h"
#include "pipeline/workspace/settings.h"
#include "platform/files.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t largest_seed = 16384;

/// In the order of their names, so that seeded tests repeat.
std::vector<std::string> files_below(const fs::path& folder, std::string_view ending) {
    std::set<fs::path> paths;
    std::error_code none;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(TEXSCOPE_SOURCE_DIR / folder, none)) {
        if (entry.is_regular_file() && entry.path().string().ends_with(ending) &&
            entry.file_size() <= largest_seed)
            paths.insert(entry.path());
    }
    std::vector<std::string> contents;
    for (const fs::path& path : paths) contents.push_back(read_file(path, largest_seed));
    return contents;
}

std::vector<std::string> source_seeds() {
    std::vector<std::string> seeds{R"(namespace a { namespace b {
struct __align__(16) P { float2 at[2]; cudaTextureObject_t t; enum Kind : int { x, y = 3 } kind; };
typedef unsigned char u8; using V = float4; constexpr int N = 2 * (3 + 1) << 1;
__constant__ float taps[N][2] = {1}; __device__ int counter;
template <class T, int R = N> __global__ void __launch_bounds__(256) k(P p, const T* __restrict__ in,
    cudaSurfaceObject_t out, size_t pitch, V gain /* 0..4 = 1 */) {
  __shared__ T tile[R]; extern __shared__ u8 rest[]; __syncthreads();
  surf2Dwrite(tex2D<T>(p.t, taps[0][0], (int)gain.x), out, threadIdx.x * sizeof(T), counter++);
  printf("%d\n", R); assert(in);
}
}}
int main() { dim3 block(8, 8); a::b::k<float, 4><<<1, block, 64>>>({}, 0, 0, 0, {}); })"};
    for (const Builtin& builtin : all_builtins()) {
        std::string& seed = seeds.emplace_back();
        // As the preprocessor leaves it.
        for (const std::string_view line : split(builtin.source, '\n'))
            seed.append(line.substr(0, line.starts_with('#') ? 0 : line.find("//"))).append("\n");
    }
    return seeds;
}

std::vector<std::string> array_seeds() {
    std::vector<std::string> seeds;
    for (const std::string_view type : {"|u1", ">i2", "<f2", "<f4", "<i8", ">f8", "|b1", "<f16"}) {
        for (const std::string_view layout :
             {"False, 'shape': (2, 3, 4)", "True, 'shape': (3, 2, 5)", "False, 'shape': (7,)",
              "False, 'shape': (5, 1, 2, 3)"})
            seeds.push_back(
                std::string("\x93NUMPY\1\0\x46\0", 10) +
                fmt::format("{:69}\n",
                            fmt::format("{{'descr': '{}', 'fortran_order': {}}}", type, layout)) +
                std::string(480, '\x3c'));
    }
    return seeds;
}

std::vector<std::string> workspace_seeds() {
    std::vector<std::string> seeds = files_below("tests/fixtures", ".texscope");
    for (std::string& example : files_below("assets/examples", ".texscope"))
        seeds.push_back(std::move(example));
    seeds.emplace_back(
        R"({"texscope_workspace": 1, "input": "a.raw", "raw": {"size": [3, 2], "format": "rg16f", "pitch": 16, "offset": 4},
"defines": ["A=1"], "include_folders": ["x"], "edited_text": "", "output_size": "4x4", "output_format": "GL_R8", "address": ["wrap", "border"],
"border": "1,nan", "block": "8x4", "grid": 3, "shared": 64, "set": {"a": [1, 2], "b": "@t"}, "bind": {"c": "scratch"}, "allow": ["write-conflict"],
"read_mode": "normalized", "timeout": 0.5, "thread_bytes": 16, "view": {"zoom": 2}})");
    for (const Builtin& builtin : all_builtins())
        seeds.push_back(R"({"texscope_workspace": 1, )" +
                        settings_json(with_kernel({}, builtin.name)).substr(1));
    return seeds;
}

std::string dump_seed(const std::array<u32, 5>& layout, std::size_t bytes) {
    return std::string(reinterpret_cast<const char*>(layout.data()), sizeof layout) +
           std::string(bytes, 'x');
}

/// `words` are put at their byte offsets.
std::string texture_seed(std::string start,
                         std::initializer_list<std::pair<std::size_t, u32>> words) {
    start.resize(1400);
    for (const auto& [at, word] : words) std::memcpy(&start[at], &word, sizeof word);
    return start;
}

std::vector<std::string> texture_seeds() {
    constexpr u32 dx10 = 0x30315844, dxt5 = 0x35545844;
    return {
        texture_seed("DDS ", {{12, 4}, {16, 4}, {28, 3}, {80, 4}, {84, dxt5}, {112, 0xfe00}}),
        texture_seed("DDS ",
                     {{12, 3}, {16, 5}, {80, 0x40}, {88, 24}, {92, 0xff0000}, {96, 0xff00}}),
        texture_seed(
            "DDS ", {{12, 4}, {16, 2}, {24, 4}, {28, 2}, {80, 4}, {84, dx10}, {128, 10}, {132, 4}}),
        texture_seed("\xabKTX 20", {{12, 141},
                                    {20, 6},
                                    {24, 5},
                                    {32, 2},
                                    {36, 1},
                                    {40, 2},
                                    {80, 200},
                                    {88, 128},
                                    {104, 400},
                                    {112, 32}})};
}

}  // namespace

std::vector<std::string> fuzz_seeds(FuzzTarget target) {
    switch (target) {
        case FuzzTarget::signature: return source_seeds();
        case FuzzTarget::npy: return array_seeds();
        case FuzzTarget::raw:
            return {dump_seed({0, 3, 2, 0, 0}, 6), dump_seed({5, 2, 3, 41, 8}, 200)};
        case FuzzTarget::ptx: {
            std::vector<std::string> seeds = files_below("tests/fixtures/ptx", ".ptx");
            for (std::string& recorded :
                 files_below("tests/fixtures/captures/unpainted-edge", ".ptx"))
                seeds.push_back(std::move(recorded));
            return seeds;
        }
        case FuzzTarget::texture: return texture_seeds();
        case FuzzTarget::workspace: return workspace_seeds();
        case FuzzTarget::capture: return files_below("tests/fixtures/captures", "events.jsonl");
    }
    return {};
}

std::vector<std::string> fuzz_regressions(FuzzTarget target) {
    return files_below(fs::path("tests/fuzz/inputs") / name_of(target), "");
}

}  // namespace texscope
