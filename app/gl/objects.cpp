#include "gl/objects.h"

#include <fmt/format.h>
#include <glad/gl.h>

#include "core/error.h"
#include "gl/context.h"

namespace texscope {
namespace {

GLenum transfer_format(const Format& format) {
    if (format.channels() == 1) return format.is_integer() ? GL_RED_INTEGER : GL_RED;
    if (format.channels() == 2) return format.is_integer() ? GL_RG_INTEGER : GL_RG;
    return format.is_integer() ? GL_RGBA_INTEGER : GL_RGBA;
}

GLenum transfer_type(const Format& format) {
    const int bytes = format.layout.channel_bytes;
    const bool is_signed = format.layout.is_signed_integer();
    if (format.is_float()) return bytes == 2 ? GL_HALF_FLOAT : GL_FLOAT;
    if (bytes == 1) return is_signed ? GL_BYTE : GL_UNSIGNED_BYTE;
    if (bytes == 2) return is_signed ? GL_SHORT : GL_UNSIGNED_SHORT;
    return is_signed ? GL_INT : GL_UNSIGNED_INT;
}

GlName compile_shader(GLenum stage, std::string_view source) {
    GlName shader(glCreateShader(stage), [](unsigned name) { glDeleteShader(name); });
    const char* text = source.data();
    const auto length = static_cast<GLint>(source.size());
    glShaderSource(shader.get(), 1, &text, &length);
    glCompileShader(shader.get());
    GLint compiled = 0;
    glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &compiled);
    if (compiled == GL_TRUE) return shader;
    std::array<char, 2048> log{};
    glGetShaderInfoLog(shader.get(), log.size(), nullptr, log.data());
    throw SystemError(fmt::format("this GL cannot compile a display shader: {}", log.data()));
}

}  // namespace

GlTexture::GlTexture(const Shape& shape) : shape_(shape) {
    GLuint name = 0;
    take_gl_failure();
    glGenTextures(1, &name);
    name_ = GlName(name, [](unsigned texture) { glDeleteTextures(1, &texture); });
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(shape.format->gl_internal_format),
                 shape.size.width, shape.size.height, 0, transfer_format(*shape.format),
                 transfer_type(*shape.format), nullptr);
    if (take_gl_failure())
        throw SystemError(fmt::format("GL cannot make a texture of {}", to_string(shape)));
}

void GlTexture::upload(const u8* rows) {
    glBindTexture(GL_TEXTURE_2D, name());
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, shape_.size.width, shape_.size.height,
                    transfer_format(*shape_.format), transfer_type(*shape_.format), rows);
}

GlCanvas::GlCanvas(Size size) : texture_({&format_named("rgba8"), size}) {
    GLuint name = 0;
    glGenFramebuffers(1, &name);
    framebuffer_ =
        GlName(name, [](unsigned framebuffer) { glDeleteFramebuffers(1, &framebuffer); });
    glBindFramebuffer(GL_FRAMEBUFFER, name);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(), 0);
}

void GlCanvas::bind() const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
    glViewport(0, 0, texture_.shape().size.width, texture_.shape().size.height);
}

GlName link_program(std::string_view vertex_source, std::string_view fragment_source) {
    GlName program(glCreateProgram(), [](unsigned name) { glDeleteProgram(name); });
    glAttachShader(program.get(), compile_shader(GL_VERTEX_SHADER, vertex_source).get());
    glAttachShader(program.get(), compile_shader(GL_FRAGMENT_SHADER, fragment_source).get());
    glLinkProgram(program.get());
    GLint linked = 0;
    glGetProgramiv(program.get(), GL_LINK_STATUS, &linked);
    if (linked == GL_TRUE) return program;
    std::array<char, 2048> log{};
    glGetProgramInfoLog(program.get(), log.size(), nullptr, log.data());
    throw SystemError(fmt::format("this GL cannot link a display shader: {}", log.data()));
}

GlName make_vertex_array() {
    GLuint name = 0;
    glGenVertexArrays(1, &name);
    return {name, [](unsigned array) { glDeleteVertexArrays(1, &array); }};
}

Image read_framebuffer(Size size) {
    Image picture({&format_named("rgba8"), size});
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, picture.bytes().data());
    for (int y = 0; y < size.height / 2; ++y) {
        std::swap_ranges(picture.texel({0, y}), picture.texel({0, y + 1}),
                         picture.texel({0, size.height - 1 - y}));
    }
    for (std::size_t i = 3; i < picture.bytes().size(); i += 4) picture.bytes()[i] = 255;
    return picture;
}

}  // namespace texscope
