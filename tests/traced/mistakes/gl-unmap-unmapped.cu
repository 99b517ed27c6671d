// The texture is unmapped without having been mapped.
// expect: map-state error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    if (fixed) cudaGraphicsMapResources(1, &image);
    cudaGraphicsUnmapResources(1, &image);  // here
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
