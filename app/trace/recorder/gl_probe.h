// Questions to the calling thread's GL context. They raise no GL error, and take none away.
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

/// From now on `on_error` hears of the context's errors, inside the GL call that makes them. This
/// turns its debug output on; a callback of the program's own gets what it would have got.
void listen_for_gl_errors(void (*on_error)(std::string_view message));

JsonObject to_json(const GlObject& object);

}  // namespace texscope::recorder
