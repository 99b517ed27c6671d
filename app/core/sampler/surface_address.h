// Where a surface access lands. Shared with kernels: see portable.h.
#pragma once

#include "core/portable.h"

namespace texscope {

// The values are those of cudaSurfaceBoundaryMode.
enum class Boundary : u8 { zero, clamp, trap };
enum class SurfaceOutcome { inside, dropped, trapped, misaligned };

/// `x` counts bytes. In clamp mode, moves `x` and `y` to the nearest place where the access fits.
TEXSCOPE_SHARED SurfaceOutcome place_surface_access(int& x, int& y, int access_bytes, int row_bytes,
                                                    int height, Boundary mode) {
    if ((x & (access_bytes - 1)) != 0) return SurfaceOutcome::misaligned;
    if (x >= 0 && x <= row_bytes - access_bytes && y >= 0 && y < height)
        return SurfaceOutcome::inside;
    if (mode == Boundary::trap) return SurfaceOutcome::trapped;
    if (mode == Boundary::zero || row_bytes < access_bytes) return SurfaceOutcome::dropped;
    const int last = (row_bytes - access_bytes) & -access_bytes;
    x = x < 0 ? 0 : (x > last ? last : x);
    y = y < 0 ? 0 : (y >= height ? height - 1 : y);
    return SurfaceOutcome::inside;
}

/// The same for the slice or the layer, of an access that is inside along x and y.
TEXSCOPE_SHARED SurfaceOutcome place_surface_slice(int& z, int depth, Boundary mode) {
    if (z >= 0 && z < depth) return SurfaceOutcome::inside;
    if (mode != Boundary::clamp)
        return mode == Boundary::trap ? SurfaceOutcome::trapped : SurfaceOutcome::dropped;
    z = z < 0 ? 0 : depth - 1;
    return SurfaceOutcome::inside;
}

}  // namespace texscope
