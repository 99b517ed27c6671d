#include "cpu_shader.h"

#include <glad/gl.h>

namespace texscope {
namespace {

constexpr std::string_view whole_target = R"(#version 330 core
void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); })";

// Values are uniforms, as they are parameters of the kernels.
constexpr std::string_view warp = R"(#version 330 core
uniform sampler2D source;
uniform vec2 size, scroll = vec2(0);
uniform float time, angle = 20, spin = 9, zoom = 0.6;
out vec4 color;
void main() {
    float turn = radians(angle + spin * time);
    vec2 d = (gl_FragCoord.xy - size / 2) / zoom;
    vec2 from = vec2(d.x * cos(turn) + d.y * sin(turn), d.y * cos(turn) - d.x * sin(turn));
    color = texture(source, (from + size * (0.5 + scroll * time)) / size);
})";

constexpr std::string_view blur = R"(#version 330 core
uniform sampler2D source;
uniform vec2 size;
uniform int radius = 2;
uniform float sigma = 1.5;
out vec4 color;
void main() {
    vec4 sum = vec4(0);
    float total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            float weight = exp(-(dx * dx + dy * dy) / (2 * sigma * sigma));
            sum += texture(source, (gl_FragCoord.xy + vec2(dx, dy)) / size) * weight;
            total += weight;
        }
    }
    color = sum / total;
})";

GLint gl_address(Address mode) {
    constexpr GLint modes[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT, GL_CLAMP_TO_BORDER};
    return modes[static_cast<int>(mode)];
}

GlName make_framebuffer() {
    GLuint name = 0;
    glGenFramebuffers(1, &name);
    return {name, [](unsigned old) { glDeleteFramebuffers(1, &old); }};
}

}  // namespace

ShaderFilter::ShaderFilter(std::string_view kernel, const Image& input, const Sampler& sampler)
    : input_(input.shape()),
      output_(input.shape()),
      program_(link_program(whole_target, kernel == "warp" ? warp : blur)),
      vertices_(make_vertex_array()),
      framebuffer_(make_framebuffer()) {
    input_.upload(input.bytes().data());
    glBindTexture(GL_TEXTURE_2D, input_.name());
    const GLint filter = sampler.filter == Filter::linear ? GL_LINEAR : GL_NEAREST;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, gl_address(sampler.address_x));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, gl_address(sampler.address_y));
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, output_.name(), 0);

    const Size size = input.shape().size;
    glViewport(0, 0, size.width, size.height);
    glBindVertexArray(vertices_.get());
    glUseProgram(program_.get());
    glUniform2f(glGetUniformLocation(program_.get(), "size"), static_cast<float>(size.width),
                static_cast<float>(size.height));
}

void ShaderFilter::draw(float time) const {
    glUniform1f(glGetUniformLocation(program_.get(), "time"), time);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glFinish();
}

std::vector<float> ShaderFilter::read() const {
    const Size size = output_.shape().size;
    std::vector<float> texels(4 * size.area());
    glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_FLOAT, texels.data());
    return texels;
}

}  // namespace texscope
