// GL runs on Mesa's software renderer, with which CUDA can share nothing.
// The code is right: only the environment differs from the twin's.
// expect: interop-wrong-gpu error
// needs: mesa
#include "../support/window.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    open_window(64, false);
    const GLuint name = make_gl_texture();
    cudaGraphicsResource_t image = nullptr;
    cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, load_store);  // here
    if (image) cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
