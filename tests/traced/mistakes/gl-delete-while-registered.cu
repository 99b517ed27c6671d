// The GL texture is deleted, and its registration is mapped afterwards.
// expect: stale-registration error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_texture();
    cudaGraphicsResource_t image = register_image(name);
    if (!fixed) glDeleteTextures(1, &name);
    cudaGraphicsMapResources(1, &image);  // here
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    if (fixed) glDeleteTextures(1, &name);
    return fixed ? exit_status() : 0;
}
