// Where there is no CUDA Toolkit: what its cuda.h gives to `#if`.
#pragma once

#define CUDA_VERSION 12000
