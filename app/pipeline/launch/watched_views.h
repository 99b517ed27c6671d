// The texture and surface objects that a launch is given.
#pragma once

#include "model/site.h"
#include "pipeline/held_texture.h"
#include "pipeline/plan/plan.h"

namespace texscope {

/// A texture object, a surface object or both on one array.
/// Each parameter has a handle of its own while there is room, so that records can name it.
struct WatchedView {
    std::string key;
    Shape shape;
    Sampler sampler;
    bool has_own_sampler = false;
    bool may_be_read = false;
    /// The parameters that are given its handles.
    std::vector<const Parameter*> textures;
    std::vector<const Parameter*> surfaces;
    /// Among the entries for this array: its number, and the place of the first.
    int view = 0;
    std::size_t first_entry = 0;
    /// These are about the array, and are set in its first entry.

    bool may_be_written = false;
    bool is_result = false;  // a launch is expected to write all of it
};

std::vector<WatchedView> watched_views(const Setup& setup, const Plan& plan,
                                       const Signature& signature, const HeldTextures& textures);

/// The texel whose history is wanted.
struct Watch {
    std::string texture;
    Point texel;
    u32 traced_thread = no_thread;
};

}  // namespace texscope
