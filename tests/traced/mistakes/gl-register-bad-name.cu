// No GL texture has the name that is registered.
// expect: cuda-call-failed error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    const GLuint name = make_gl_texture() + (fixed ? 0 : 1000);
    cudaGraphicsResource_t image = nullptr;
    cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, load_store);  // here
    if (image) cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
