// OpenGL contexts, on screen or off.
#pragma once

#include <memory>
#include <string>

#include "core/log.h"

namespace texscope {

/// An OpenGL 3.3 core context. It is current on at most one thread at a time.
class GlContext {
  public:
    GlContext() = default;
    GlContext(const GlContext&) = delete;
    GlContext& operator=(const GlContext&) = delete;
    virtual ~GlContext() = default;

    virtual void make_current() = 0;
    virtual void release() = 0;
    /// Another context with the same textures, for another thread. Call on the main thread.
    virtual std::unique_ptr<GlContext> make_sibling() = 0;
};

enum class OffscreenChoice { any, nvidia_only };

/// Through EGL, with no display; current on return. Throws SystemError.
std::unique_ptr<GlContext> make_offscreen_context(OffscreenChoice choice);

/// Properties of the calling thread's GL context.
struct GlFacts {
    std::string vendor;
    std::string renderer;
    int max_texture_side = 0;
};

GlFacts current_gl_facts();

/// While it lives, each failing GL call on this thread, and the driver's debug output, go to `log`.
class GlReporting {
  public:
    explicit GlReporting(Log& log);
    GlReporting(const GlReporting&) = delete;
    GlReporting& operator=(const GlReporting&) = delete;
    ~GlReporting();
};

/// Whether a GL call on this thread has failed since this was last asked.
bool take_gl_failure();

}  // namespace texscope
