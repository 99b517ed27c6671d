// The JSON keys here are a contract: they may be added to, and never renamed.
#include "cli/capture_report.h"

#include <fmt/format.h>

#include "core/json.h"
#include "report/report.h"
#include "report/sarif.h"
#include "trace/capture/arguments.h"
#include "trace/capture/describe.h"
#include "trace/capture/reader.h"
#include "trace/recording/control.h"
#include "trace/rules/rules.h"

namespace texscope {
namespace {

using trace::CallIndex;
using trace::Capture;

Json sides(Dim3 of) { return Json::array({of.x, of.y, of.z}); }

Json resource_json(const Capture& capture, ResourceIndex index) {
    const trace::RecordedResource& resource = capture.resources[index];
    Json json{{"id", index + 1},
              {"kind", name_of(resource.kind)},
              {"name", trace::resource_name(capture, index)},
              {"summary", trace::resource_summary(capture, index)},
              {"created", resource.created + 1},
              {"ended", resource.ended ? Json(*resource.ended + 1) : Json()}};
    for (const trace::ResourceSetting& setting : trace::settings_of(capture, index)) {
        json["requested"][setting.name] = setting.requested;
        if (!setting.in_effect.empty()) json["in_effect"][setting.name] = setting.in_effect;
    }
    Json& snapshots = json["snapshots"] = Json::array();
    for (const trace::TexelSnapshot& snapshot : resource.snapshots) {
        snapshots.push_back(
            {{"call", snapshot.call + 1},
             {"when", snapshot.after ? "after" : "before"},
             {"level", snapshot.level},
             {"file", trace::snapshot_file(capture.folder, snapshot.hash).string()}});
        if (capture.thinned.contains(snapshot.hash)) snapshots.back()["thinned"] = true;
    }
    return json;
}

/// A call's arguments as name and value. For a launch, these are the kernel's arguments.
std::vector<std::pair<std::string, std::string>> arguments_shown(const Capture& capture,
                                                                 CallIndex index) {
    std::vector<std::pair<std::string, std::string>> shown;
    const trace::Call& call = capture.calls[index];
    if (call.launch) {
        for (trace::Argument& argument : trace::arguments_of(capture, index))
            shown.emplace_back(std::move(argument.name), std::move(argument.text));
        return shown;
    }
    for (const std::string_view line : split(call.arguments, '\n')) {
        const std::size_t equals = line.find('=');
        if (equals != std::string::npos)
            shown.emplace_back(line.substr(0, equals), line.substr(equals + 1));
    }
    return shown;
}

Json call_json(const Capture& capture, CallIndex index) {
    const trace::Call& call = capture.calls[index];
    Json json{{"call", index + 1},
              {"name", call.name},
              {"summary", trace::call_summary(capture, index)},
              {"result", call.result},
              {"thread", call.thread},
              {"process", call.process + 1},
              {"arguments", Json::object()},
              {"changed", Json::array()}};
    if (call.launch) {
        json.update({{"kernel", capture.kernels[call.launch->kernel].name},
                     {"launch", call.launch->number},
                     {"grid", sides(call.launch->shape.grid)},
                     {"block", sides(call.launch->shape.block)}});
    }
    if (call.place && capture.places[*call.place].line.line > 0)
        json.update({{"file", capture.places[*call.place].line.file},
                     {"line", capture.places[*call.place].line.line}});
    for (const auto& argument : arguments_shown(capture, index))
        json["arguments"][argument.first] = argument.second;
    for (const ResourceIndex changed : call.changed) json["changed"].push_back(changed + 1);
    if (call.launch) json["checked"] = call.checked;
    if (call.details().node_of) json["node_of"] = *call.details().node_of + 1;
    if (!call.details().unobserved.empty()) json["unobserved"] = call.details().unobserved;
    return json;
}

void print_json(const Capture& capture, const std::string& name,
                const std::vector<std::string>& notes, const std::vector<Finding>& findings,
                bool lists_calls) {
    Json json{{"capture", name}, {"command", capture.command}};
    if (capture.ending && capture.ending->signal != 0) json["signal"] = capture.ending->signal;
    if (capture.ending && capture.ending->signal == 0) json["status"] = capture.ending->status;
    json.update({{"call_count", capture.calls.size()},
                 {"launch_count", capture.launches},
                 {"snapshot_count", capture.snapshots},
                 {"thinned_count", capture.thinned.size()},
                 {"budget_reached", capture.budget_reached.has_value()},
                 {"gl_renderer", capture.gl_renderer},
                 {"notes", notes},
                 {"resources", Json::array()},
                 {"findings", Json::array()}});
    for (ResourceIndex index = 0; index < capture.resources.size(); ++index)
        json["resources"].push_back(resource_json(capture, index));
    for (const Finding& finding : findings) json["findings"].push_back(finding_json(finding));
    if (lists_calls) json["calls"] = Json::array();
    for (CallIndex index = 0; lists_calls && index < capture.calls.size(); ++index)
        json["calls"].push_back(call_json(capture, index));
    fmt::print("{}\n", dump_json(json));
}

void print_call(const Capture& capture, CallIndex index, std::FILE* out) {
    const trace::Call& call = capture.calls[index];
    std::string line = fmt::format("{:>6}  {:<24} {}", index + 1, trace::place_text(capture, index),
                                   trace::call_title(capture, index));
    std::vector<std::string> pieces;
    for (const auto& argument : arguments_shown(capture, index))
        pieces.push_back(argument.first + " = " + argument.second);
    const std::string summary = trace::call_summary(capture, index);
    const bool is_launch = call.launch && call.result == 0;
    line += fmt::format("{}({})", is_launch ? summary : "", fmt::join(pieces, ", "));
    if (!is_launch && !summary.empty()) line += "  " + summary;
    for (const ResourceIndex changed : call.changed)
        line += "  [changed " + trace::resource_name(capture, changed) + "]";
    if (call.details().node_of)
        line += fmt::format("  [in the graph of call {}]", *call.details().node_of + 1);
    if (!call.details().unobserved.empty())
        line += "  [not observed: " + call.details().unobserved + "]";
    fmt::print(out, "{}\n", printable(line));
}

std::vector<std::string> notes_on(const Capture& capture, bool lacks_lines) {
    std::vector<std::string> notes = capture.notes;
    if (capture.calls.empty() && capture.failure.empty()) {
        notes.emplace_back(
            capture.processes.empty()
                ? "the program never used CUDA, or did so in a process that dropped "
                  "CUDA_INJECTION64_PATH, or for the CPU LD_LIBRARY_PATH, from its environment"
                : "CUDA was loaded, but no call got through; most often the driver "
                  "found no device, which CUDA_VISIBLE_DEVICES may hide");
    }
    if (!capture.thinned.empty())
        notes.push_back(
            fmt::format("to stay within --budget, {} thinned out; a replay makes them again",
                        count_of(capture.thinned.size(), "snapshot file") +
                            (capture.thinned.size() == 1 ? " was" : " were")));
    if (const u64 damaged = trace::count_damaged_snapshots(capture); damaged > 0)
        notes.push_back(fmt::format("{} missing or cut short; was all of the folder copied?",
                                    count_of(damaged, "snapshot file")));
    if (!capture.ending)
        notes.emplace_back(
            "the program's end is not recorded: it still runs, or the tracer was killed");
    std::map<std::string_view, u64> unobserved;
    for (const trace::Call& call : capture.calls) {
        if (!call.details().unobserved.empty()) ++unobserved[call.details().unobserved];
    }
    for (const auto& [why, count] : unobserved)
        notes.push_back(fmt::format("{} not observed: {}", count_of(count, "call"), why));
    const bool has_lines =
        std::any_of(capture.places.begin(), capture.places.end(),
                    [](const trace::Place& place) { return place.line.line > 0; });
    if (lacks_lines && !has_lines)
        notes.emplace_back(
            "the program has no debug information; built with -g, its findings would have lines");
    return notes;
}

}  // namespace

int print_capture_report(const Capture& capture, const std::string& name, const Options& options,
                         std::FILE* out) {
    const std::vector<Finding> findings =
        trace::check_capture(capture, options.workspace.settings.allowed);
    const std::vector<std::string> notes =
        notes_on(capture, std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
                     return finding.where.line == 0 && finding.hits.empty() &&
                            finding.rule != Rule::kernel_unchecked;
                 }));

    for (CallIndex index = 0; options.lists_calls && !options.json && index < capture.calls.size();
         ++index)
        print_call(capture, index, out);
    std::fflush(out);
    for (const std::string& note : notes) print_log_entry({Severity::note, "trace", note});
    for (const Finding& finding : findings) fmt::print(stderr, "{}\n", to_string(finding));
    save_sarif(options.sarif, findings, capture.failure);
    if (options.json) {
        print_json(capture, name, notes, findings, options.lists_calls);
    } else {
        fmt::print(out, "{}: {}, {} launch{}, {}, {}; {}{}\n", printable(name),
                   count_of(capture.calls.size(), "call"), with_commas(capture.launches),
                   capture.launches == 1 ? "" : "es", count_of(capture.snapshots, "snapshot"),
                   findings.empty() ? "no findings" : count_of(findings.size(), "finding"),
                   capture.ending ? "the program ended with " : "", trace::ending_text(capture));
    }
    return has_error(findings) ? exit_finding : exit_done;
}

}  // namespace texscope
