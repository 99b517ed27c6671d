// A captured launch's arguments, given to a kernel of the workbench. They are matched by position
// once it is compiled, so the capture need not know their names, and structs are carried over too.
#pragma once

#include "compile/signature.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

struct RecordedArguments {
    /// One launch, and all that its arguments refer to.
    Setup setup;
    /// For each of its references, as in Settings::bindings.
    std::vector<std::string> bindings;
    /// The bytes of `__constant__` and `__device__` variables, by their names.
    std::map<std::string, std::string> variables;
    /// Whether the kernel reaches only what the workbench can give it, and so may run unasked.
    bool are_complete = true;

    const std::string& entry() const { return setup.kernels[0]; }
    const Launch& launch() const { return setup.launches[0]; }
    /// Whether the kernel has this name, and as many arguments, of the same sizes.
    bool suit(const Signature& signature) const;
    /// The arguments must suit the kernel. Sets values, bindings and samplers, and returns the
    /// losses in words.
    std::vector<std::string> apply(const Signature& signature, Settings& settings) const;
};

/// With only the fields that matter to a texture of this shape.
Sampler without_unused_fields(const Shape& shape, const Sampler& sampler);

}  // namespace texscope
