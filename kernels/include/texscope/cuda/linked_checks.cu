// The whole checks as a library of their own: see slow_path.h.
#define TEXSCOPE_LINKED_CHECKS
#include "texscope/fetch_checks.h"
#include "texscope/surface_checks.h"
