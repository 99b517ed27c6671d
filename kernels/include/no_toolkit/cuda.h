// Stands in for cuda.h without a CUDA Toolkit, with only the macros that `#if` may test.
#pragma once

#define CUDA_VERSION 12000
