#include <fmt/format.h>
#include <glad/gl.h>

#include <utility>

#include "gl/context.h"

namespace texscope {
namespace {

thread_local Log* thread_log = nullptr;
thread_local bool thread_failed = false;

std::string_view explain(GLenum error) {
    switch (error) {
        case GL_OUT_OF_MEMORY: return "GL_OUT_OF_MEMORY; choose a smaller size or format";
        case GL_INVALID_VALUE: return "GL_INVALID_VALUE; the size may be beyond this GL's limit";
        case GL_INVALID_ENUM: return "GL_INVALID_ENUM; this GL may lack the format: try another";
        case GL_INVALID_FRAMEBUFFER_OPERATION:
            return "GL_INVALID_FRAMEBUFFER_OPERATION; try a smaller window";
        case GL_INVALID_OPERATION:
            return "GL_INVALID_OPERATION; please report this with the lines above it";
        default: return "an unknown error; the context may be lost: restart texscope";
    }
}

void before_call(const char* /*name*/, GLADapiproc /*call*/, int /*arguments*/, ...) {}

void after_call(void* /*result*/, const char* name, GLADapiproc /*call*/, int /*arguments*/, ...) {
    const GLenum error = glad_glGetError();
    if (error == GL_NO_ERROR) return;
    thread_failed = true;
    if (thread_log != nullptr)
        thread_log->error("GL",
                          fmt::format("{} failed with {:#06x}, {}", name, error, explain(error)));
}

void GLAD_API_PTR on_debug_message(GLenum /*source*/, GLenum type, GLuint /*id*/, GLenum severity,
                                   GLsizei /*length*/, const GLchar* message,
                                   const void* /*user*/) {
    // Drivers chat about buffer placement and shader recompiles on every frame.
    if (thread_log == nullptr || severity == GL_DEBUG_SEVERITY_NOTIFICATION ||
        type == GL_DEBUG_TYPE_PERFORMANCE || type == GL_DEBUG_TYPE_OTHER)
        return;
    thread_log->add(
        {type == GL_DEBUG_TYPE_ERROR ? Severity::error : Severity::warning, "GL debug", message});
}

std::string gl_string(GLenum name) {
    const GLubyte* text = glGetString(name);
    return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

}  // namespace

GlFacts current_gl_facts() {
    GlFacts facts{gl_string(GL_VENDOR), gl_string(GL_RENDERER)};
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &facts.max_texture_side);
    return facts;
}

GlReporting::GlReporting(Log& log) {
    static std::once_flag hooked;
    std::call_once(hooked, [] {
        gladSetGLPreCallback(before_call);
        gladSetGLPostCallback(after_call);
    });
    thread_log = &log;
    if (GLAD_GL_KHR_debug == 0) return;
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(on_debug_message, nullptr);
}

GlReporting::~GlReporting() { thread_log = nullptr; }

bool take_gl_failure() { return std::exchange(thread_failed, false); }

}  // namespace texscope
