// A registered buffer gets new storage, and CUDA goes on mapping the old.
// expect: stale-registration error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_buffer();
    cudaGraphicsResource_t buffer = register_buffer(name);
    if (fixed) cudaGraphicsUnregisterResource(buffer);
    glBufferData(GL_ARRAY_BUFFER, 1024, nullptr, GL_DYNAMIC_DRAW);
    if (fixed) buffer = register_buffer(name);
    cudaGraphicsMapResources(1, &buffer);  // here
    cudaGraphicsUnmapResources(1, &buffer);
    cudaGraphicsUnregisterResource(buffer);
    return fixed ? exit_status() : 0;
}
