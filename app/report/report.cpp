#include "report/report.h"

#include <fmt/format.h>

#include "core/image/value_text.h"

namespace texscope {
namespace {

std::string indented(std::string_view text, std::string_view indent) {
    return fmt::format("{}", fmt::join(split(text, '\n'), "\n" + std::string(indent)));
}

void print_taps(std::string_view indent, std::span<const Tap> taps, TexelLayout layout) {
    const std::vector<std::string> weights = tap_weight_texts(taps);
    std::size_t width = 14;
    for (const Tap& tap : taps) width = std::max(width, tap_place_text(tap).size());
    for (auto weight = weights.begin(); const Tap& tap : taps)
        fmt::print("{}{:<{}} weight {}   bits {}   value {}\n", indent, tap_place_text(tap), width,
                   *weight++, texel_bits_text(layout, tap.stored),
                   texel_value_text(layout, tap.stored));
}

void print_probe(const Probe& probe) {
    const TexelLayout layout = probe.shape.format->layout;
    const TexelLayout fetched = probe.result_layout();
    const std::string function = probe.function();
    fmt::print("{}<{}>({}{}) = {}\n", function,
               fetch_type(*probe.shape.format, probe.sampler.read_mode, probe.form.kind),
               fetch_arguments_text(function, probe.at),
               form_arguments_text(probe.shape, probe.form),
               texel_value_text(fetched, probe.result()));
    for (const auto& [about, line] : probe.axis_steps) fmt::print("  {}: {}\n", about, line);
    print_taps("  ", probe.taps, layout);
    for (std::size_t c = 0; c < probe.channel_steps.size(); ++c)
        fmt::print("  {}: {}\n", probe.step_name(c), indented(probe.channel_steps[c], "     "));
    fmt::print("  model     {}\n", texel_bits_text(fetched, probe.model));

    if (!probe.hardware) return;
    const bool same =
        texel_bits_text(fetched, *probe.hardware) == texel_bits_text(fetched, probe.model);
    fmt::print("  hardware  {}  ({})\n", texel_bits_text(fetched, *probe.hardware),
               same ? "the same" : "DIFFERENT");
}

void print_history(const TexelHistory& history, const Shape& shape) {
    const int height = shape.size.height;
    fmt::print(
        "history of texel {}:\n",
        place_text(shape, {history.texel.x, history.texel.y % height, history.texel.y / height}));
    if (!history.unavailable.empty() || history.writers.empty()) {
        fmt::print("  {}\n", history.unavailable.empty() ? "no thread wrote it"
                                                         : "not available: " + history.unavailable);
        return;
    }
    for (const TexelWriter& writer : history.writers) {
        fmt::print("  written by {} at {}:{}\n", to_string(writer.thread),
                   printable(writer.where.file), writer.where.line);
    }
    if (history.write_count > history.writers.size())
        fmt::print("  and {}\n",
                   count_of(history.write_count - history.writers.size(), "more time"));
    for (const HistoryAccess& access : history.accesses) {
        fmt::print("  line {}: {} {} {}\n", access.site.where.line, call_text(access),
                   access.writes() ? "<-" : "->", texel_value_text(access.type, access.value));
        if (access.writes()) continue;
        print_taps("      ", access.taps, access.format->layout);
    }
    if (history.access_count > history.accesses.size())
        fmt::print("  and {} more\n", with_commas(history.access_count - history.accesses.size()));
    if (history.taps_are_newer)
        fmt::print(
            "  the kernel works in place, so the taps show texels as they are after the step\n");
}

Report report_on(const DeviceInfo& device, Transport transport, const Settings& settings,
                 const std::vector<PassStatus>& passes) {
    Report report{device.id, device.name, transport};
    if (passes.empty()) return report;
    const PassStatus& last = passes[settings.last_pass()];
    report.kernel = last.program ? last.program->signature.entry : "";
    report.plan = last.plan;
    for (std::size_t i = 0; settings.has_pass_list() && i < passes.size(); ++i)
        report.passes.emplace_back(settings.passes[i], passes[i]);
    return report;
}

}  // namespace

Report report_of(const Pipeline& pipeline) {
    Report report = report_on(pipeline.device().info(), pipeline.transport(), pipeline.settings(),
                              pipeline.passes());
    report.steps = pipeline.progress().step;
    report.kernel_seconds = pipeline.kernel_seconds();
    report.findings = pipeline.findings();
    return report;
}

Report report_of(const Snapshot& snapshot) {
    Report report =
        report_on(snapshot.device, snapshot.transport, snapshot.settings, snapshot.passes);
    report.steps = snapshot.progress.step;
    report.kernel_seconds = snapshot.kernel_seconds;
    report.findings = snapshot.findings;
    report.history = snapshot.inspection.history;
    return report;
}

int print_report(const Report& report, bool json) {
    for (const Finding& finding : report.findings) fmt::print(stderr, "{}\n", to_string(finding));
    if (json) {
        fmt::print("{}\n", report_json(report));
    } else {
        for (const Probe& probe : report.samples.value_or(std::vector<Probe>())) print_probe(probe);
        if (report.history) print_history(*report.history, report.plan->output);
        for (const auto& [against, comparison] : report.comparisons)
            fmt::print("against the {}: {}\n", against == "cpu" ? "CPU" : against,
                       describe(comparison));
        if (report.steps > 0 && report.plan) {
            const bool is_list = !report.passes.empty();
            fmt::print("{} of {} on {} ({}), {}, {:.3g} ms a {}\n", count_of(report.steps, "step"),
                       is_list ? fmt::format("{} pass{}", report.passes.size(),
                                             report.passes.size() == 1 ? "" : "es")
                               : printable(report.kernel),
                       report.device, name_of(report.transport), to_string(report.plan->output),
                       report.kernel_seconds * 1000, is_list ? "step" : "launch");
        }
    }
    return has_error(report.findings) ? exit_finding : exit_done;
}

void print_log_entry(const LogEntry& entry) {
    const std::string severity =
        entry.severity == Severity::note ? "" : fmt::format("{}: ", name_of(entry.severity));
    fmt::print(stderr, "{}: {}{}\n", printable(entry.source), severity, printable(entry.text));
}

}  // namespace texscope
