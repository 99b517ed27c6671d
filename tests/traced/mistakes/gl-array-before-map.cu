// A registered texture has an array only while it is mapped.
// expect: map-state error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    if (fixed) cudaGraphicsMapResources(1, &image);
    cudaArray_t array = nullptr;
    cudaGraphicsSubResourceGetMappedArray(&array, image, 0, 0);  // here
    if (fixed) cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
