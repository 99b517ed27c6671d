// CUDA says "not mapped", but a texture would have no pointer even if it were.
// expect: mapped-as-wrong-kind error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    if (fixed) {
        cudaGraphicsMapResources(1, &image);
        mapped_array(image);
        cudaGraphicsUnmapResources(1, &image);
    } else {
        void* pointer = nullptr;
        size_t bytes = 0;
        cudaGraphicsResourceGetMappedPointer(&pointer, &bytes, image);  // here
    }
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
