#include "core/image/measure.h"

#include <cmath>

namespace texscope {

Statistics measure_rows(const u8* rows, const Shape& shape, const HistogramRange& range) {
    const TexelLayout layout = shape.format->layout;
    const double bins_per_unit = histogram_bins / (range.high - range.low);
    Statistics total;
#pragma omp parallel
    {
        Statistics mine;
#pragma omp for nowait
        for (std::size_t i = 0; i < shape.stacked().area(); ++i) {
            const Words stored = load_texel(layout, rows + i * layout.bytes());
            for (int c = 0; c < layout.channels; ++c) {
                const double value = channel_value(layout, stored.word[c]);
                if (!mine.channel[c].add(value)) continue;
                const int bin = histogram_bin(value, range, bins_per_unit);
                if (bin >= 0) ++mine.histogram[c][bin];
            }
        }
#pragma omp critical
        for (int c = 0; c < layout.channels; ++c) {
            total.channel[c].merge(mine.channel[c]);
            for (int bin = 0; bin < histogram_bins; ++bin)
                total.histogram[c][bin] += mine.histogram[c][bin];
        }
    }
    return total;
}

Difference compare_rows(const u8* a, const Shape& shape_a, const u8* b, const Shape& shape_b,
                        int channels) {
    const TexelLayout layout_a = shape_a.format->layout;
    const TexelLayout layout_b = shape_b.format->layout;
    Difference total;
#pragma omp parallel
    {
        Difference mine;
#pragma omp for nowait
        for (std::size_t i = 0; i < shape_a.stacked().area(); ++i) {
            mine.add(i, layout_a, load_texel(layout_a, a + i * layout_a.bytes()), layout_b,
                     load_texel(layout_b, b + i * layout_b.bytes()), channels);
        }
#pragma omp critical
        total.merge(mine);
    }
    return total;
}

double mean(const ChannelStatistics& channel, Size size) {
    return channel.sum / static_cast<double>(size.area() - channel.nans - channel.infinities);
}

double root_mean_square(const Difference& difference) {
    if (difference.finite_values == 0) return 0;
    return std::sqrt(difference.sum_of_squares / static_cast<double>(difference.finite_values));
}

}  // namespace texscope
