// The map is made on a thread that has no current GL context.
// expect: interop-no-context error
// needs: gl
#include <thread>

#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    cudaGraphicsResource_t image = register_image(make_gl_texture());
    gl.release();
    std::thread([&] {
        if (fixed) gl.make_current();
        const cudaError_t mapped = cudaGraphicsMapResources(1, &image);  // here
        if (mapped == cudaSuccess) cudaGraphicsUnmapResources(1, &image);
        if (fixed) gl.release();
    }).join();
    gl.make_current();
    cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
