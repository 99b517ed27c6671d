// Making the textures that a Plan needs, from those that there are.
#pragma once

#include "pipeline/held_texture.h"
#include "pipeline/plan/plan.h"
#include "pipeline/source.h"

namespace texscope {

struct Rebuild {
    Device& device;
    const Settings& settings;
    const Plans& plans;
    std::span<const Signature* const> signatures;
    /// By key, of the input and the resources: as they are to be, and as they were.
    const std::map<std::string, std::shared_ptr<const Source>>& sources;
    const std::map<std::string, std::shared_ptr<const Source>>& sources_before;
    Log& log;

    const HeldTextures& before;
    bool same_device;
    /// Whether an input that changes shape comes from the source again, not from its texels.
    bool reload_input;
    /// Whether nothing has written the output, whose zeros then need no conversion.
    bool output_is_blank;
    /// Whether the input file or pattern has changed, which resets all textures.
    bool new_source;
};

/// Shares the textures that need no change, and leaves `before` as it is. Throws Error.
HeldTextures build_textures(const Rebuild& rebuild);

}  // namespace texscope
