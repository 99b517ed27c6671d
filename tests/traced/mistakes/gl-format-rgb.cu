// An RGB texture registers, but its array has four channels.
// expect: interop-format warning
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_texture(fixed ? GL_RGBA8 : GL_RGB8);
    cudaGraphicsResource_t image = nullptr;
    cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, load_store);  // here
    cudaGraphicsMapResources(1, &image);
    mapped_array(image);
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
