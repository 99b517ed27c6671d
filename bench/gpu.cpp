// The GPU's rows of docs/performance.md, each beside its baseline: texscope-bench [GROUP...]
#include <glad/gl.h>

// After GLAD, which stands in for GL/gl.h.
#include <cuda_gl_interop.h>

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "device/cuda/calls.h"
#include "gl/objects.h"
#include "platform/files.h"
#include "scene.h"

namespace texscope::bench {
namespace {

constexpr int repeats = 15;
constexpr int steps_in_frame = 50;

/// Within one map, with all that texscope does around each launch.
double step_seconds(Pipeline& pipeline) {
    const Device::Access access(pipeline.device());
    return median_seconds(repeats, [&] { pipeline.step(steps_in_frame); }) / steps_in_frame;
}

void* pointer_of(const Buffer& buffer) { return reinterpret_cast<void*>(buffer.address()); }

void wide_copy(Pipeline& pipeline) {
    for (const char* format : {"rgba8", "rgba32f"}) {
        set_up(pipeline, "cuda", "wide-copy",
               fmt::format(R"({{"size": "8192x8192", "format": "{}", "checks": false}})", format));
        const Shape shape = pipeline.plan().input;
        const std::array buffers{pipeline.device().make_buffer(shape.bytes()),
                                 pipeline.device().make_buffer(shape.bytes())};
        pipeline.texture(input_key).copy_to(buffers[0]->address(), Region::whole(shape.size));
        const double baseline = median_seconds(repeats, [&] {
            for (int i = 0; i < steps_in_frame; ++i)
                TEXSCOPE_CUDA(cudaMemcpyAsync, pointer_of(*buffers[1 - i % 2]),
                              pointer_of(*buffers[i % 2]), shape.bytes(), cudaMemcpyDeviceToDevice);
            TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
        });
        print_row("GPU: wide copy, " + to_string(shape), step_seconds(pipeline), "`cudaMemcpy`",
                  baseline / steps_in_frame);
    }
}

/// As in NVIDIA's samples: the input is mapped and the kernel writes a buffer; the output is then
/// mapped, and the buffer copied into it.
double frame_through_buffer(Pipeline& pipeline) {
    const Shape shape = pipeline.plan().input;
    const std::array textures{GlTexture(shape), GlTexture(shape)};
    const Image texels = random_texels(shape);
    glBindTexture(GL_TEXTURE_2D, textures[0].name());
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, shape.size.width, shape.size.height, GL_RGBA, GL_FLOAT,
                    texels.bytes().data());
    std::array<cudaGraphicsResource_t, 2> resources{};
    for (const int i : {0, 1})
        TEXSCOPE_CUDA(
            cudaGraphicsGLRegisterImage, &resources[i], textures[i].name(), GL_TEXTURE_2D,
            i == 0 ? cudaGraphicsRegisterFlagsReadOnly : cudaGraphicsRegisterFlagsWriteDiscard);
    const std::string cubin =
        compile_with_nvrtc(
            R"(extern "C" __global__ void to_buffer(cudaTextureObject_t in, float4* out, int width) {
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        out[y * width + x] = tex2D<float4>(in, x, y); })",
            "", pipeline.device().info().target)
            .binary;

    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    cuda::check(TEXSCOPE_DRIVER(cuModuleLoadData, &module, cubin.data()), "cuModuleLoadData");
    cuda::check(TEXSCOPE_DRIVER(cuModuleGetFunction, &kernel, module, "to_buffer"),
                "cuModuleGetFunction");
    const std::unique_ptr<Buffer> buffer = pipeline.device().make_buffer(shape.bytes());
    void* out = pointer_of(*buffer);
    int width = shape.size.width;
    cudaTextureObject_t in = 0;
    void* arguments[] = {&in, &out, &width};

    const double seconds = median_seconds(4 * repeats, [&] {
        cudaResourceDesc source{cudaResourceTypeArray};
        const cudaTextureDesc sampler{};
        TEXSCOPE_CUDA(cudaGraphicsMapResources, 1, &resources[0]);
        TEXSCOPE_CUDA(cudaGraphicsSubResourceGetMappedArray, &source.res.array.array, resources[0],
                      0, 0);
        if (in == 0) TEXSCOPE_CUDA(cudaCreateTextureObject, &in, &source, &sampler, nullptr);
        cuda::check(TEXSCOPE_DRIVER(cuLaunchKernel, kernel, width / 16, shape.size.height / 16, 1,
                                    16, 16, 1, 0, nullptr, arguments, nullptr),
                    "cuLaunchKernel");
        TEXSCOPE_CUDA(cudaGraphicsUnmapResources, 1, &resources[0]);
        cudaArray_t target = nullptr;
        TEXSCOPE_CUDA(cudaGraphicsMapResources, 1, &resources[1]);
        TEXSCOPE_CUDA(cudaGraphicsSubResourceGetMappedArray, &target, resources[1], 0, 0);
        TEXSCOPE_CUDA(cudaMemcpy2DToArray, target, 0, 0, out, shape.row_bytes(), shape.row_bytes(),
                      shape.size.height, cudaMemcpyDeviceToDevice);
        TEXSCOPE_CUDA(cudaGraphicsUnmapResources, 1, &resources[1]);
        TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
        glFinish();
    });
    TEXSCOPE_CUDA(cudaDestroyTextureObject, in);
    for (cudaGraphicsResource_t resource : resources)
        TEXSCOPE_CUDA(cudaGraphicsUnregisterResource, resource);
    cuda::check(TEXSCOPE_DRIVER(cuModuleUnload, module), "cuModuleUnload");
    return seconds;
}

/// Until both CUDA and GL have finished it.
void frame(Pipeline& pipeline, int steps) {
    pipeline.step(steps);
    TEXSCOPE_CUDA(cudaStreamSynchronize, nullptr);
    glFinish();
}

void frames(Pipeline& pipeline) {
    set_up(pipeline, "cuda", "copy",
           R"({"size": "3840x2160", "format": "rgba32f", "checks": false})");
    print_row("GPU: a frame of interop, 3840x2160 rgba32f",
              median_seconds(4 * repeats, [&] { frame(pipeline, 1); }),
              "through a buffer and a copy", frame_through_buffer(pipeline));
    for (const bool checks : {false, true}) {
        set_up(pipeline, "cuda", "copy",
               fmt::format(R"({{"size": "512x512", "checks": {}}})", checks));
        const double apart = median_seconds(5, [&] {
            for (int i = 0; i < 100; ++i) frame(pipeline, 1);
        });
        print_row(
            fmt::format("GPU: 100 steps in a frame, 512x512, checks {}", checks ? "on" : "off"),
            median_seconds(repeats, [&] { frame(pipeline, 100); }), "100 frames of one step",
            apart);
    }
}

void checks(Pipeline& pipeline) {
    for (const char* kernel : {"blur", "copy"}) {
        std::array<double, 2> seconds{};
        for (const bool checked : {false, true}) {
            set_up(pipeline, "cuda", kernel,
                   fmt::format(R"({{"size": "4096x4096", "format": "rgba32f", "checks": {}}})",
                               checked));
            seconds[checked ? 1 : 0] = step_seconds(pipeline);
        }
        print_row(fmt::format("GPU: {} with checks, 4096x4096 rgba32f ({} in the kernel)", kernel,
                              time_text(pipeline.kernel_seconds())),
                  seconds[1], "checks off", seconds[0]);
    }
}

void saving(Pipeline& pipeline) {
    const TemporaryFolder folder(cache_folder());
    const std::string path = folder.path() / "blur.cu";
    std::random_device random;
    // A new constant each time, so that no cache has the answer.
    const auto changed_source = [&] {
        std::string text(find_builtin("blur")->source);
        return text.replace(text.find("total = 0"), 9, fmt::format("total = {}e-30f", random()));
    };
    write_file_atomically(path, {changed_source()});
    for (const bool checked : {true, false}) {
        set_up(pipeline, "cuda", path, fmt::format(R"({{"checks": {}}})", checked));
        // In turns, because a compile's time drifts with the processor's clock.
        std::vector<double> ours;
        std::vector<double> alone;
        for (int i = 0; i < repeats; ++i) {
            ours.push_back(seconds_of([&] {
                write_file_atomically(path, {changed_source()}, Durability::quick);
                pipeline.install(compile_kernel(pipeline.compile_request()));
                frame(pipeline, 1);
            }));
            alone.push_back(seconds_of([&] {
                if (compile_with_nvrtc(changed_source(), "blur", pipeline.device().info().target)
                        .binary.empty())
                    throw Error("NVRTC refuses blur");
            }));
        }
        print_row(fmt::format("GPU: from a saved kernel to its picture, checks {}",
                              checked ? "on" : "off"),
                  median(ours), "NVRTC alone", median(alone));
    }
}

}  // namespace
}  // namespace texscope::bench

int main(int argc, char** argv) {
    using namespace texscope;
    const std::pair<std::string_view, void (*)(Pipeline&)> groups[] = {{"copy", bench::wide_copy},
                                                                       {"frames", bench::frames},
                                                                       {"checks", bench::checks},
                                                                       {"saving", bench::saving}};
    try {
        Log log;
        const std::unique_ptr<GlContext> context =
            make_offscreen_context(OffscreenChoice::nvidia_only);
        for (const auto& [name, run] : groups) {
            if (argc > 1 && std::count(argv + 1, argv + argc, name) == 0) continue;
            Pipeline pipeline(log, current_gl_facts());
            run(pipeline);
        }
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
