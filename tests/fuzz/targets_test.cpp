#include "fuzz/targets/targets.h"

#include <gtest/gtest.h>

#include <random>

namespace texscope {
namespace {

class Parsers : public testing::TestWithParam<FuzzTarget> {};

INSTANTIATE_TEST_SUITE_P(, Parsers,
                         testing::Values(FuzzTarget::signature, FuzzTarget::npy, FuzzTarget::raw,
                                         FuzzTarget::texture, FuzzTarget::workspace,
                                         FuzzTarget::capture, FuzzTarget::ptx),
                         [](const auto& target) { return std::string(name_of(target.param)); });

TEST_P(Parsers, TakeTheirSeedsAndRefuseDamageWithAnError) {
    const std::vector<std::string> seeds = fuzz_seeds(GetParam());
    ASSERT_FALSE(seeds.empty());
    for (const std::string& seed : seeds) EXPECT_TRUE(run_fuzz_target(GetParam(), seed)) << seed;
    std::mt19937 random(1);
    int refused = 0;
    // Most damaged PTX still goes through all the passes, which takes a hundred times as long.
    for (int i = 0; i < (GetParam() == FuzzTarget::ptx ? 250 : 1000); ++i) {
        const std::string input = damaged(seeds[i % seeds.size()], random);
        ASSERT_NO_THROW(refused += run_fuzz_target(GetParam(), input) ? 0 : 1) << input;
    }
    EXPECT_GT(refused, 0);
    for (const std::string& input : fuzz_regressions(GetParam()))
        EXPECT_NO_THROW(run_fuzz_target(GetParam(), input)) << input;
}

}  // namespace
}  // namespace texscope
