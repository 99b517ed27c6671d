// A GL buffer that is mapped, doubled and unmapped in each of three frames.
// needs: gl
#include "../support/headless_gl.h"

__global__ void double_values(float* values) { values[threadIdx.x] *= 2; }

int main() {
    const HeadlessGl gl;
    cudaGraphicsResource_t buffer = register_buffer(make_gl_buffer());
    for (int frame = 0; frame < 3; ++frame) {
        cudaGraphicsMapResources(1, &buffer);
        double_values<<<1, width * height>>>(mapped_floats(buffer));
        cudaGraphicsUnmapResources(1, &buffer);
    }
    cudaGraphicsUnregisterResource(buffer);

    float first = 0;
    glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(first), &first);
    std::printf("GL sees %g\n", first);
    return first == 8 ? exit_status() : 9;
}
