// Kernels that do not come to their end.
#include <unistd.h>

#include <cassert>
#include <csignal>

#include "../support/cases.h"
#include "../support/mistakes.h"

__global__ void check(const float* in) {
    assert(in[texel_index()] < 20);  // here: assert
}

__global__ void spin(volatile float* out, long long rounds) {
    for (long long i = 0; i < rounds; ++i) *out = *out * 0.5f + 1;  // here: loop
}

int fail_an_assert() {
    check<<<1, all_texels>>>(counting_memory());
    cudaDeviceSynchronize();
    return 0;
}

int give_up_on_a_loop() {
    spin<<<1, 1>>>(zeroed_memory(), 200'000'000);
    sleep(1);
    return raise(SIGTERM);
}

int wait_for_a_loop() {
    spin<<<1, 1>>>(zeroed_memory(), 2'000'000);
    return exit_status();
}

int main(int argc, char** argv) {
    return run_case(
        argc, argv,
        {{"assert", fail_an_assert}, {"loop", give_up_on_a_loop}, {"slow", wait_for_a_loop}});
}
