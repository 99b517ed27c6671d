// A million texels in one row are more than any GPU takes.
// expect: cuda-call-failed error
#include "../support/arrays.h"

int main(int argc, char** argv) {
    const bool fixed = has_argument(argc, argv, "fixed");
    const auto format = cudaCreateChannelDesc<float>();
    cudaArray_t array = nullptr;
    cudaMallocArray(&array, &format, fixed ? width : 1 << 20, height);  // here
    if (array) cudaFreeArray(array);
    return fixed ? exit_status() : 0;
}
