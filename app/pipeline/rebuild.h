// Making the textures that a Plan needs, from those that there are.
#pragma once

#include "pipeline/plan/plan.h"
#include "pipeline/resources.h"
#include "pipeline/source.h"

namespace texscope {

struct Rebuild {
    Device& device;
    const Settings& settings;
    const Plan& plan;
    const Signature* signature;
    const Source& source;
    Log& log;

    const Resources& before;
    bool same_device;
    /// Whether an input that changes shape comes from the source again, not from its texels.
    bool reload_input;
    /// Whether nothing has written the output, whose zeros then need no conversion.
    bool output_is_blank;
    /// Whether the source itself is another, which starts everything afresh.
    bool new_source;
};

/// Shares the textures that need no change, and leaves `before` as it is. Throws Error.
Resources build_resources(const Rebuild& rebuild);

/// Zeros if `image` is empty.
Resource make_resource(Device& device, const Shape& shape, const Image& image, std::string label);

}  // namespace texscope
