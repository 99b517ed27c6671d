// The bodies of the checks. The build compiles this to PTX, and each checked kernel is linked with
// it.

#include "instrument/runtime/fetches.cuh"
#include "instrument/runtime/history.cuh"
#include "instrument/runtime/surfaces.cuh"
