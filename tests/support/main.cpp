#include <gtest/gtest.h>

#include "device/devices.h"

int main(int argc, char** argv) {
    texscope::serve_if_cpu_worker(argc, argv);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
