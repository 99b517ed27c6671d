// Statistics of texels in host memory, on all cores.
#pragma once

#include "core/image/image.h"
#include "core/image/statistics.h"

namespace texscope {

Statistics measure_rows(const u8* rows, const Shape& shape, const HistogramRange& range);
/// Both images must have the same size.
Difference compare_rows(const u8* a, const Shape& shape_a, const u8* b, const Shape& shape_b,
                        int channels);

/// The mean of the finite values; NaN if there are none.
double mean(const ChannelStatistics& channel, Size size);
double root_mean_square(const Difference& difference);

}  // namespace texscope
