// The texture is registered before glTexImage2D has given it any texels.
// expect: cuda-call-failed error
// needs: gl
#include "../support/headless_gl.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const HeadlessGl gl;
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    if (fixed) define_gl_texels(GL_R32F, width, height);
    cudaGraphicsResource_t image = nullptr;
    cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, load_store);  // here
    if (image) cudaGraphicsUnregisterResource(image);
    return fixed ? exit_status() : 0;
}
