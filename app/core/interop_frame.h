// One frame of GL interop, from the workbench or from a capture, as the Interop panel shows it.
#pragma once

#include <string>
#include <vector>

#include "core/portable.h"

namespace texscope {

/// The chain of handles from a GL object to a kernel. A missing handle is 0.
struct InteropTexture {
    u32 gl_name = 0;
    bool is_buffer = false;
    u64 resource = 0;
    u64 array = 0;  // for a buffer, its device pointer
    u64 texture = 0;
    u64 surface = 0;
    std::string label;
    std::string role;
};

struct InteropCall {
    std::string name;
    std::string arguments;
    std::string error;  // empty for success
    double seconds = 0;
    /// The graphics resource that the call acts on; 0 for all of them.
    u64 resource = 0;
    /// Whether the call was made before this frame, which depends on it.
    bool is_earlier = false;
};

struct InteropFrame {
    std::vector<InteropTexture> textures;
    std::vector<InteropCall> calls;
    /// Launches and copies beyond those that are listed.
    u64 omitted = 0;
};

constexpr std::size_t most_interop_calls = 40;

}  // namespace texscope
