// The texture is unregistered while it is still mapped.
// expect: map-state error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    cudaGraphicsMapResources(1, &image);
    if (fixed) cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);  // here
    return fixed ? exit_status() : 0;
}
