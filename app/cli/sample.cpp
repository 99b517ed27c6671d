#include <fmt/format.h>

#include "cli/commands.h"

namespace texscope {

namespace {

FetchForm form_for(const Shape& shape, const Options& options) {
    FetchForm form;
    if (options.gathered_channel) form = {FetchForm::Kind::gather, *options.gathered_channel};
    const auto given = [](const std::vector<double>& numbers) { return !numbers.empty(); };
    if (std::ranges::any_of(options.gradients, given)) form.kind = FetchForm::Kind::gradients;
    if (const std::string_view why = why_lacks_form(shape, form.kind); !why.empty())
        throw UsageError(fmt::format("the texture is {}, and {}", to_string(shape), why));
    for (int i = 0; i < 2; ++i) {
        const std::vector<double>& numbers = options.gradients[i];
        if (given(numbers) && std::ssize(numbers) != coordinates_of(shape.geometry))
            throw UsageError(fmt::format("--dpd{} takes {} for {}, and not '{}'", "xy"[i],
                                         count_of(coordinates_of(shape.geometry), "number"),
                                         to_string(shape), fmt::join(numbers, ",")));
        std::ranges::transform(numbers, form.along[i],
                               [](double number) { return static_cast<float>(number); });
    }
    return form;
}

std::vector<Coordinates> places_in(const Shape& shape, const Options& options) {
    if (options.level && shape.levels == 1)
        throw UsageError(fmt::format("--level needs a texture with mipmap levels; {}",
                                     shape.geometry == Geometry::linear_memory
                                         ? "linear memory has none"
                                         : "--levels all makes them"));
    const std::string function = fetch_function(shape.level(0));
    const std::vector<std::string_view> names = fetch_parameters(function);
    std::vector<Coordinates> places;
    for (const std::vector<double>& numbers : options.at) {
        if (numbers.size() != names.size())
            throw UsageError(fmt::format("--at takes {} for {}, which {} reads, and not '{}'",
                                         fmt::join(names, ","), to_string(shape), function,
                                         fmt::join(numbers, ",")));
        places.push_back(coordinates_from(function, numbers));
        places.back().level = static_cast<float>(options.level.value_or(0));
    }
    return places;
}

SamplerChoice sampler_for(const Settings& settings, const Options& options, Log& log) {
    std::set<std::string> names;
    for (const Pass& pass : settings.passes) {
        for (const auto& [name, own] : pass.own_samplers) {
            if (name == options.sampler_of) return own;
            names.insert(name);
        }
    }
    const std::string others = fmt::to_string(fmt::join(names, ", "));
    if (!options.sampler_of.empty())
        throw UsageError(fmt::format("'{}' has no sampler of its own{}", options.sampler_of,
                                     names.empty() ? "" : "; these do: " + others));
    if (!names.empty())
        log.warning("sampler",
                    "this is the common sampler; --sampler takes the own one of " + others);
    return settings.sampler;
}

}  // namespace

int sample_command(const Options& options, Log& log) {
    Settings settings = options.workspace.settings;
    // Nothing is shown and nothing is written, so there is no need of GL or of a real output.
    settings.transport = Transport::automatic;
    settings.sampler = sampler_for(settings, options, log);
    settings.output_size = Size{1, 1};
    settings.output_kind = {};
    settings.passes = {Pass()};
    settings.selected_pass = 0;
    Pipeline pipeline(log, std::nullopt);
    pipeline.configure(settings);

    Report report = report_of(pipeline);
    report.plan->output = report.plan->input;
    report.samples.emplace();
    if (!has_error(report.findings)) {
        const FetchForm form = form_for(pipeline.plan().input, options);
        report.samples =
            probe_texture(pipeline.texture(input_key), !pipeline.device().info().target.is_cpu(),
                          pipeline.plan().sampler, places_in(pipeline.plan().input, options), form);
    }
    report.log = log.entries();
    return print_report(report, options.json);
}

}  // namespace texscope
