// The texture unit's model, compiled once for each format and filter.
#pragma once

#include "core/cpu_abi.h"

namespace texscope::cpu {

/// `baseline` uses only instructions that every CPU of this architecture has. Results are
/// identical.
enum class Instructions { best, baseline };

const Fetcher* fetcher_table(Instructions instructions = Instructions::best);
/// For packed rows at `texels`.
TextureObject describe_texture(u8* texels, int width, int height, TexelLayout layout,
                               const Sampler& sampler);
Words gather_texels(const TextureObject* texture, float x, float y, int channel);

}  // namespace texscope::cpu
