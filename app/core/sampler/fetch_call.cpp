#include "core/sampler/fetch_call.h"

#include <fmt/format.h>

#include <cmath>

namespace texscope {
namespace {

/// Null for the two that are integers.
float Coordinates::*member_named(std::string_view name) {
    if (name == "x") return &Coordinates::x;
    if (name == "y") return &Coordinates::y;
    if (name == "z") return &Coordinates::z;
    return name == "level" ? &Coordinates::level : nullptr;
}

}  // namespace

std::string fetch_function(const Shape& shape, FetchForm::Kind form) {
    if (form == FetchForm::Kind::gather) return "tex2Dgather";
    // From Geometry::line on.
    constexpr std::string_view names[] = {
        "1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap", "CubemapLayered", "1Dfetch"};
    return fmt::format(
        "tex{}{}", names[static_cast<int>(shape.geometry) - 1],
        form == FetchForm::Kind::gradients ? "Grad" : (shape.levels > 1 ? "Lod" : ""));
}

std::string_view why_lacks_form(const Shape& shape, FetchForm::Kind form) {
    if (form == FetchForm::Kind::gather && (shape.geometry != Geometry::plane || shape.levels > 1))
        return "only a 2D texture with one level can be gathered from";
    if (form == FetchForm::Kind::gradients && shape.geometry == Geometry::linear_memory)
        return "linear memory is read by index, without gradients";
    return "";
}

std::string form_arguments_text(const Shape& shape, const FetchForm& form) {
    if (form.kind == FetchForm::Kind::gather) return fmt::format(", {}", form.channel);
    if (form.kind == FetchForm::Kind::plain) return "";
    const auto parts = [&](int i) {
        return fmt::join(form.along[i], form.along[i] + coordinates_of(shape.geometry), ", ");
    };
    return fmt::format(", {{{}}}, {{{}}}", parts(0), parts(1));
}

std::vector<std::string_view> fetch_parameters(std::string_view function) {
    if (contains(function, "1Dfetch")) return {"index"};
    std::vector<std::string_view> names{"x"};
    if (!contains(function, "1D")) names.emplace_back("y");
    if (contains(function, "3D") || contains(function, "Cubemap")) names.emplace_back("z");
    if (contains(function, "Layered")) names.emplace_back("layer");
    if (function.ends_with("Lod")) names.emplace_back("level");
    return names;
}

std::vector<double> fetch_arguments(std::string_view function, const Coordinates& at) {
    std::vector<double> arguments;
    for (const std::string_view name : fetch_parameters(function))
        arguments.push_back(member_named(name) != nullptr ? double{at.*member_named(name)}
                                                          : at.layer);
    return arguments;
}

std::string fetch_arguments_text(std::string_view function, const Coordinates& at) {
    std::vector<std::string> texts;
    for (const std::string_view name : fetch_parameters(function))
        texts.push_back(member_named(name) != nullptr ? fmt::to_string(at.*member_named(name))
                                                      : fmt::to_string(at.layer));
    return fmt::to_string(fmt::join(texts, ", "));
}

Coordinates coordinates_from(std::string_view function, std::span<const double> arguments) {
    Coordinates at;
    const std::vector<std::string_view> names = fetch_parameters(function);
    for (std::size_t i = 0; i < std::min(names.size(), arguments.size()); ++i) {
        if (member_named(names[i]) != nullptr) {
            at.*member_named(names[i]) = static_cast<float>(arguments[i]);
        } else {
            at.layer = static_cast<int>(std::fmin(std::fmax(arguments[i], -0x1p31), 0x1p31 - 1));
        }
    }
    return at;
}

Coordinates centre_of(const Shape& shape, const Sampler& sampler, const TexelPlace& place) {
    if (shape.geometry == Geometry::linear_memory)
        return {.layer = place.y * shape.size.width + place.x};
    const Shape own = shape.level(place.level);
    const auto centre = [&](int index, int side) {
        return (static_cast<float>(index) + 0.5F) /
               (sampler.normalized || is_cube(shape.geometry) ? static_cast<float>(side) : 1);
    };
    Coordinates at{centre(place.x, own.size.width), centre(place.y, own.size.height),
                   centre(place.z, own.depth), place.z};
    if (is_cube(shape.geometry)) {
        at = cube_direction(place.z % 6, at.x, at.y);
        at.layer = place.z / 6;
    }
    at.level = static_cast<float>(place.level) - sampler.level_bias;
    return at;
}

std::string_view face_name(int face) {
    constexpr std::string_view names[] = {"+X", "-X", "+Y", "-Y", "+Z", "-Z"};
    return names[face % 6];
}

}  // namespace texscope
