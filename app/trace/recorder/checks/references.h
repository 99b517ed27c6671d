// A twin cannot use the texture and surface references of the original module. It gets objects
// that are made as those are bound at its launch.
#pragma once

#include "trace/recorder/checks/twin_code.h"

namespace texscope::recorder {

struct Call;

/// Sets its handle. False if the module has no reference of that name.
bool find_reference(CUmodule module, ModuleReference& reference);

/// The handle for each of the twin's references, 0 for one that is not bound. New objects become a
/// part of `call`. Hold the registry's lock, with no twin running. Throws Error with the reason if
/// an object could give other results.
std::map<std::string, u64> objects_for_references(Call& call, const TwinCode& twin);

}  // namespace texscope::recorder
