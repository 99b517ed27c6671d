// What texscope.cuh is told about the formats and the sampler.
#include <fmt/format.h>

#include "pipeline/plan/plan.h"

namespace texscope {
namespace {

/// The stored value of full brightness, as a float literal.
std::string stored_white(const Format& format) {
    return fmt::format("{}.0f",
                       format.is_float() ? 1 : channel_bits(format.layout, format.white()));
}

}  // namespace

std::vector<std::string> format_defines(const Plan& plan) {
    const Format& in = *plan.input.format;
    const Format& out = *plan.output.format;
    const ReadMode read_mode = plan.sampler.read_mode;
    const auto is_half = [](const Format& format) {
        return format.is_float() && format.layout.channel_bytes == 2;
    };
    const bool decodes_srgb =
        in.layout.numeric == Numeric::srgb && read_mode == ReadMode::normalized;
    std::string fetched_white = stored_white(in);
    if (fetches_floats(in.layout, read_mode)) {
        // A normalized read divides by the channel's whole range, of which an integer's white is a
        // part.
        fetched_white = fmt::format(
            "{:#}f", in.is_integer() ? in.white() / channel_bits(in.layout, 1e10) : 1.0);
    }
    return {"TEXSCOPE_TEXEL=" + out.storage_type(),
            "TEXSCOPE_WHITE=" + stored_white(out),
            fmt::format("TEXSCOPE_HALF={:d}", is_half(out)),
            "TEXSCOPE_INPUT_TEXEL=" + in.storage_type(),
            "TEXSCOPE_INPUT_WHITE=" + stored_white(in),
            fmt::format("TEXSCOPE_INPUT_HALF={:d}", is_half(in)),
            fmt::format("TEXSCOPE_SAME_FORMAT={:d}", &in == &out),
            "TEXSCOPE_FETCHED=" + fetch_type(in, read_mode),
            "TEXSCOPE_FETCHED_WHITE=" + fetched_white,
            fmt::format("TEXSCOPE_ENCODE_SRGB={:d}",
                        decodes_srgb && out.layout.numeric == Numeric::srgb),
            fmt::format("TEXSCOPE_NORMALIZED={:d}", plan.sampler.normalized),
            fmt::format("TEXSCOPE_INPUT_KIND={}", static_cast<int>(plan.input.geometry))};
}

}  // namespace texscope
