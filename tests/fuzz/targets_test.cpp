#include "fuzz/targets/targets.h"

#include <gtest/gtest.h>

#include <random>

namespace texscope {
namespace {

class Parsers : public testing::TestWithParam<FuzzTarget> {};

INSTANTIATE_TEST_SUITE_P(, Parsers,
                         testing::Values(FuzzTarget::signature, FuzzTarget::npy, FuzzTarget::raw,
                                         FuzzTarget::workspace, FuzzTarget::capture),
                         [](const auto& target) { return std::string(name_of(target.param)); });

std::string damaged(std::string input, std::mt19937& random) {
    const std::size_t at = random() % input.size();
    const std::size_t length = 1 + random() % 12;
    switch (random() % 5) {
        case 0: return input.substr(0, at);
        case 1: return input.erase(at, length);
        case 2: return input.insert(at, input.substr(random() % input.size(), length));
        case 3:
            return input.insert(std::min(input.find_first_of("0123456789", at), input.size()),
                                std::to_string(random()));
        default: return input.replace(at, 1, 1, static_cast<char>(random()));
    }
}

TEST_P(Parsers, TakeTheirSeedsAndRefuseDamageWithAnError) {
    const std::vector<std::string> seeds = fuzz_seeds(GetParam());
    ASSERT_FALSE(seeds.empty());
    for (const std::string& seed : seeds) EXPECT_TRUE(run_fuzz_target(GetParam(), seed)) << seed;
    std::mt19937 random(1);
    int refused = 0;
    for (int i = 0; i < 1000; ++i) {
        const std::string input = damaged(seeds[i % seeds.size()], random);
        ASSERT_NO_THROW(refused += run_fuzz_target(GetParam(), input) ? 0 : 1) << input;
    }
    EXPECT_GT(refused, 0);
    for (const std::string& input : fuzz_regressions(GetParam()))
        EXPECT_NO_THROW(run_fuzz_target(GetParam(), input)) << input;
}

}  // namespace
}  // namespace texscope
