// A copy's width counts bytes, so only a quarter of each row arrives.
// expect: copy-partial-rows warning
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const std::vector<float> zeros(width * height);
    const size_t bytes = fixed ? row_bytes : width;
    const auto upload = cudaMemcpyHostToDevice;
    cudaMemcpy2DToArray(array, 0, 0, zeros.data(), row_bytes, bytes, height, upload);  // here
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
