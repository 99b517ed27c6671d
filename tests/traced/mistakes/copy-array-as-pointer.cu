// A cudaArray_t is a handle, not the address of its texels.
// expect: cuda-call-failed error
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const std::vector<float> ones(width * height, 1.0f);
    if (fixed) {
        cudaMemcpy2DToArray(array, 0, 0, ones.data(), row_bytes, row_bytes, height,
                            cudaMemcpyHostToDevice);
    } else {
        cudaMemcpy(array, ones.data(), row_bytes * height, cudaMemcpyHostToDevice);  // here
    }
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
