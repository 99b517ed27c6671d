// Work that gives the recorder something to snapshot, and a result to print.
#pragma once

#include "arrays.h"

__global__ void add(cudaSurfaceObject_t texels, float amount) {
    const int x = threadIdx.x * sizeof(float), y = threadIdx.y;
    surf2Dwrite(surf2Dread<float>(texels, x, y) + amount, texels, x, y);
}

// An array that starts as 1, 2, 3, ... and is added to.
class Counter {
  public:
    // The upload may still be under way, and a non-blocking stream would not wait for it.
    Counter() { cudaStreamSynchronize(nullptr); }
    Counter(const Counter&) = delete;
    Counter& operator=(const Counter&) = delete;
    ~Counter() {
        cudaDestroySurfaceObject(surface_);
        cudaFreeArray(array_);
    }

    void increase(float amount, cudaStream_t stream = nullptr) const {
        add<<<1, all_texels, 0, stream>>>(surface_, amount);
    }

    float sum(cudaStream_t stream = nullptr) const {
        std::vector<float> texels(width * height);
        cudaMemcpy2DFromArrayAsync(texels.data(), row_bytes, array_, 0, 0, row_bytes, height,
                                   cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
        return std::accumulate(texels.begin(), texels.end(), 0.0f);
    }

  private:
    cudaArray_t array_ = counting_array();
    cudaSurfaceObject_t surface_ = make_surface(array_);
};
