// Reads facts about this machine from files and the environment, and anonymizes them for a report.
#pragma once

#include <filesystem>
#include <string>

#include "doctor/facts.h"

namespace texscope::doctor {

/// /etc, /proc and /sys are looked for under `root`. What cannot be read stays empty.
Machine read_machine(const std::filesystem::path& root = "/");

struct Identity {
    std::string user;
    std::string home;
};

Identity own_identity();
/// Also takes out the name of the host that DISPLAY points to.
void anonymize(Facts& facts, const Identity& identity);

}  // namespace texscope::doctor
