#include "ui/viewer/pane_renderer.h"

#include <fmt/format.h>
#include <glad/gl.h>

#include "core/sampler/texture_unit.h"
#include "platform/embedded.h"

namespace texscope::ui {
namespace {

std::string_view sampler_type(const Format& format) {
    if (!format.is_integer()) return "sampler2D";
    return format.layout.numeric == Numeric::sint ? "isampler2D" : "usampler2D";
}

std::array<bool, 4> shown_channels(const PaneScene& scene) {
    std::array<bool, 4> channels = scene.shading.channels_for(*scene.subject.shape.format);
    for (int c = scene.compared_channels; c < 4 && scene.other; ++c) channels[c] = false;
    return channels;
}

struct Uniforms {
    unsigned program;

    int at(const std::string& name) const { return glGetUniformLocation(program, name.c_str()); }

    void colors(const char* name, std::span<const ImU32> packed) const {
        std::vector<float> channels;
        for (const ImU32 one : packed) {
            const ImVec4 color = ImGui::ColorConvertU32ToFloat4(one);
            channels.insert(channels.end(), {color.x, color.y, color.z});
        }
        glUniform3fv(at(name), static_cast<int>(packed.size()), channels.data());
    }

    void window(int unit, const char* sampler, const std::string& name,
                const GlWindow& held) const {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, held.name);
        glUniform1i(at(sampler), unit);
        glUniform2i(at(name + ".origin"), held.region.origin.x, held.region.origin.y);
        glUniform2i(at(name + ".size"), held.region.size.width, held.region.size.height);
        glUniform1f(at(name + ".per_texel"), 1.0F / static_cast<float>(held.region.stride));
    }
};

void set_camera(const Uniforms& uniforms, const PaneScene& scene) {
    const Camera& camera = scene.camera;
    const double down = camera.flip_y ? -1 : 1;
    const double left_edge = camera.x - scene.pixels.width / 2.0 / camera.zoom;
    const double top_edge = camera.y - down * scene.pixels.height / 2.0 / camera.zoom;
    glUniform2i(uniforms.at("corner_texel"), static_cast<int>(std::floor(left_edge)),
                static_cast<int>(std::floor(top_edge)));
    glUniform2f(uniforms.at("corner_fraction"),
                static_cast<float>(left_edge - std::floor(left_edge)),
                static_cast<float>(top_edge - std::floor(top_edge)));
    glUniform2f(uniforms.at("texels_per_pixel"), static_cast<float>(1 / camera.zoom),
                static_cast<float>(down / camera.zoom));
    glUniform2i(uniforms.at("texture_size"), scene.subject.shape.size.width,
                scene.subject.shape.size.height);
    if (!scene.surround) return;
    const Sampler& sampler = *scene.surround;
    const TexelLayout layout = scene.subject.shape.format->layout;
    std::array<float, 4> border{};
    for (int c = 0; c < 4; ++c)
        border[c] =
            static_cast<float>(channel_value(layout, border_texel(layout, sampler).word[c]));
    glUniform4fv(uniforms.at("border"), 1, border.data());
    glUniform2i(uniforms.at("address_modes"),
                static_cast<int>(effective_address(sampler.address_x, sampler.normalized)),
                static_cast<int>(effective_address(sampler.address_y, sampler.normalized)));
}

void set_shading(const Uniforms& uniforms, const PaneScene& scene) {
    const Format& format = *scene.subject.shape.format;
    const std::array<bool, 4> shown = shown_channels(scene);
    std::array<float, 4> mask{};
    std::copy(shown.begin(), shown.end(), mask.begin());
    const Range range = scene.other ? Range{0, std::max(scene.largest_difference, 1e-37)}
                                    : scene.shading.range_for(format);
    glUniform4fv(uniforms.at("channel_mask"), 1, mask.data());
    glUniform2f(uniforms.at("range"), static_cast<float>(range[0]),
                static_cast<float>(1 / (range[1] - range[0])));
    glUniform1f(uniforms.at("alpha_scale"), static_cast<float>(1 / format.white()));
    glUniform2f(uniforms.at("flagged"), scene.shading.non_finite ? 1 : 0,
                scene.shading.negative ? 1 : 0);
    uniforms.colors("stops", stops_of(scene.other ? ColorMap::heat : scene.shading.color_map));
    uniforms.colors("backdrop", {&color::backdrop, 1});
    uniforms.colors("flag_colors", color::flags);
    uniforms.colors("mark_colors", color::marks);
    uniforms.colors("change_color", {&color::changed, 1});
}

}  // namespace

unsigned PaneRenderer::program_for(const PaneScene& scene) {
    const Format& format = *scene.subject.shape.format;
    const Format& other = scene.other ? *scene.other->shape.format : format;
    const std::array<bool, 4> channels = shown_channels(scene);
    const bool one_channel = std::count(channels.begin(), channels.end(), true) == 1;
    const std::pair<std::string_view, bool> switches[] = {
        {"SRGB", format.layout.numeric == Numeric::srgb},
        {"OTHER_SRGB", other.layout.numeric == Numeric::srgb},
        {"DIFFERENCE", scene.other.has_value()},
        {"ONE_CHANNEL", one_channel},
        {"ALPHA", channels[3] && !one_channel},
        {"ENCODE", scene.shading.srgb},
        {"FLAGS",
         format.is_float() || (scene.shading.negative && format.layout.is_signed_integer())},
        {"MARKS", scene.subject.marks.name != 0 && !scene.marks_are_changes},
        {"CHANGES", scene.subject.marks.name != 0 && scene.marks_are_changes && !scene.other},
        {"SURROUND", scene.surround.has_value()},
        {"ENLARGE", scene.enlarges_non_finite && !scene.other && scene.camera.zoom < 3},
        {"SMOOTH", scene.camera.zoom < 1}};
    std::string header = fmt::format(
        "#version 330 core\n#define SAMPLER {}\n#define OTHER_SAMPLER {}\n#define EXACT {:d}\n",
        sampler_type(format), sampler_type(other),
        format.is_integer() && sampler_type(format) == sampler_type(other));
    for (const auto& [name, on] : switches) header += fmt::format("#define {} {}\n", name, on);
    GlName& program = programs_[header];
    if (program.get() == 0) {
        program =
            link_program(embedded_contents(embedded_shaders(), "pane.vert"),
                         header + std::string(embedded_contents(embedded_shaders(), "pane.frag")));
    }
    return program.get();
}

bool PaneRenderer::draw(const PaneScene& scene, PaneCanvas& into) {
    // Marks change without a new revision only when the camera moves, and that is in the scene.
    if (into.scene == scene) return false;
    if (!into.scene || into.scene->pixels != scene.pixels) into.canvas = GlCanvas(scene.pixels);
    into.scene = scene;
    into.canvas.bind();
    const Uniforms uniforms{program_for(scene)};
    glUseProgram(uniforms.program);
    uniforms.window(2, "marks", "mark_window", scene.subject.marks);
    uniforms.window(1, "other_texels", "other_window", scene.other.value_or(scene.subject).texels);
    uniforms.window(0, "texels", "texel_window", scene.subject.texels);
    set_camera(uniforms, scene);
    set_shading(uniforms, scene);
    glBindVertexArray(vertex_array_.get());
    glDrawArrays(GL_TRIANGLES, 0, 3);
    // ImGui binds again what it found bound, which fails once this renderer is gone.
    glUseProgram(0);
    glBindVertexArray(0);
    // A texture that stays bound in this context would outlive its deletion by the engine.
    for (int unit = 2; unit >= 0; --unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, 0);
    }
    return true;
}

std::array<ImU32, 5> stops_of(ColorMap map) {
    switch (map) {
        case ColorMap::heat:
            return {rgb(0x05030f), rgb(0x52166f), rgb(0xc23a5a), rgb(0xf9932a), rgb(0xfffbb8)};
        case ColorMap::ocean:
            return {rgb(0x081130), rgb(0x1b4a94), rgb(0x1597a8), rgb(0x7ddb96), rgb(0xf6fbd0)};
        case ColorMap::diverging:
            return {rgb(0xbdf0ff), rgb(0x2a7de0), rgb(0x0c1020), rgb(0xe8603c), rgb(0xffedb0)};
        default: return {rgb(0x000000), rgb(0x404040), rgb(0x808080), rgb(0xbfbfbf), rgb(0xffffff)};
    }
}

}  // namespace texscope::ui
