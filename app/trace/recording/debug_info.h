// Lines of source for addresses in a traced program, from its DWARF.
#pragma once

#include <map>
#include <memory>

#include "core/finding.h"

struct Dwfl;
struct Dwfl_Module;

namespace texscope::trace {

struct SourceFrame {
    std::string function;
    SourceLine line;
};

class DebugInfo {
  public:
    /// Innermost first, with one for each inlined call; none without debug information.
    std::vector<SourceFrame> frames_at(const std::string& module, u64 address);

  private:
    struct Module {
        std::shared_ptr<Dwfl> session;
        Dwfl_Module* module = nullptr;
    };

    std::map<std::string, Module> modules_;
};

/// The program's own line among the frames of a CUDA call, past the runtime's inline functions and
/// the stubs that nvcc makes for a launch. `stubs` gets the files that those stubs name.
std::optional<SourceFrame> find_caller(const std::vector<SourceFrame>& frames,
                                       std::vector<std::string>& stubs);

}  // namespace texscope::trace
