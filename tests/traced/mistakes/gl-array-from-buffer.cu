// A buffer maps as a pointer, never as an array.
// expect: mapped-as-wrong-kind error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t buffer = register_buffer(make_gl_buffer());
    cudaGraphicsMapResources(1, &buffer);
    if (fixed) {
        mapped_floats(buffer);
    } else {
        cudaArray_t array = nullptr;
        cudaGraphicsSubResourceGetMappedArray(&array, buffer, 0, 0);  // here
    }
    cudaGraphicsUnmapResources(1, &buffer);
    cudaGraphicsUnregisterResource(buffer);
    return fixed ? exit_status() : 0;
}
