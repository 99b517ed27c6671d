// rcp.approx.ftz.f32, by which a GPU brings a direction onto a cubemap.
#pragma once

namespace texscope {

/// The same bits as an H100's, for each of the 2^23 fractions.
float approximate_reciprocal(float value);

}  // namespace texscope
