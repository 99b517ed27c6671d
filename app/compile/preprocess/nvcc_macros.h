// What nvcc tells the preprocessor before it reads a .cu file for the device.
#pragma once

#include <string>
#include <vector>

#include "compile/request.h"

namespace texscope {

struct NvccFlags {
    std::vector<std::string> defines;          // each with its -D
    std::vector<std::string> include_folders;  // the toolkit's, or those that stand in for it
};

/// Those of the installed nvcc; without one, those of CUDA 12.0.
NvccFlags nvcc_flags(Target target);

}  // namespace texscope
