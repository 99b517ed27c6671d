// Where in a picture the accesses of a finding went.
#pragma once

#include "trace/texels/pictures.h"

namespace texscope::trace {

/// One slice of one level of a resource, at one call.
struct MarkedPicture {
    CallIndex call = 0;
    ResourceIndex resource = 0;
    int level = 0;
    u64 slice = 0;
    PictureLayout layout;
};

/// Rectangles of texels. Those of stray accesses lie outside the picture, and padding lies to its
/// right.
std::vector<Region> marked_texels(const Capture& capture, const Finding& finding,
                                  const MarkedPicture& picture);

}  // namespace texscope::trace
