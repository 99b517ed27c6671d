// An interop window whose two GL textures swap roles: ping-pong-window [FRAMES [SIZE]]
// needs: window
#include <chrono>

#include "../support/window.h"

// Frame 0 paints a gradient, and each later one moves the picture a texel to the left.
__global__ void scroll(cudaTextureObject_t in, cudaSurfaceObject_t out, int size, int frame) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= size || y >= size) return;
    const uchar4 colour =
        frame == 0 ? make_uchar4(256 * x / size, 256 * y / size, (x ^ y) & 8 ? 220 : 60, 255)
                   : tex2D<uchar4>(in, (x + 1) % size + 0.5f, y + 0.5f);
    surf2Dwrite(colour, out, x * sizeof(uchar4), y);
}

void draw(GLuint texture) {
    glBindTexture(GL_TEXTURE_2D, texture);
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; ++corner) {
        glTexCoord2i(corner % 2, corner / 2);
        glVertex2i(corner % 2 * 2 - 1, 1 - corner / 2 * 2);
    }
    glEnd();
}

int main(int argc, char** argv) {
    const int frames = argc > 1 ? std::atoi(argv[1]) : 6, size = argc > 2 ? std::atoi(argv[2]) : 64;
    GLFWwindow* window = open_window(256, true);
    const GLuint names[] = {make_gl_texture(GL_RGBA8, size, size),
                            make_gl_texture(GL_RGBA8, size, size)};
    cudaGraphicsResource_t images[] = {register_image(names[0]), register_image(names[1])};
    const dim3 block(16, 16), grid((size + 15) / 16, (size + 15) / 16);

    const auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; ++frame) {
        const int source = frame % 2, target = 1 - source;
        cudaGraphicsMapResources(2, images);
        const cudaTextureObject_t in = make_texture(resource_of(mapped_array(images[source])));
        const cudaSurfaceObject_t out = make_surface(mapped_array(images[target]));
        scroll<<<grid, block>>>(in, out, size, frame);
        cudaDeviceSynchronize();
        cudaDestroySurfaceObject(out);
        cudaDestroyTextureObject(in);
        cudaGraphicsUnmapResources(2, images);
        draw(names[target]);
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    const std::chrono::duration<double, std::milli> elapsed =
        std::chrono::steady_clock::now() - start;
    std::fprintf(stderr, "%.3f ms a frame\n", elapsed.count() / frames);

    for (cudaGraphicsResource_t image : images) cudaGraphicsUnregisterResource(image);
    const int status = exit_status();
    glfwTerminate();
    return status;
}
