// Two RGBA16F textures of GL's take turns as a kernel's input and output.
#include "check.h"
#include "window.h"

#include <cuda_fp16.h>
#include <cuda_gl_interop.h>

#include <utility>
#include <vector>

__device__ unsigned short half_bits(float value) { return __half_as_ushort(__float2half(value)); }

__global__ void swirl(cudaTextureObject_t in, cudaSurfaceObject_t out, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const float dx = x + 0.5f - width / 2, dy = y + 0.5f - height / 2;
    const float angle = 0.6f * expf(-(dx * dx + dy * dy) / 600);
    const float u = width / 2 + dx * cosf(angle) - dy * sinf(angle);
    const float v = height / 2 + dx * sinf(angle) + dy * cosf(angle);
    const float4 c = tex2D<float4>(in, u, v);
    const ushort4 texel = {half_bits(c.x), half_bits(c.y), half_bits(c.z), half_bits(c.w)};
    surf2Dwrite(texel, out, x * sizeof(ushort4), y);
}

// Each texture has both objects, so that it can take either role.
struct Objects {
    cudaArray_t array = nullptr;
    cudaTextureObject_t texture = 0;
    cudaSurfaceObject_t surface = 0;
};

void destroy(const Objects& objects) {
    if (!objects.array) return;
    CHECK(cudaDeviceSynchronize());  // a kernel may still be using them
    CHECK(cudaDestroyTextureObject(objects.texture));
    CHECK(cudaDestroySurfaceObject(objects.surface));
}

// Each map may give another array. The objects are made again only if it does.
bool refresh(Objects& objects, cudaGraphicsResource_t image) {
    cudaArray_t array = nullptr;
    void** pointer = reinterpret_cast<void**>(&array);
    size_t bytes = 0;
    if (!CHECK(cudaGraphicsResourceGetMappedPointer(pointer, &bytes, image))) return false;
    if (array == objects.array) return true;
    destroy(objects);
    objects.array = array;

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampler{};
    for (auto& mode : sampler.addressMode) mode = cudaAddressModeClamp;
    sampler.filterMode = cudaFilterModeLinear;
    return CHECK(cudaCreateTextureObject(&objects.texture, &resource, &sampler, nullptr)) &&
           CHECK(cudaCreateSurfaceObject(&objects.surface, &resource));
}

std::vector<float> checkerboard() {
    std::vector<float> texels;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const float light = (x ^ y) & 16 ? 1.0f : 0.3f;
            const float u = float(x) / width, v = float(y) / height;
            texels.insert(texels.end(),
                          {light * u, light * (0.3f + 0.6f * v), light * (1 - u), 1.0f});
        }
    }
    return texels;
}

int main() {
    GLFWwindow* window = open_window();
    const GLuint names[] = {make_gl_texture(GL_RGBA16F, checkerboard().data()),
                            make_black_gl_texture(GL_RGBA16F)};
    cudaGraphicsResource_t images[2] = {};
    for (int i = 0; i < 2; ++i) {
        unsigned flags = cudaGraphicsRegisterFlagsSurfaceLoadStore;
        CHECK(cudaGraphicsGLRegisterImage(&images[i], names[i], GL_TEXTURE_2D, flags));
    }

    Objects objects[2];
    const dim3 block(16, 16), grid((width + 15) / 16, (height + 15) / 16);
    int in = 0, out = 1;
    for (int frame = 0; frame < 4; ++frame) {
        CHECK(cudaGraphicsMapResources(2, images));
        const bool ready = refresh(objects[0], images[0]) && refresh(objects[1], images[1]);
        if (ready) {
            swirl<<<grid, block>>>(objects[in].texture, objects[out].surface, width, height);
            CHECK(cudaGetLastError());
        }
        CHECK(cudaGraphicsUnmapResources(2, images));
        draw(window, names[out]);
        if (!ready) break;
        std::swap(in, out);
    }

    for (int i = 0; i < 2; ++i) {
        destroy(objects[i]);
        CHECK(cudaGraphicsUnregisterResource(images[i]));
    }
    glDeleteTextures(2, names);
    glfwTerminate();
}
