// The full checks, compiled as a separate library: see slow_path.h.
#define TEXSCOPE_LINKED_CHECKS
#include "texscope/fetch_checks.h"
#include "texscope/surface_checks.h"
