// Includes all of the CUDA API that kernels can use on the CPU device.
#pragma once

#include "texscope/cpu/conversions.h"
#include "texscope/cpu/intrinsics.h"
#include "texscope/cpu/math.h"
#include "texscope/cpu/runtime.h"
#include "texscope/cpu/synchronization.h"
#include "texscope/cpu/textures.h"
