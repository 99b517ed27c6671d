// The files of an exported project.
#pragma once

#include "export/setup.h"

namespace texscope {

/// Contents by file name.
using ProjectFiles = std::map<std::string, std::string>;

/// Throws UsageError for what cannot be exported.
ProjectFiles make_project(const ExportSetup& setup, ExportChoice choice, Log& log);

}  // namespace texscope
