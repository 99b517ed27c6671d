#include "pipeline/plan/plan.h"

#include <fmt/format.h>

namespace texscope {
namespace {

using Kind = Parameter::Kind;

std::optional<TexelLayout> pointer_element(const Plan& plan, const Signature& signature,
                                           const std::string& texture) {
    const Parameter* pointer = parameter_for(plan, signature, texture, Kind::pointer);
    return pointer != nullptr ? pointer->element : std::nullopt;
}

std::optional<TexelLayout> input_fetch_type(const Plan& plan, const Signature& signature) {
    const Parameter* texture = parameter_for(plan, signature, input_key, Kind::texture);
    return texture != nullptr ? type_for(signature.usage.fetch_types, texture->name) : std::nullopt;
}

/// The type that the kernel reads or writes the texture with, through a pointer or a surface.
std::optional<TexelLayout> access_type(const Plan& plan, const Signature& signature,
                                       const std::string& texture) {
    const Parameter* surface = parameter_for(plan, signature, texture, Kind::surface);
    return surface != nullptr ? type_for(signature.usage.surface_types, surface->name)
                              : pointer_element(plan, signature, texture);
}

/// A test pattern can take any format, so it takes the one that the kernel's types suggest.
const Format* suggested_format(const Plan& plan, const Signature& signature) {
    if (const Format* format = format_for_element(access_type(plan, signature, input_key)))
        return format;
    const std::optional<TexelLayout> fetched = input_fetch_type(plan, signature);
    const std::optional<TexelLayout> written = access_type(plan, signature, output_key);
    const Format* output = format_for_element(written);
    if (!fetched) return output;
    if (fetched->numeric == Numeric::floating && output != nullptr &&
        output->channels() == fetched->channels && !output->is_integer()) {
        return written->channel_bytes == 2 ? &format_with(Numeric::floating, fetched->channels, 2)
                                           : output;
    }
    const bool plain_words = fetched->channel_bytes == 4 && fetched->numeric == Numeric::uint;
    return plain_words ? &format_with(Numeric::uint, fetched->channels, 4)
                       : format_for_element(fetched);
}

/// Whether the output has the wrong format for the kernel to write, if it has the input's.
bool output_needs_own_format(const Plan& plan, const Signature& signature, bool from_file) {
    const std::optional<TexelLayout> written = access_type(plan, signature, output_key);
    const Format& format = *plan.input.format;
    // Against a file's format, a surface of another type is a mistake that must be reported.
    if (parameter_for(plan, signature, output_key, Kind::surface) != nullptr)
        return !from_file && written && !suits_storage(*written, format.layout);
    const std::optional<TexelLayout> read =
        parameter_for(plan, signature, input_key, Kind::texture) != nullptr
            ? input_fetch_type(plan, signature)
            : pointer_element(plan, signature, input_key);
    const bool colour_to_grey = read && written && read->channels > 1 && written->channels == 1 &&
                                written->bytes() < format.texel_bytes() && format.channels() > 1;
    return colour_to_grey || !element_fits(written, format);
}

/// Only formats that the user has left open are guessed.
void guess_formats(const Settings& settings, bool from_file, const Signature& signature,
                   Plan& plan) {
    const auto adopt = [&](Shape& shape, const Format* format, std::string_view which) {
        if (format == nullptr || format == shape.format) return;
        shape.format = format;
        plan.findings.emplace_back(
            Rule::binding_guessed,
            fmt::format("the {} is {}, to suit the kernel's types", which, format->name),
            fmt::format("choose another with --{}format", which == "output" ? "output-" : ""),
            signature.where);
    };
    if (settings.format != nullptr || (!from_file && settings.pattern_format != nullptr)) return;
    if (const auto read = pointer_element(plan, signature, input_key); !from_file) {
        adopt(plan.input, suggested_format(plan, signature), "input");
    } else if (!element_fits(read, *plan.input.format)) {
        adopt(plan.input, format_for_element(read), "input");
    }
    if (settings.output_format != nullptr) return;
    plan.output.format = plan.input.format;
    if (output_needs_own_format(plan, signature, from_file))
        adopt(plan.output, format_for_element(access_type(plan, signature, output_key)), "output");
}

}  // namespace

const Parameter* parameter_for(const Plan& plan, const Signature& signature,
                               const std::string& texture, Kind kind) {
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        if (plan.bindings[i].texture == texture && signature.parameters[i].kind == kind)
            return &signature.parameters[i];
    }
    return nullptr;
}

const Format* format_for_element(const std::optional<TexelLayout>& element) {
    if (!element || element->channel_bytes > 4) return nullptr;
    if (element->numeric != Numeric::uint)
        return &format_with(element->numeric, element->channels, element->channel_bytes);
    if (element->channel_bytes < 4)
        return &format_with(Numeric::unorm, element->channels, element->channel_bytes);
    // In image code a lone unsigned word is nearly always a packed colour.
    return element->channels == 1 ? &format_named("rgba8")
                                  : &format_with(Numeric::uint, element->channels, 4);
}

bool element_fits(const std::optional<TexelLayout>& element, const Format& format) {
    if (!element) return true;
    const bool floats = element->numeric == Numeric::floating;
    const bool packed =
        !floats && element->channels == 1 && element->bytes() == format.texel_bytes();
    if (format.is_float() && !floats)
        return element->channel_bytes == 2 && format.layout.channel_bytes == 2 &&
               element->channels <= format.channels();
    return packed ||
           (floats == format.is_float() && element->channel_bytes == format.layout.channel_bytes &&
            element->channels <= format.channels() &&
            (element->channels == 1 || element->channels >= format.channels() - 1));
}

std::optional<TexelLayout> type_for(const std::map<std::string, TexelLayout>& types,
                                    const std::string& parameter) {
    if (const auto named = types.find(parameter); named != types.end()) return named->second;
    if (types.empty()) return std::nullopt;
    return types.begin()->second;
}

void require_accepted_parameters(const std::vector<std::string>& given, const Plan& plan,
                                 const Signature& signature) {
    if (!plan.usage_error.empty()) throw UsageError(plan.usage_error);
    require_known_names(given, plan, signature);
}

void require_known_names(const std::vector<std::string>& given, const Plan& plan,
                         const Signature& signature) {
    for (const std::string& name : plan.unused_names) {
        if (std::count(given.begin(), given.end(), name) == 0) continue;
        std::vector<std::string_view> names;
        for (const Parameter& parameter : signature.parameters) names.push_back(parameter.name);
        throw UsageError(
            fmt::format("{} uses no parameter or __constant__ variable named '{}'; it has {}",
                        signature.entry, name, fmt::join(names, ", ")));
    }
}

Plan make_plan(const Settings& settings, const std::optional<Shape>& file,
               const Signature* signature) {
    const Shape unless_chosen = file.value_or(
        Shape{settings.pattern_format != nullptr ? settings.pattern_format : &format_named("rgba8"),
              settings.pattern_size});
    Plan plan;
    plan.input = {settings.format != nullptr ? settings.format : unless_chosen.format,
                  settings.size.value_or(unless_chosen.size)};
    plan.output = {settings.output_format != nullptr ? settings.output_format : plan.input.format,
                   settings.output_size.value_or(plan.input.size)};
    if (signature == nullptr) {
        plan_sampler(settings.sampler, std::nullopt, plan);
        return plan;
    }
    plan_bindings(settings, *signature, plan);
    // A kernel that includes texscope.cuh was built for the plan as it is without a signature.
    if (!signature->usage.follows_format)
        guess_formats(settings, file.has_value(), *signature, plan);
    plan_sampler(
        settings.sampler,
        signature->usage.follows_format ? std::nullopt : input_fetch_type(plan, *signature), plan);
    note_sampler_guess(settings.sampler, *signature, plan);
    plan_launch(settings, *signature, plan);
    return plan;
}

}  // namespace texscope
