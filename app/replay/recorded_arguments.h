// A captured launch's arguments, given to a kernel of the workbench. They are matched by position
// once it is compiled, so the capture need not know their names, and structs are carried over too.
#pragma once

#include "compile/signature.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

/// A handle or a pointer at `offset` bytes into an argument.
struct RecordedReference {
    std::size_t argument = 0;
    std::size_t offset = 0;
    Parameter::Kind kind = Parameter::Kind::pointer;
    std::string binding;  // as in Settings::bindings
    /// Of a pointer's rows in the program. The workbench packs them.
    u64 pitch = 0;
    u64 row_bytes = 0;
    TexelLayout texel{};
};

struct RecordedArguments {
    std::string entry;
    std::vector<std::string> bytes;
    std::vector<RecordedReference> references;
    /// Whether the kernel reaches only what the workbench can give it, and so may run unasked.
    bool are_complete = true;

    /// Whether the kernel has this name, and as many arguments, of the same sizes.
    bool suit(const Signature& signature) const;
    /// They must suit it. Sets values and bindings, and returns what did not carry over, in words.
    std::vector<std::string> apply(const Signature& signature, Settings& settings) const;
};

}  // namespace texscope
