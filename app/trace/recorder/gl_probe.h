// Queries of the calling thread's GL context. They neither raise nor clear GL errors.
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

/// Null if no context is current. These may take the dynamic loader's lock, so hold no other lock.
void* current_gl_context();
GlObject query_gl_object(u32 name, u32 target);
JsonObject gl_context_json();

/// Calls `on_error` for each later error in the context, from inside the failing GL call. This
/// turns debug output on; the program's own debug callback still gets its messages.
void listen_for_gl_errors(void (*on_error)(std::string_view message));

JsonObject to_json(const GlObject& object);

}  // namespace texscope::recorder
