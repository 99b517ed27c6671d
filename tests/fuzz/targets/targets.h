// Each parser of ours as a function of bytes, for libFuzzer and for the ordinary tests.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"

namespace texscope {

enum class FuzzTarget { signature, npy, raw, texture, workspace, capture, ptx };

template <>
struct Names<FuzzTarget> {
    static constexpr std::string_view what = "fuzz target";
    static constexpr std::array<std::string_view, 7> names{"signature", "npy",     "raw", "texture",
                                                           "workspace", "capture", "ptx"};
};

/// Parses the input and uses the result. Returns whether it was accepted; a refusal must be an
/// Error, and any other exception is a fault that is left to escape.
bool run_fuzz_target(FuzzTarget target, std::string_view input);

/// With one change of the kinds that keep text nearly valid: an extreme number, a moved line.
std::string damaged(std::string input, std::mt19937& random);

/// Valid inputs.
std::vector<std::string> fuzz_seeds(FuzzTarget target);
/// Inputs that have broken the parser.
std::vector<std::string> fuzz_regressions(FuzzTarget target);

}  // namespace texscope
