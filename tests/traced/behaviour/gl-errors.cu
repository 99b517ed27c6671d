// The recorder listens to GL's errors, and must leave them to the program as well.
// needs: gl
#include "../support/headless_gl.h"

void count_error(GLenum, GLenum type, GLuint, GLenum, GLsizei, const GLchar*, const void* count) {
    if (type == GL_DEBUG_TYPE_ERROR) ++*static_cast<int*>(const_cast<void*>(count));
}

__global__ void idle() {}

int main() {
    const HeadlessGl gl;
    int heard = 0;
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(count_error, &heard);
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    glEnable(GL_RGBA8);
    cudaGraphicsMapResources(1, &image);
    idle<<<1, 1>>>();
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    std::printf("heard %d, error %#x\n", heard, glGetError());
    return exit_status();
}
