#include "cli/commands.h"

namespace texscope {

int sample_command(const Options& options, Log& log) {
    Settings settings = options.workspace.settings;
    // Nothing is shown and nothing is written, so there is no need of GL or of a real output.
    settings.transport = Transport::staged;
    settings.output_size = Size{1, 1};
    Pipeline pipeline(log, std::nullopt);
    pipeline.configure(settings);

    Report report = report_of(pipeline);
    report.plan->output = report.plan->input;
    report.samples.emplace();
    if (!has_error(report.findings)) {
        report.samples =
            probe_texture(pipeline.texture(input_key), !pipeline.device().info().target.is_cpu(),
                          pipeline.plan().sampler, options.at);
    }
    report.log = log.entries();
    return print_report(report, options.json);
}

}  // namespace texscope
