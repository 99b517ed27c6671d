// The GL texture gets new storage, and CUDA goes on mapping the old.
// expect: stale-registration error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_texture();
    cudaGraphicsResource_t image = register_image(name);
    if (fixed) cudaGraphicsUnregisterResource(image);
    define_gl_texels(GL_R32F, 2 * width, 2 * height);
    if (fixed) image = register_image(name);
    cudaGraphicsMapResources(1, &image);  // here
    mapped_array(image);
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
