// The rows of the copy are twice as long as those of the array.
// expect: cuda-call-failed error
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    cudaArray_t array = counting_array();
    const std::vector<float> ones(2 * width * height, 1.0f);
    const size_t pitch = 2 * row_bytes, bytes = fixed ? row_bytes : pitch;
    const auto upload = cudaMemcpyHostToDevice;
    cudaMemcpy2DToArray(array, 0, 0, ones.data(), pitch, bytes, height, upload);  // here
    cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
