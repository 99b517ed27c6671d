// Questions to the calling thread's GL context. They change none of its state, and raise no GL
// error.
#pragma once

#include <array>
#include <optional>

#include "trace/recorder/json_text.h"

namespace texscope::recorder {

struct GlObject {
    u32 name = 0;
    u32 target = 0;  // 0 for a buffer
    /// Nothing if GL cannot be asked.
    std::optional<bool> exists;
    int format = 0;
    std::array<i64, 3> size{};
    bool operator==(const GlObject&) const = default;
};

/// Null if there is none. These may take the dynamic loader's lock, so hold no other.
void* current_gl_context();
GlObject query_gl_object(u32 name, u32 target);
JsonObject gl_context_json();

JsonObject to_json(const GlObject& object);

}  // namespace texscope::recorder
