// A kernel paints a GL buffer, and GL shows it: the runtime API.
#include "check.h"
#include "window.h"

#include <cuda_gl_interop.h>

#include <vector>

__global__ void paint(uchar4* pixels, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float ring = 0.5f + 0.5f * cosf(0.4f * hypotf(x - width / 2, y - height / 2));
    const uchar4 color = make_uchar4(255 * x / width, 255 * y / height, 255 * ring, 255);
    pixels[y * width + x] = color;
}

uchar4* mapped_pixels(cudaGraphicsResource_t resource) {
    cudaArray_t pixels = nullptr;
    CHECK(cudaGraphicsSubResourceGetMappedArray(&pixels, resource, 0, 0));
    return reinterpret_cast<uchar4*>(pixels);
}

int main() {
    GLFWwindow* window = open_window();
    const GLuint texture = make_black_gl_texture(GL_RGBA8);
    const std::vector<GLubyte> zeros(width * height * 4);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, zeros.size(), zeros.data(), GL_DYNAMIC_DRAW);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    cudaGraphicsResource_t resource = nullptr;
    CHECK(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone));

    CHECK(cudaGraphicsMapResources(1, &resource));
    if (uchar4* pixels = mapped_pixels(resource)) {
        paint<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(pixels, width, height);
        CHECK(cudaGetLastError());
    }
    CHECK(cudaGraphicsUnmapResources(1, &resource));

    // While a buffer is bound here, the last argument is an offset into it.
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    draw(window, texture);

    CHECK(cudaGraphicsUnregisterResource(resource));
    glDeleteBuffers(1, &buffer);
    glDeleteTextures(1, &texture);
    glfwTerminate();
}
