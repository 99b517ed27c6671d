#include "pipeline/plan/plan.h"

#include <fmt/format.h>

#include "compile/builtins.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

std::optional<TexelLayout> pointer_element(const Plan& plan, const Signature& signature,
                                           const std::string& texture) {
    const Parameter* pointer = parameter_for(plan, signature, texture, Kind::pointer);
    return pointer != nullptr ? pointer->element : std::nullopt;
}

std::optional<TexelLayout> input_fetch_type(const Plan& plan, const Signature& signature) {
    const Parameter* texture = parameter_for(plan, signature, plan.reads, Kind::texture);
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
    if (const Format* format = format_for_element(access_type(plan, signature, plan.reads)))
        return format;
    const std::optional<TexelLayout> fetched = input_fetch_type(plan, signature);
    const std::optional<TexelLayout> written = access_type(plan, signature, plan.writes);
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
    const std::optional<TexelLayout> written = access_type(plan, signature, plan.writes);
    const Format& format = *plan.input.format;
    // Against a file's format, a surface of another type is a mistake that must be reported.
    if (parameter_for(plan, signature, plan.writes, Kind::surface) != nullptr)
        return !from_file && written && !suits_storage(*written, format.layout);
    const std::optional<TexelLayout> read =
        parameter_for(plan, signature, plan.reads, Kind::texture) != nullptr
            ? input_fetch_type(plan, signature)
            : pointer_element(plan, signature, plan.reads);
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
    if (const auto read = pointer_element(plan, signature, plan.reads); !from_file) {
        adopt(plan.input, suggested_format(plan, signature), "input");
    } else if (!element_fits(read, *plan.input.format)) {
        adopt(plan.input, format_for_element(read), "input");
    }
    if (settings.output_format != nullptr) return;
    plan.output.format = plan.input.format;
    if (output_needs_own_format(plan, signature, from_file))
        adopt(plan.output, format_for_element(access_type(plan, signature, plan.writes)), "output");
}

/// A kernel that makes a picture from a volume or a cubemap gets a 2D output.
void guess_output_kind(const Settings& settings, const Signature& signature, Plan& plan) {
    const Usage& usage = signature.usage;
    if (plan.output.geometry == Geometry::plane || settings.output_size ||
        settings.output_kind != KindChoice() || usage.spread != Spread::grid_2d ||
        usage.writes_beyond_2d)
        return;
    // A store through a pointer does not show its dimensions, but the use of z does.
    if (usage.reads_z && parameter_for(plan, signature, output_key, Kind::surface) == nullptr)
        return;
    plan.output = {plan.output.format, plan.output.size};
}

void refuse_what_cannot_run(const Pass& pass, const Signature& signature, const Shapes& shapes,
                            Plan& plan) {
    const auto refuse = [&](std::string message, std::string hint) {
        plan.findings.emplace_back(Rule::launch_invalid, std::move(message), std::move(hint),
                                   signature.where);
    };
    if (find_builtin(pass.kernel.source) != nullptr && !signature.usage.reads_beyond_2d &&
        plan.input.geometry != Geometry::plane) {
        refuse(fmt::format("{} reads a 2D texture, and {} is {}", signature.entry, plan.reads,
                           to_string(plan.input)),
               "copy takes any array, and raycast a 3D one; or open a kernel of your own");
    }
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const auto shape = shapes.find(plan.bindings[i].texture);
        if (signature.parameters[i].kind == Kind::surface && shape != shapes.end() &&
            shape->second.geometry == Geometry::linear_memory)
            refuse(fmt::format("{} is a surface, and {} is linear memory, which has none",
                               signature.parameters[i].name, shape->first),
                   "use a texture or a pointer, or choose another kind");
    }
    if (!pass.swap.empty() && shapes.at(pass.swap[0]) != shapes.at(pass.swap[1]))
        refuse(fmt::format("{} and {} cannot swap: they are {} and {}", pass.swap[0], pass.swap[1],
                           to_string(shapes.at(pass.swap[0])), to_string(shapes.at(pass.swap[1]))),
               "give them one size and format");
}

/// All that does not depend on the kernel.
Plan bare_plan(const Settings& settings, const Pass& pass, const Shapes& shapes) {
    Plan plan{pass.reads, pass.writes, shapes.at(pass.reads), shapes.at(pass.writes)};
    plan_sampler(settings.sampler, std::nullopt, plan);
    return plan;
}

/// With `files`, the kernel's types settle what is left open of the input and the output.
Plan plan_pass(const Settings& settings, std::size_t index, const Signature& signature,
               const Shapes* files, Shapes& shapes) {
    const Pass& pass = settings.passes[index];
    Plan plan{pass.reads, pass.writes, shapes.at(pass.reads), shapes.at(pass.writes)};
    plan_bindings(settings, index, signature, plan);
    if (files != nullptr) {
        // A kernel that includes texscope.cuh was built for the formats as they are without a
        // signature.
        if (!signature.usage.follows_format)
            guess_formats(settings, files->contains(input_key), signature, plan);
        guess_output_kind(settings, signature, plan);
        shapes[input_key] = plan.input;
        shapes[output_key] = plan.output;
        add_resource_shapes(settings, *files, shapes);
    }
    plan_sampler(settings.sampler,
                 signature.usage.follows_format ? std::nullopt : input_fetch_type(plan, signature),
                 plan);
    note_sampler_guess(settings.sampler, signature, plan);
    plan_launch(pass, signature, plan);
    refuse_what_cannot_run(pass, signature, shapes, plan);
    return plan;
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

Plans make_plans(const Settings& settings, const Shapes& files,
                 std::span<const Signature* const> signatures) {
    require_known_textures(settings);
    const std::size_t count = settings.passes.size();
    Plans plans{plan_shapes(settings, files), std::vector<Plan>(count),
                std::vector<std::vector<std::string>>(count)};
    const auto plan_one = [&](std::size_t index, bool guesses) {
        plans.passes[index] = bare_plan(settings, settings.passes[index], plans.shapes);
        plans.format_defines[index] = format_defines(plans.passes[index]);
        if (signatures[index] != nullptr)
            plans.passes[index] = plan_pass(settings, index, *signatures[index],
                                            guesses ? &files : nullptr, plans.shapes);
    };
    const std::size_t guesser =
        std::ranges::find_if(
            settings.passes,
            [](const Pass& pass) { return pass.reads == input_key && pass.writes == output_key; }) -
        settings.passes.begin();
    if (guesser < count) plan_one(guesser, true);
    const auto writer = std::ranges::find(settings.passes, output_key, &Pass::writes);
    if (const std::size_t index = writer - settings.passes.begin();
        guesser == count && index < count && signatures[index] != nullptr) {
        plan_one(index, false);
        guess_output_kind(settings, *signatures[index], plans.passes[index]);
        plans.shapes[output_key] = plans.passes[index].output;
    }
    for (std::size_t index = 0; index < count; ++index) {
        if (index != guesser) plan_one(index, false);
    }
    return plans;
}

}  // namespace texscope
