// The CPU device beside software GL, beside itself without checks, and beside the compiler of PTX.
#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "compile/builtins.h"
#include "cpu_shader.h"
#include "device/devices.h"
#include "pipeline/pipeline.h"
#include "platform/files.h"
#include "scene.h"

namespace texscope::bench {
namespace {

using Work = std::function<void()>;

/// In seconds. The works take turns, so that a busy machine slows them alike.
std::vector<double> medians(int repeats, const std::vector<Work>& works) {
    std::vector<std::vector<double>> times(works.size());
    for (int round = -1; round < repeats; ++round) {
        for (std::size_t i = 0; i < works.size(); ++i) {
            const double seconds = seconds_of(works[i]);
            if (round >= 0) times[i].push_back(seconds);
        }
    }
    std::vector<double> result(times.size());
    std::transform(times.begin(), times.end(), result.begin(), median);
    return result;
}

/// Floats are from 0 to 1, so that the two pictures can be compared.
Image noise(const Shape& shape) {
    Image image(shape);
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit;
    const std::span<u8> bytes = image.bytes();
    for (std::size_t at = 0; at < bytes.size(); at += 4) {
        const u32 word =
            shape.format->is_float() ? bits_as<u32>(unit(random)) : static_cast<u32>(random());
        std::memcpy(&bytes[at], &word, 4);
    }
    return image;
}

/// A built-in kernel on noise, with its own sampler and default values.
struct Scene {
    Scene(const std::string& kernel, std::string_view format, int side, bool checks) {
        settings = with_kernel(settings, kernel);
        apply_settings_json(settings,
                            fmt::format(R"({{"device": "cpu", "input": "zero", "format": "{0}",
                                            "size": "{1}x{1}"}})",
                                        format, side));
        settings.checks = checks;
        pipeline.configure(settings);
        pipeline.compile_if_wanted();
        pipeline.texture(input_key).upload(noise(pipeline.plan().input));
    }

    void step() {
        if (!pipeline.can_step() || !pipeline.step(1)) throw SystemError("the kernel did not run");
    }

    Log log;
    Settings settings;
    Pipeline pipeline{log, std::nullopt};
};

/// Between the first channels, where white is 1.
double mean_difference(const Image& ours, const std::vector<float>& theirs) {
    const TexelLayout layout = ours.shape().format->layout;
    const std::size_t texels = theirs.size() / 4;
    double sum = 0;
    for (std::size_t i = 0; i < texels; ++i) {
        const Words stored = load_texel(layout, &ours.bytes()[i * layout.bytes()]);
        sum += std::abs(channel_value(layout, stored.word[0]) - theirs[4 * i]);
    }
    return sum / static_cast<double>(texels);
}

void measure_filter(const std::string& kernel, std::string_view format, int side) {
    Scene plain(kernel, format, side, false);
    Scene checked(kernel, format, side, true);
    ShaderFilter shader(kernel, noise(plain.pipeline.plan().input), plain.pipeline.plan().sampler);

    plain.step();
    shader.draw(0);
    // Unrelated noise differs by 0.06 after a blur, and by more without.
    if (mean_difference(plain.pipeline.texture(output_key).download(), shader.read()) > 0.005)
        throw SystemError("the shader and the kernel give different pictures");

    int frame = 0;
    const std::vector<double> times =
        medians(21, {[&] { plain.step(); }, [&] { shader.draw(static_cast<float>(++frame) / 60); },
                     [&] { checked.step(); }});
    const std::string name = fmt::format("CPU: {0}, {1}x{1} {2}", kernel, side, format);
    print_row(name + ", unchecked", times[0], "fragment shader on llvmpipe", times[1]);
    print_row(name + ", checks on", times[2], "checks off", times[0]);
}

/// A file of the benchmark's own in a Scene.
void load_source(Scene& scene, const std::filesystem::path& file, std::string_view text) {
    write_file_atomically(file, {text});
    scene.settings.pass().kernel.source = file;
    scene.pipeline.configure(scene.settings);
    scene.pipeline.install(compile_kernel(scene.pipeline.compile_request()));
}

void measure_save(const std::string& kernel, const std::filesystem::path& folder) {
    Scene scene(kernel, "rgba8", 512, true);
    const std::string text = kernel_text(scene.settings.pass().kernel);
    const std::string_view bounds = "x >= width";
    int saves = 0;
    std::vector<double> compiler_times;
    const Work save = [&] {
        // Each save changes the code, so that no cache can answer.
        write_file_atomically(
            folder / "saved.cu",
            {std::string(text).replace(text.find(bounds), bounds.size(),
                                       fmt::format("x == {} || {}", 10000 + ++saves, bounds))});
        auto stage_start = std::chrono::steady_clock::now();
        bool is_compiling = false;
        const auto on_stage = [&](const std::string& stage) {
            const auto now = std::chrono::steady_clock::now();
            if (is_compiling)
                compiler_times.push_back(std::chrono::duration<double>(now - stage_start).count());
            is_compiling = stage.starts_with("running ");
            stage_start = now;
        };
        scene.pipeline.install(compile_kernel(scene.pipeline.compile_request(), {{}, on_stage}));
        scene.step();
    };
    load_source(scene, folder / "saved.cu", text);
    const double seconds = medians(7, {save})[0];
    print_row(fmt::format("CPU: save {}.cu to the new picture, checks on", kernel), seconds,
              "of that, the compiler of PTX", median(compiler_times));
}

/// The built-in blur at its default radius, with each block's texels in shared memory first.
constexpr std::string_view tiled_blur = R"(#include "texscope.cuh"
__global__ void tiled(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height,
                      int radius,   // 0..8 = 2
                      float sigma)  // 0.3..8 = 1.5
{
    __shared__ float4 tile[32][32];
    const int left = blockIdx.x * 16, top = blockIdx.y * 16, side = 16 + 2 * radius;
    for (int i = threadIdx.y * 16 + threadIdx.x; i < side * side; i += 256)
        tile[i / side][i % side] = to_color(tex2D<Fetched>(in, coordinate(left - radius + i % side + 0.5f, width),
                                                           coordinate(top - radius + i / side + 0.5f, height)));
    __syncthreads();
    const int x = left + threadIdx.x, y = top + threadIdx.y;
    if (x >= width || y >= height) return;
    float4 sum = make_float4(0, 0, 0, 0);
    float total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            const float weight = expf(-(dx * dx + dy * dy) / (2 * sigma * sigma));
            sum = add_weighted(tile[threadIdx.y + radius + dy][threadIdx.x + radius + dx], weight, sum);
            total += weight;
        }
    }
    surf2Dwrite(to_texel(make_float4(sum.x / total, sum.y / total, sum.z / total, sum.w / total)), out, x * sizeof(Texel), y);
})";

void measure_tiled_blur(const std::filesystem::path& folder) {
    Scene plain("blur", "rgba32f", 1024, false);
    Scene tiled("blur", "rgba32f", 1024, false);
    Scene checked("blur", "rgba32f", 1024, true);
    load_source(tiled, folder / "tiled.cu", tiled_blur);
    load_source(checked, folder / "tiled.cu", tiled_blur);
    const std::vector<double> times =
        medians(7, {[&] { plain.step(); }, [&] { tiled.step(); }, [&] { checked.step(); }});
    if (!(plain.pipeline.texture(output_key).download() ==
          tiled.pipeline.texture(output_key).download()))
        throw SystemError("the two blurs give different pictures");
    print_row("CPU: blur through shared memory, 1024x1024 rgba32f, unchecked", times[1],
              "the plain blur", times[0]);
    print_row("CPU: the same, checks on", times[2], "checks off", times[1]);
}

void measure_long_kernel(int fetches, const std::filesystem::path& folder) {
    std::string text =
        "__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out) {\n"
        "int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y; float sum = "
        "0;\n";
    for (int i = 0; i < fetches; ++i)
        text += fmt::format("sum += {}.f * tex2D<float>(in, x + {}.5f, y + {}.5f);\n", i + 1,
                            i % 25, i / 25);
    text += "surf2Dwrite(sum, out, x * 4, y); }";
    Scene scene("blur", "r32f", 256, true);
    const double compile = seconds_of([&] { load_source(scene, folder / "long.cu", text); });
    fmt::print("| {} | {} | {} |\n", fetches, time_text(compile),
               time_text(medians(5, {[&] { scene.step(); }})[0]));
}

void measure() {
    const TemporaryFolder folder(std::filesystem::temp_directory_path());
    setenv("XDG_CACHE_HOME", folder.path().c_str(), 1);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    const std::unique_ptr<GlContext> context = make_offscreen_context(OffscreenChoice::any);
    const std::string renderer = current_gl_facts().renderer;
    fmt::print("{}; {}\n\n", cpu_device_info().name, renderer);
    if (!renderer.starts_with("llvmpipe")) throw SystemError("the baseline needs Mesa's llvmpipe");

    fmt::print("| Work | Time | Baseline | Its time | Ratio |\n|---|---|---|---|---|\n");
    for (const char* kernel : {"warp", "blur"}) {
        for (const char* format : {"rgba8", "rgba32f"}) measure_filter(kernel, format, 1024);
    }
    measure_filter("warp", "rgba8", 512);  // the opening scene
    for (const char* kernel : {"warp", "blur"}) measure_save(kernel, folder.path());
    measure_tiled_blur(folder.path());
    fmt::print("\n| Fetches | Compile, with checks | A step of 256x256 |\n|---|---|---|\n");
    for (const int fetches : {125, 250, 500, 1000, 2000})
        measure_long_kernel(fetches, folder.path());
}

}  // namespace
}  // namespace texscope::bench

int main() {
    try {
        texscope::bench::measure();
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
