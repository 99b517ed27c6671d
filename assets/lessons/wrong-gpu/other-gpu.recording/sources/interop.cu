// Paints a GL texture, after asking the two questions that explain "unknown error".
#include "check.h"
#include "window.h"

#include <cuda_gl_interop.h>

__global__ void paint(cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float ring = 0.5f + 0.5f * cosf(0.4f * hypotf(x - width / 2, y - height / 2));
    const uchar4 color = make_uchar4(255 * x / width, 255 * y / height, 255 * ring, 255);
    surf2Dwrite(color, out, x * sizeof(uchar4), y);
}

bool has_cuda_context() {
    void* memory = nullptr;
    return CHECK(cudaMalloc(&memory, 4)) && CHECK(cudaFree(memory));
}

bool gl_is_on_a_cuda_device() {
    unsigned count = 0;
    int device = 0;
    return CHECK(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll)) && count > 0 &&
           CHECK(cudaSetDevice(device));
}

void paint_texture(GLuint name) {
    cudaGraphicsResource_t image = nullptr;
    const unsigned flags = cudaGraphicsRegisterFlagsSurfaceLoadStore;
    if (!CHECK(cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, flags))) return;
    CHECK(cudaGraphicsMapResources(1, &image));
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaGraphicsSubResourceGetMappedArray(&resource.res.array.array, image, 0, 0));
    cudaSurfaceObject_t surface = 0;
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(surface, width, height);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDestroySurfaceObject(surface));
    CHECK(cudaGraphicsUnmapResources(1, &image));
    CHECK(cudaGraphicsUnregisterResource(image));
}

int main() {
    GLFWwindow* window = open_window();
    std::printf("GL runs on %s\n", reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
    if (!has_cuda_context())
        std::puts("Verdict: no CUDA context");
    else if (!gl_is_on_a_cuda_device())
        std::puts("Verdict: CUDA works, but GL is elsewhere");
    else
        std::puts("Verdict: GL and CUDA share a GPU");

    const GLuint name = make_black_gl_texture(GL_RGBA8);
    paint_texture(name);
    draw(window, name);
    glDeleteTextures(1, &name);
    glfwTerminate();
}
