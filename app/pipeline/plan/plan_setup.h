// A Plan, which knows an input and an output, as the model's Setup, which knows any resources.
#pragma once

#include "pipeline/held_texture.h"
#include "pipeline/plan/plan.h"

namespace texscope {

/// An array for each texture, named by its key; memory for each table; a view for each handle,
/// named after its parameter; and one launch. Adds the findings about those views to `plan`.
Setup make_setup(const Settings& settings, const Pass& pass, const Signature& signature,
                 const HeldTextures& textures, Plan& plan);

/// Null unless the parameter is a handle or a pointer, and is bound.
const Reference* reference_of(const Launch& launch, const Parameter& parameter);

}  // namespace texscope
