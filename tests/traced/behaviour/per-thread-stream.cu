// With this option, launches and copies go through the runtime's _ptsz and _ptds entry points.
// flags: --default-stream per-thread
#include <thread>

#include "../support/counter.h"

void count(float amount, float* sum) {
    const Counter counter;
    for (int launch = 0; launch < 3; ++launch) counter.increase(amount);
    *sum = counter.sum();
}

int main() {
    float sums[2];
    std::thread other(count, 2, &sums[1]);
    count(1, &sums[0]);
    other.join();
    for (float sum : sums) std::printf("sum %g\n", sum);
    return exit_status();
}
