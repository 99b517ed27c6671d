// A lesson's programs: built and traced here, or as they were recorded.
#pragma once

#include "lesson/lesson.h"

namespace texscope::lesson {

struct ProgramRun {
    /// The capture has no calls if the program did not build.
    std::filesystem::path capture;
    /// The compiler's output if the build failed, otherwise the program's output.
    std::string output;
    bool is_live = false;
};

/// Why the part's programs cannot run on this machine; empty if they can. It may start CUDA. The
/// device is taken from `machine`.
std::string why_not_live(const Part& part, const Settings& machine);

/// These throw Error.
ProgramRun recorded_run(const Lesson& lesson, const Part& part, Which which);
/// Takes seconds. `folder` is new, and becomes a recording. Safe from any thread.
ProgramRun live_run(const Lesson& lesson, const Version& version, const Settings& machine,
                    const std::filesystem::path& folder);

}  // namespace texscope::lesson
