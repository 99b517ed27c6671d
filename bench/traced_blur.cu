// A 3x3 blur of floats, back and forth between two pictures, for programs.py to trace.
// Prints the median time from before a launch to after it, as the GPU sees it.
//     traced_blur texture|pointer SIDE LAUNCHES
#include <algorithm>
#include <random>
#include <string>

#include "../tests/traced/support/arrays.h"

__global__ void blur_texture(cudaSurfaceObject_t out, cudaTextureObject_t in) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) sum += tex2D<float>(in, x + dx + 0.5f, y + dy + 0.5f);
    }
    surf2Dwrite(sum / 9, out, x * sizeof(float), y);
}

__global__ void blur_pointer(float* out, const float* in, int side) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx)
            sum += in[min(max(y + dy, 0), side - 1) * side + min(max(x + dx, 0), side - 1)];
    }
    out[y * side + x] = sum / 9;
}

template <class Launch>
float median_milliseconds(int launches, const Launch& launch) {
    cudaEvent_t start = nullptr, end = nullptr;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    std::vector<float> times(launches);
    for (float& time : times) {
        cudaEventRecord(start);
        launch();
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&time, start, end);
    }
    std::sort(times.begin(), times.end());
    return times[launches / 2];
}

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    const int side = std::stoi(argv[2]), launches = std::stoi(argv[3]);
    std::vector<float> texels(size_t{1} * side * side);
    std::generate(texels.begin(), texels.end(),
                  [random = std::minstd_rand()]() mutable { return random() % 256; });
    const dim3 block(32, 8), grid(side / 32, side / 8);
    float milliseconds = 0;
    if (has_argument(argc, argv, "texture")) {
        const cudaArray_t arrays[] = {make_array(texels, side, side),
                                      make_array(texels, side, side)};
        cudaTextureObject_t in = make_texture(resource_of(arrays[0])),
                            next_in = make_texture(resource_of(arrays[1]));
        cudaSurfaceObject_t out = make_surface(arrays[1]), next_out = make_surface(arrays[0]);
        milliseconds = median_milliseconds(launches, [&] {
            blur_texture<<<grid, block>>>(out, in);
            std::swap(in, next_in);
            std::swap(out, next_out);
        });
    } else {
        float* in = zeroed_memory(texels.size());
        float* out = zeroed_memory(texels.size());
        cudaMemcpy(in, texels.data(), texels.size() * sizeof(float), cudaMemcpyHostToDevice);
        milliseconds = median_milliseconds(launches, [&] {
            blur_pointer<<<grid, block>>>(out, in, side);
            std::swap(in, out);
        });
    }
    std::printf("%f ms a launch\n", milliseconds);
    return exit_status();
}
