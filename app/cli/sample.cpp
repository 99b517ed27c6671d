#include <fmt/format.h>

#include "cli/commands.h"

namespace texscope {

namespace {

std::vector<Coordinates> places_in(const Shape& shape, const Options& options) {
    if (options.level && shape.levels == 1)
        throw UsageError("--level needs a texture with mipmap levels; --levels all makes them");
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

}  // namespace

int sample_command(const Options& options, Log& log) {
    Settings settings = options.workspace.settings;
    // Nothing is shown and nothing is written, so there is no need of GL or of a real output.
    settings.transport = Transport::staged;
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
        report.samples =
            probe_texture(pipeline.texture(input_key), !pipeline.device().info().target.is_cpu(),
                          pipeline.plan().sampler, places_in(pipeline.plan().input, options));
    }
    report.log = log.entries();
    return print_report(report, options.json);
}

}  // namespace texscope
