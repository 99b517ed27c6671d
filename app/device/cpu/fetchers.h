// The texture unit's model, compiled once for each format and filter.
#pragma once

#include "core/cpu_abi.h"

namespace texscope::cpu {

const Fetcher* fetcher_table();
int fetcher_index(TexelLayout layout, Filter filter);
Words gather_texels(const TextureObject* texture, float x, float y, int channel);

}  // namespace texscope::cpu
