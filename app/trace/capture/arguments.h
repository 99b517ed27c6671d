// Interprets the raw argument bytes of a kernel launch.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

struct Argument {
    enum class Kind { number, pointer, handle, bytes };

    Kind kind = Kind::bytes;
    std::string name;  // from the source; else "argument 1", ...
    std::string type;  // empty if it is not known
    std::string text;  // the value, fit to show
    /// The value of a number or vector. For 4 or 8 bytes of unknown type, the type is guessed.
    std::vector<double> numbers;
    bool is_integer = false;
    /// The memory that it points into, or the object that it is the handle of.
    std::optional<ResourceIndex> resource;
    u64 offset = 0;
    /// What a pointer points at, with 1 to 4 channels, if its type says so.
    std::optional<TexelLayout> element;
    bool is_const = false;
    /// Whether the source declares the argument as a handle; otherwise only its size and value
    /// suggest so.
    bool is_declared = false;
};

/// `call` is a launch.
std::vector<Argument> arguments_of(const Capture& capture, CallIndex call);

}  // namespace texscope::trace
