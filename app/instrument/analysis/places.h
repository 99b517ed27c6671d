// What line information says about an instruction.
#pragma once

#include "model/site.h"
#include "ptx/module.h"

namespace texscope::instrument {

/// Whether the file is a header of CUDA, of the system or of texscope.
bool is_library_file(std::string_view path);
/// Without its parameters, namespaces or function: "tile" for `_ZZ4blurPfE4tile`.
std::string plain_name(const std::string& symbol);

/// Sets the site's lines. For a texture or surface access, the CUDA function that it was inlined
/// from also gives its name and its exact type.
void place_site(const ptx::Module& module, std::optional<u32> location, Site& site);

}  // namespace texscope::instrument
