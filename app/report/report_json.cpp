// The JSON keys here are a contract: they may be added to, and never renamed.
#include <fmt/format.h>

#include "core/image/measure.h"
#include "core/image/value_text.h"
#include "core/json.h"
#include "report/report.h"

namespace texscope {
namespace {

Json pair_of(Point point) { return Json::array({point.x, point.y}); }
Json pair_of(Dim3 sides) { return Json::array({sides.x, sides.y}); }
Json pair_of(Size size) { return Json::array({size.width, size.height}); }

/// With the digits that identify the float, not those of the double that it widens to.
Json float_json(float value) {
    return json_number(std::isfinite(value) ? *parse_number(fmt::format("{}", value)) : value);
}

Json values_json(TexelLayout layout, const Words& words, int channels) {
    Json values = Json::array();
    for (int c = 0; c < channels; ++c) {
        const double value = channel_value(layout, words.word[c]);
        const bool whole = layout.numeric == Numeric::uint || layout.numeric == Numeric::sint;
        values.push_back(whole ? json_number(value) : float_json(static_cast<float>(value)));
    }
    return values;
}

Json bits_json(TexelLayout layout, const Words& words, int channels) {
    Json bits = Json::array();
    for (int c = 0; c < channels; ++c) bits.push_back(bits_text(layout, words.word[c]));
    return bits;
}

Json taps_json(const std::vector<Tap>& taps, TexelLayout layout) {
    Json all = Json::array();
    for (const Tap& tap : taps) {
        all.push_back(
            {{"texel", pair_of(tap.texel ? Point{tap.texel->x, tap.texel->y} : tap.unwrapped)},
             {"weight", tap.weight / 256.0},
             {"weight_256", json_number(tap.weight)},
             {"border", !tap.texel},
             {"value", values_json(layout, tap.stored, layout.channels)},
             {"stored_bits", bits_json(layout, tap.stored, layout.channels)}});
        if (tap.texel && tap.has_depth) all.back()["slice"] = tap.texel->z;
        if (tap.texel && tap.texel->level > 0) all.back()["level"] = tap.texel->level;
    }
    return all;
}

Json arguments_json(std::string_view function, const Coordinates& at) {
    Json all = Json::array();
    for (const double number : fetch_arguments(function, at))
        all.push_back(static_cast<float>(number) == number ? float_json(static_cast<float>(number))
                                                           : json_number(number));
    return all;
}

Json probe_json(const Probe& probe) {
    std::vector<std::string> addressing;
    for (const auto& step : probe.axis_steps) addressing.push_back(step.second);
    const TexelLayout layout = probe.shape.format->layout;
    const TexelLayout fetched = probe.result_layout();
    Json json{{"at", arguments_json(probe.function(), probe.at)},
              {"function", probe.function()},
              {"value", values_json(fetched, probe.result(), 4)},
              {"bits", bits_json(fetched, probe.result(), 4)},
              {"source", probe.hardware ? "hardware" : "model"},
              {"model_bits", bits_json(fetched, probe.model, 4)},
              {"taps", taps_json(probe.taps, layout)},
              {"addressing", addressing},
              {"arithmetic", probe.channel_steps}};

    return json;
}

Json history_json(const TexelHistory& history) {
    Json json{{"texel", pair_of(history.texel)}, {"available", history.unavailable.empty()}};
    if (!history.unavailable.empty()) json["reason"] = history.unavailable;
    json["write_count"] = history.write_count;
    json["writers"] = Json::array();
    for (const TexelWriter& writer : history.writers) {
        json["writers"].push_back({{"block", pair_of(writer.thread.block)},
                                   {"thread", pair_of(writer.thread.thread)},
                                   {"file", writer.where.file},
                                   {"line", writer.where.line}});
    }
    json["access_count"] = history.access_count;
    json["accesses"] = Json::array();
    for (const HistoryAccess& access : history.accesses) {
        json["accesses"].push_back(
            {{"call", access.site.function},
             {"file", access.site.where.file},
             {"line", access.site.where.line},
             {"texture", access.texture},
             {"parameter", access.parameter},
             {"at", arguments_json(access.site.function, access.at)},
             {"value", values_json(access.type, access.value, access.type.channels)},
             {"taps", taps_json(access.taps, access.format->layout)}});
    }
    return json;
}

Json comparison_json(const Comparison& comparison) {
    const Difference& difference = comparison;
    Json json{{"count", difference.texels},
              {"maximum", json_number(difference.largest)},
              {"rms", json_number(root_mean_square(difference))}};
    json["channels"] = std::string("RGBA").substr(0, comparison.channels);
    if (comparison.levels > 0)
        json["maximum_levels"] = std::llround(difference.largest * comparison.levels);
    if (difference.texels > 0)
        json["channel"] = std::string(1, "RGBA"[difference.largest_channel % 4]);
    if (difference.texels > 0)
        json["texel"] = Json::array(
            {difference.first % comparison.size.width, difference.first / comparison.size.width});
    return json;
}

Json shape_json(const Shape& shape) {
    Json json{{"format", shape.format->name}, {"size", pair_of(shape.size)}};
    if (!shape.is_flat())
        json.update(
            {{"kind", name_of(shape.geometry)}, {"depth", shape.depth}, {"levels", shape.levels}});
    return json;
}

void add_plan(const Plan& plan, Json& json) {
    json["input"] = shape_json(plan.input);
    json["output"] = shape_json(plan.output);
    json["sampler"] = {{"filter", name_of(plan.sampler.filter)},
                       {"address", Json::array({name_of(plan.sampler.address_x),
                                                name_of(plan.sampler.address_y)})},
                       {"read_mode", name_of(plan.sampler.read_mode)},
                       {"normalized", plan.sampler.normalized}};
    if (plan.launch.block.x > 0)
        json["launch"] = {{"grid", pair_of(plan.launch.grid)},
                          {"block", pair_of(plan.launch.block)},
                          {"shared", plan.launch.shared_bytes}};
    if (plan.launch.grid.z > 1 || plan.launch.block.z > 1)
        json["launch"].update({{"grid_z", plan.launch.grid.z}, {"block_z", plan.launch.block.z}});
}

}  // namespace

Json finding_json(const Finding& finding) {
    Json json{{"id", rule_info(finding.rule).id},
              {"severity", name_of(finding.severity)},
              {"message", finding.message},
              {"hint", finding.hint}};
    if (!finding.where.file.empty()) json["file"] = finding.where.file;
    if (finding.where.line > 0) json["line"] = finding.where.line;
    for (const SourceLine& other : finding.other_lines)
        json["other_lines"].push_back({{"file", other.file}, {"line", other.line}});
    if (finding.slice > 0) json["slice"] = finding.slice;
    if (finding.level > 0) json["level"] = finding.level;
    if (finding.texel) json["texel"] = pair_of(*finding.texel);
    if (finding.texel) json["texture"] = finding.texture;
    if (finding.first_thread) json["block"] = pair_of(finding.first_thread->block);
    if (finding.first_thread) json["thread"] = pair_of(finding.first_thread->thread);
    if (finding.first_thread && finding.first_thread->block.z > 0)
        json["block_z"] = finding.first_thread->block.z;
    if (finding.first_thread && finding.first_thread->thread.z > 0)
        json["thread_z"] = finding.first_thread->thread.z;
    if (finding.pass) json["pass"] = *finding.pass + 1;
    if (finding.call) json["call"] = *finding.call + 1;
    if (finding.launched_at.line > 0)
        json["launched_at"] = {{"file", finding.launched_at.file},
                               {"line", finding.launched_at.line}};
    if (finding.resource) json["resource"] = *finding.resource + 1;
    json["count"] = finding.count;
    if (finding.caused_by) json["caused_by"] = rule_info(*finding.caused_by).id;
    return json;
}

std::string report_json(const Report& report) {
    Json json{{"device", report.device},
              {"device_name", report.device_name},
              {"transport", name_of(report.transport)}};
    if (!report.kernel.empty()) json["kernel"] = report.kernel;
    if (report.plan) add_plan(*report.plan, json);
    for (const auto& [pass, status] : report.passes) {
        Json entry{{"name", pass.title()},  {"enabled", pass.enabled},
                   {"repeat", pass.repeat}, {"reads", pass.reads},
                   {"writes", pass.writes}, {"kernel_ms", status.kernel_seconds * 1000}};
        add_plan(status.plan, entry);
        json["passes"].push_back(std::move(entry));
    }
    json["steps"] = report.steps;
    if (report.steps > 0) json["kernel_ms"] = report.kernel_seconds * 1000;
    if (report.samples) {
        json["samples"] = Json::array();
        for (const Probe& probe : *report.samples) json["samples"].push_back(probe_json(probe));
    }
    if (report.history) json["history"] = history_json(*report.history);
    if (report.debug) json["debug"] = *report.debug;
    for (const auto& [against, comparison] : report.comparisons)
        json["differences"][against] = comparison_json(comparison);
    json["findings"] = Json::array();
    for (const Finding& finding : report.findings)
        json["findings"].push_back(finding_json(finding));
    json["log"] = Json::array();
    for (const LogEntry& entry : report.log) {
        json["log"].push_back({{"severity", name_of(entry.severity)},
                               {"source", entry.source},
                               {"text", entry.text},
                               {"count", entry.count}});
    }
    return dump_json(json);
}

int print_failure(std::string_view message, bool json, const Log& log) {
    if (!log.contains(message)) fmt::print(stderr, "texscope: {}\n", printable(message));
    if (json) fmt::print("{}\n", dump_json({{"error", message}, {"findings", Json::array()}}));
    return exit_cannot_start;
}

}  // namespace texscope
