// The texture is registered on a thread that has no current GL context.
// expect: interop-no-context error
// needs: gl
#include <thread>

#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_texture();
    gl.release();
    std::thread([&] {
        if (fixed) gl.make_current();
        cudaGraphicsResource_t image = nullptr;
        cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, load_store);  // here
        if (image) cudaGraphicsUnregisterResource(image);
        if (fixed) gl.release();
    }).join();
    return fixed ? exit_status() : 0;
}
