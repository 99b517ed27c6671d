// Running one version of a part without a window, and judging what it gave.
#pragma once

#include "lesson/programs.h"

namespace texscope::lesson {

struct Outcome {
    /// "cpu" or "cuda:0" for a kernel; "live", "recorded" or "nowhere" for a program.
    std::string ran_on;
    std::vector<Finding> findings;
    std::string output;
    /// The number of texels that differ from the reference image, if the version has one.
    std::optional<u64> differing_texels;

    bool meets(const Expectation& expectation) const;
};

/// These throw Error.
Outcome run_kernel(const Lesson& lesson, const Part& part, Which which, const Settings& machine,
                   Log& log);
Outcome outcome_of(const ProgramRun& run);

}  // namespace texscope::lesson
