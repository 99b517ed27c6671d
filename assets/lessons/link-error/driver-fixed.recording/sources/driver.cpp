// A kernel paints a GL buffer, and GL shows it: the driver API.
#include "driver.h"
#include "window.h"

#include <cudaGL.h>

constexpr char source[] = R"(
extern "C" __global__ void paint(uchar4* pixels, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float ring = 0.5f + 0.5f * cosf(0.4f * hypotf(x - width / 2, y - height / 2));
    const uchar4 color = make_uchar4(255 * x / width, 255 * y / height, 255 * ring, 255);
    pixels[y * width + x] = color;
}
)";

int main() {
    GLFWwindow* window = open_window();
    const CUdevice device = open_device();
    const CUmodule module = compile(source, device);
    CUfunction paint = nullptr;
    CHECK(cuModuleGetFunction(&paint, module, "paint"));

    const GLuint texture = make_black_gl_texture(GL_RGBA8);
    const std::vector<GLubyte> zeros(width * height * 4);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, zeros.size(), zeros.data(), GL_DYNAMIC_DRAW);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    CUgraphicsResource resource = nullptr;
    CHECK(cuGraphicsGLRegisterBuffer(&resource, buffer, CU_GRAPHICS_REGISTER_FLAGS_NONE));

    CHECK(cuGraphicsMapResources(1, &resource, nullptr));
    CUdeviceptr pixels = 0;
    size_t bytes = 0;
    CHECK(cuGraphicsResourceGetMappedPointer(&pixels, &bytes, resource));
    int columns = width, rows = height;
    void* arguments[] = {&pixels, &columns, &rows};
    CHECK(cuLaunchKernel(paint, width / 8, height / 8, 1, 8, 8, 1, 0, nullptr, arguments, nullptr));
    CHECK(cuGraphicsUnmapResources(1, &resource, nullptr));

    // While a buffer is bound here, the last argument is an offset into it.
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    draw(window, texture);

    CHECK(cuGraphicsUnregisterResource(resource));
    CHECK(cuModuleUnload(module));
    CHECK(cuDevicePrimaryCtxRelease(device));
    glDeleteBuffers(1, &buffer);
    glDeleteTextures(1, &texture);
    glfwTerminate();
}
