// What a kernel's parameter can stand for, and the guess from its name and type.
#pragma once

#include "compile/signature.h"

namespace texscope {

enum class Role {
    // Of handles and pointers. `inout` is the output, filled with the input before each launch.
    input,
    output,
    inout,
    scratch,
    // Of numbers. Sizes are the output's unless they say otherwise.
    value,
    width,
    height,
    depth,
    size,
    input_width,
    input_height,
    input_depth,
    count,
    channels,
    pitch_bytes,
    pitch_elements,
    input_pitch_bytes,
    input_pitch_elements,
    frame,
    time,
    mouse,
    mouse_x,
    mouse_y,
    // These follow from a resource's name, a path or values.
    resource,
    file,
    table,
    none,
};

template <>
struct Names<Role> {
    static constexpr std::string_view what = "binding";
    static constexpr std::array<std::string_view, 27> names{"input",
                                                            "output",
                                                            "inout",
                                                            "scratch",
                                                            "value",
                                                            "width",
                                                            "height",
                                                            "depth",
                                                            "size",
                                                            "input-width",
                                                            "input-height",
                                                            "input-depth",
                                                            "count",
                                                            "channels",
                                                            "pitch-bytes",
                                                            "pitch-elements",
                                                            "input-pitch-bytes",
                                                            "input-pitch-elements",
                                                            "frame",
                                                            "time",
                                                            "mouse",
                                                            "mouse-x",
                                                            "mouse-y",
                                                            "resource",
                                                            "file",
                                                            "table",
                                                            "none"};
};

/// The roles that can be chosen by name for this parameter.
std::vector<Role> roles_for(const Parameter& parameter);

/// One role for each parameter. Those in `chosen` are kept, and the guesses fit around them.
/// A number is taken for a depth only if a texture has one.
std::vector<Role> guess_roles(const Signature& signature,
                              const std::vector<std::optional<Role>>& chosen, bool has_depth);

}  // namespace texscope
