// The CPU device beside software GL, beside itself without checks, and beside the host compiler.
#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "cpu_shader.h"
#include "device/devices.h"
#include "pipeline/pipeline.h"
#include "platform/files.h"
#include "platform/process.h"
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

void measure_save(const std::string& kernel, const std::filesystem::path& folder) {
    Scene scene(kernel, "rgba8", 512, true);
    const std::string text = kernel_text(scene.settings.kernel);
    const std::filesystem::path file = folder / (kernel + ".cu");
    const std::filesystem::path empty = folder / "empty.cpp";
    write_file_atomically(empty, {"#include <cmath>\n"});
    scene.settings.kernel.source = file;
    scene.pipeline.configure(scene.settings);

    std::size_t saves = 0;
    const Work save = [&] {
        // The lines move, so the cache cannot answer.
        write_file_atomically(file, {std::string(++saves, '\n'), text});
        scene.pipeline.install(compile_kernel(scene.pipeline.compile_request()));
        scene.step();
    };
    const Work compile_empty = [&] {
        const ProgramResult result = run_program(
            {host_compiler(), "-std=c++17", "-O2", "-c", empty, "-o", folder / "empty.o"},
            std::chrono::seconds(60));
        if (!result.succeeded) throw SystemError(result.errors);
    };
    const std::vector<double> times = medians(7, {save, compile_empty});
    print_row(fmt::format("CPU: save {}.cu to the new picture, checks on", kernel), times[0],
              "the host compiler on `<cmath>` alone", times[1]);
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
}

}  // namespace
}  // namespace texscope::bench

int main(int argc, char** argv) {
    texscope::serve_if_cpu_worker(argc, argv);
    try {
        texscope::bench::measure();
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
