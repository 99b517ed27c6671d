// Arrays have 1, 2 or 4 channels, so RGB needs a fourth.
// expect: cuda-call-failed error
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const auto format =
        cudaCreateChannelDesc(8, 8, 8, fixed ? 8 : 0, cudaChannelFormatKindUnsigned);
    cudaArray_t array = nullptr;
    cudaMallocArray(&array, &format, width, height);  // here
    if (array) cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
