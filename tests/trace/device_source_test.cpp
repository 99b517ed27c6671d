#include "trace/recording/device_source.h"

#include <gtest/gtest.h>

#include "core/text.h"

namespace texscope::trace {
namespace {

TEST(DeviceSource, KeepsWhatALaunchedKernelReachesOnItsOwnLines) {
    const std::string header = R"(#pragma once
#define GAIN 2
#define PASSWORD "secret 1"
struct Pair { float a, b; };
inline void log_in() { send("secret 2"); }
)";
    const std::string program = R"(// secret 3
#include "pair.h"
const char* token = "secret 4";
#ifdef FAST
__device__ float sum(Pair p) { return p.a; }
#else
__device__ float sum(Pair p) { return p.a + p.b; }
#endif
__global__ void unused(int* out) { *out = sizeof "secret 5"; }
__global__ void scale(float* out, Pair p) { *out = GAIN * sum(p); }
int main() { connect("secret 6"); scale<<<1, 1>>>(0, {}); }
)";
    const std::vector<std::string> kept = keep_device_code({program, header}, {"_Z5scalePf4Pair"});
    ASSERT_EQ(kept.size(), 2U);
    EXPECT_FALSE(contains(kept[0] + kept[1], "secret")) << kept[0] << kept[1];
    for (const int line : {2, 4, 5, 6, 7, 8, 10})
        EXPECT_EQ(split(kept[0], '\n').at(line - 1), split(program, '\n')[line - 1]);
    for (const int line : {2, 4})
        EXPECT_EQ(split(kept[1], '\n').at(line - 1), split(header, '\n')[line - 1]);
}

}  // namespace
}  // namespace texscope::trace
