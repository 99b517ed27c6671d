// A texture maps as an array, never as a pointer.
// expect: mapped-as-wrong-kind error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    cudaGraphicsMapResources(1, &image);
    if (fixed) {
        mapped_array(image);
    } else {
        void* pointer = nullptr;
        size_t bytes = 0;
        cudaGraphicsResourceGetMappedPointer(&pointer, &bytes, image);  // here
    }
    cudaGraphicsUnmapResources(1, &image);
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
