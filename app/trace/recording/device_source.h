// Reduces a program's source to what its kernels need. Captures get attached to bug reports, and
// host code may hold secrets.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace texscope::trace {

/// For each file, the kernels with these symbols and all that they reach, with the directives that
/// those depend on. All else is blank, so every line keeps its number. The build's flags are not
/// known, so every branch of a condition counts.
std::vector<std::string> keep_device_code(const std::vector<std::string>& files,
                                          const std::set<std::string>& symbols);

}  // namespace texscope::trace
