// A registered texture is given new storage, which GL refuses, and CUDA goes on mapping the old.
// expect: stale-registration error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_texture();
    cudaGraphicsResource_t image = register_image(name);
    if (fixed) cudaGraphicsUnregisterResource(image);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32F, 16, 8, 0, GL_RED, GL_FLOAT, nullptr);  // here
    if (fixed) image = register_image(name);
    cudaGraphicsMapResources(1, &image);  // on Mesa
    mapped_array(image);
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
