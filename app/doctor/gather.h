// Finding out the facts about this machine, and acting on them.
#pragma once

#include <functional>
#include <stop_token>

#include "doctor/facts.h"

namespace texscope::doctor {

/// Called on the gathering thread whenever a step begins or ends.
using Progress = std::function<void(const Probe&)>;

/// Loads no driver into this process, and waits a limited time for each step. The facts hold no
/// user name, home folder or host name. After a stop they are incomplete.
Facts gather_facts(const std::stop_token& stop = {}, const Progress& progress = {});

/// Replaces this process by texscope's window with offload_variables set. Throws SystemError.
[[noreturn]] void relaunch_with_offload();

}  // namespace texscope::doctor
