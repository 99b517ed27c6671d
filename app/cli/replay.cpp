// The JSON keys here are a contract: they may be added to, and never renamed.
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/debug_report.h"
#include "core/json.h"
#include "device/devices.h"
#include "io/image_file.h"
#include "platform/recovery_memory.h"
#include "replay/launch/replayer.h"
#include "report/sarif.h"
#include "trace/capture/describe.h"
#include "trace/capture/reader.h"

namespace texscope {
namespace {

std::vector<trace::CallIndex> calls_to_replay(const trace::Capture& capture,
                                              const Options& options) {
    std::vector<trace::CallIndex> launches;
    for (trace::CallIndex call = 0; call < capture.calls.size(); ++call) {
        const trace::RecordedLaunch* const launch = capture.calls[call].launch.get();
        if (launch != nullptr && (!launch->is_deferred || options.call)) launches.push_back(call);
    }
    if (launches.empty()) throw UsageError(fmt::format("{} has no launch", options.capture));
    if (!options.call) return launches;
    const auto next = std::ranges::lower_bound(launches, *options.call - 1);
    if (next != launches.end() && *next == *options.call - 1) return {*next};
    throw UsageError(fmt::format(
        "call {} is no launch; the {} is call {}, and texscope report --calls lists them all",
        *options.call, next != launches.end() ? "next" : "last",
        (next != launches.end() ? *next : launches.back()) + 1));
}

const trace::Kernel& kernel_of(const trace::Capture& capture, const ReplayResult& result) {
    return capture.kernels[capture.calls[result.call].launch->kernel];
}

Json result_json(const trace::Capture& capture, const ReplayResult& result) {
    Json json{{"call", result.call + 1},
              {"kernel", kernel_of(capture, result).name},
              {"equal", result.is_equal ? Json(*result.is_equal) : Json()}};
    if (!result.reason.empty()) json["reason"] = result.reason;
    if (result.has_run) json["code"] = name_of(result.origin);
    json["differences"] = Json::array();
    for (const ReplayDifference& one : result.differences)
        json["differences"].push_back({{"resource", one.resource + 1},
                                       {"count", one.texels},
                                       {"texel", {one.first.x, one.first.y}},
                                       {"slice", one.first.z},
                                       {"level", one.first.level},
                                       {"maximum", json_number(one.largest)}});
    json["notes"] = result.notes;
    return json;
}

void print_result(const trace::Capture& capture, const ReplayResult& result) {
    const std::string verdict = result.is_equal
                                    ? (*result.is_equal ? "equal" : "differs")
                                    : (result.has_run ? "" : "not replayed: ") + result.reason;
    fmt::print("call {}, {}: {}\n", result.call + 1,
               printable(trace::short_kernel_name(kernel_of(capture, result))), printable(verdict));
    for (const ReplayDifference& one : result.differences) {
        const TexelPlace& first = one.first;
        fmt::print("  {}{}: {} of {}, the first at ({}, {}{}), by at most {:.6g}\n",
                   trace::resource_name(capture, one.resource),
                   first.level > 0 ? fmt::format(", level {}", first.level) : "",
                   with_commas(one.texels), count_of(one.all_texels, "texel"), first.x, first.y,
                   first.z > 0 ? fmt::format(", {}", first.z) : "", one.largest);
    }
    for (const std::string& note : result.notes) fmt::print("  note: {}\n", printable(note));
    std::fflush(stdout);
}

}  // namespace

int replay_command(const Options& options, Log& log) {
    RecoveryMemory* const recovery = RecoveryMemory::inherited();
    if (const auto incident = recovery != nullptr ? recovery->take_incident() : std::nullopt)
        throw SystemError(fmt::format("the launch ended CUDA ({}); --device cpu survives that",
                                      incident->detail));
    const Settings& settings = options.workspace.settings;
    trace::Capture recorded = trace::read_capture(options.capture);
    const std::vector<trace::CallIndex> calls = calls_to_replay(recorded, options);
    const std::unique_ptr<Device> device =
        open_device(settings.device, Transport::automatic, nullptr, log);
    Replayer replayer(std::move(recorded), *device, {settings.pass().kernel, {}, settings.checks},
                      settings.timeout_seconds, log);

    Json replays = Json::array();
    u64 equal = 0;
    u64 different = 0;
    bool has_run = false;
    for (const trace::CallIndex call : calls) {
        const ReplayResult result = replayer.replay(call);
        equal += result.is_equal == true ? 1 : 0;
        different += result.is_equal == false ? 1 : 0;
        has_run = has_run || result.has_run;
        options.json ? replays.push_back(result_json(replayer.capture(), result))
                     : print_result(replayer.capture(), result);
    }
    if (has_run && !options.output.empty()) save_and_log(options.output, replayer.output(), log);
    const Json debugged = options.debugs()
                              ? debug_launch(replayer.copy_launch(calls[0], {}, {}), options, log)
                              : Json();
    const std::vector<Finding> findings = std::move(replayer).take_findings(settings.allowed);
    save_sarif(options.sarif, findings);
    Json json{{"capture", options.capture},
              {"device", device->info().id},
              {"replays", replays},
              {"findings", Json::array()}};
    if (options.debugs()) json["debug"] = debugged;
    for (const Finding& finding : findings) {
        fmt::print(stderr, "{}\n", to_string(finding));
        json["findings"].push_back(finding_json(finding));
    }
    if (options.json) {
        fmt::print("{}\n", dump_json(json));
    } else if (calls.size() > 1) {
        fmt::print("{} launches on {}: {} equal, {} different, {} not compared\n",
                   with_commas(calls.size()), device->info().id, with_commas(equal),
                   with_commas(different), with_commas(calls.size() - equal - different));
    }
    // A file of the user's is there to change the result.
    if (has_error(findings) || (different > 0 && settings.pass().kernel.source.empty()))
        return exit_finding;
    return has_run ? exit_done : exit_cannot_start;
}

}  // namespace texscope
