// Findings as SARIF 2.1.0, which code hosts show beside the lines of a change.
#pragma once

#include <filesystem>

#include "core/finding.h"

namespace texscope {

/// Files below `root` are named relative to it. `failure` says why the checks did not run through.
std::string sarif_text(const std::vector<Finding>& findings, const std::filesystem::path& root,
                       const std::string& failure = {});

/// Does nothing for an empty path. Throws FileError.
void save_sarif(const std::string& path, const std::vector<Finding>& findings,
                const std::string& failure = {});

}  // namespace texscope
