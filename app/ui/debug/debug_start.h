// What the workbench or a capture hands to the debugger.
#pragma once

#include <functional>
#include <stop_token>

#include "debug/debugger.h"

namespace texscope::ui {

/// What the user has asked about: a finding's thread, or the writers of one or two texels.
struct DebugSubject {
    std::optional<Finding> finding;
    std::vector<TexelPlace> texels;
    std::optional<debug::PictureRequest> picture;
};

struct DebugStart {
    DebugSubject subject;
    /// Called on another thread. Throws Error.
    std::function<LaunchCopy(const std::stop_token&)> copy_launch;
    /// "Workbench" or "Capture".
    std::string origin;
    /// If the finding may be from an earlier step than the one that is debugged: goes back to that.
    std::function<void()> start_over;
};

}  // namespace texscope::ui
