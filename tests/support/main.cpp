#include <gtest/gtest.h>

#include "device/devices.h"

int main(int argc, char** argv) {
    texscope::serve_if_cpu_worker(argc, argv);
    testing::InitGoogleTest(&argc, argv);
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    return RUN_ALL_TESTS();
}
