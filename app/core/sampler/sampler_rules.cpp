#include "core/sampler/sampler_rules.h"

#include <fmt/format.h>

namespace texscope {

ReadMode natural_read_mode(const Format& format) {
    return format.is_float() || format.is_integer() ? ReadMode::element : ReadMode::normalized;
}

std::string why_refused(const Format& format, ReadMode read_mode) {
    if (read_mode == ReadMode::element || (!format.is_float() && format.layout.channel_bytes < 4))
        return {};
    return fmt::format(
        "only 8 and 16-bit integers can be read as normalized floats, and {} holds "
        "{} (cudaErrorInvalidNormSetting)",
        format.name, format.is_float() ? "floats" : "32-bit integers");
}

std::string why_refused(const Format& format, ReadMode read_mode, Filter filter) {
    const bool can_return_floats = format.is_float() || format.layout.channel_bytes < 4;
    if (filter == Filter::point || (can_return_floats && fetches_floats(format.layout, read_mode)))
        return {};
    return fmt::format(
        "linear filtering needs a fetch that returns floats, and {} read as elements "
        "returns integers (cudaErrorInvalidFilterSetting)",
        format.name);
}

ReadMode read_mode_in_effect(const Format& format, ReadMode requested) {
    return why_refused(format, requested).empty() ? requested : ReadMode::element;
}

std::string fetch_type(const Format& format, ReadMode read_mode, FetchForm::Kind form) {
    const int channels = form == FetchForm::Kind::gather ? 4 : format.channels();
    if (fetches_floats(format.layout, read_mode))
        return cuda_type_name(Numeric::floating, channels, 4);
    return cuda_type_name(format.layout.is_signed_integer() ? Numeric::sint : Numeric::uint,
                          channels, format.layout.channel_bytes);
}

bool is_accepted(const Format& format, const Sampler& sampler) {
    return why_refused(format, sampler.read_mode).empty() &&
           why_refused(format, sampler.read_mode, sampler.filter).empty();
}

}  // namespace texscope
