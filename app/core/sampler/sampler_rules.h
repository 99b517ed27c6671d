// The names of a sampler's settings, and which settings CUDA accepts for a format.
#pragma once

#include "core/image/format.h"
#include "core/sampler/sampler.h"
#include "core/text.h"

namespace texscope {

template <>
struct Names<Filter> {
    static constexpr std::string_view what = "filter";
    static constexpr std::array<std::string_view, 2> names{"point", "linear"};
};

template <>
struct Names<Address> {
    static constexpr std::string_view what = "address mode";
    static constexpr std::array<std::string_view, 4> names{"wrap", "clamp", "mirror", "border"};
};

template <>
struct Names<ReadMode> {
    static constexpr std::string_view what = "read mode";
    static constexpr std::array<std::string_view, 2> names{"element", "normalized"};
};

/// Normalized for the formats that GL would normalize, element for the rest.
ReadMode natural_read_mode(const Format& format);

/// Why CUDA refuses the choice; empty if it does not.
std::string why_refused(const Format& format, ReadMode read_mode);
std::string why_refused(const Format& format, ReadMode read_mode, Filter filter);
/// The driver API has no read mode of its own, and ignores its flag where the runtime refuses it.
ReadMode read_mode_in_effect(const Format& format, ReadMode requested);

/// The type to give to tex2D, such as `float4`.
std::string fetch_type(const Format& format, ReadMode read_mode,
                       FetchForm::Kind form = FetchForm::Kind::plain);

bool is_accepted(const Format& format, const Sampler& sampler);

}  // namespace texscope
