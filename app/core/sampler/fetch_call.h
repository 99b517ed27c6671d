// A fetch as it is written in CUDA C++.
#pragma once

#include "core/image/image.h"
#include "core/sampler/sampler.h"
#include "core/text.h"

namespace texscope {

/// "tex2D", "tex3DLod" or whichever function reads such a texture.
std::string fetch_function(const Shape& shape, FetchForm::Kind form = FetchForm::Kind::plain);
/// Empty if such a texture has that form.
std::string_view why_lacks_form(const Shape& shape, FetchForm::Kind form);
/// What follows the handle in a call of that function, which may be a surface's too.
std::vector<double> fetch_arguments(std::string_view function, const Coordinates& at);
/// Their names: "x", "y", "z", "layer", "index" or "level".
std::vector<std::string_view> fetch_parameters(std::string_view function);
/// The inverse of fetch_arguments. Those that are missing are 0.
Coordinates coordinates_from(std::string_view function, std::span<const double> arguments);
/// Where a fetch meets the centre of that texel.
Coordinates centre_of(const Shape& shape, const Sampler& sampler, const TexelPlace& place);

/// "+X" to "-Z".
std::string_view face_name(int face);
/// The arguments, with the digits that identify each float.
std::string fetch_arguments_text(std::string_view function, const Coordinates& at);
/// What follows those: ", {0.5, 0}, {0, 1}", ", 2" or nothing.
std::string form_arguments_text(const Shape& shape, const FetchForm& form);

template <>
struct Names<FetchForm::Kind> {
    static constexpr std::string_view what = "form of fetch";
    static constexpr std::array<std::string_view, 3> names{"plain", "gradients", "gather"};
};

}  // namespace texscope
