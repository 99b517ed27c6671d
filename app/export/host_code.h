// The parts of an exported main.cpp that follow from the set-up.
#pragma once

#include "export/setup.h"
#include "export/templates.h"

namespace texscope {

/// Each texture's identifier in main.cpp, by texture key. A prefix avoids clashes with other names.
std::map<std::string, std::string> texture_identifiers(const ExportSetup& setup);
/// The raw file of a texture that main.cpp calls `identifier`.
std::string raw_file_name(const std::string& identifier);

/// The table of textures, their samplers, and how the output is drawn.
void describe_textures(const ExportSetup& setup, CudaApi api, Blanks& blanks);
/// The parameters, their plain memory, and what happens around each launch.
void describe_launch(const ExportSetup& setup, CudaApi api, Blanks& blanks);

}  // namespace texscope
