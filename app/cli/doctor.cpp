// texscope doctor
#include <fmt/format.h>

#include <cstdio>

#include "cli/commands.h"
#include "core/error.h"
#include "doctor/gather.h"
#include "doctor/serial.h"
#include "platform/files.h"

namespace texscope {
namespace {

doctor::Facts recorded_facts(const std::filesystem::path& path) {
    try {
        return doctor::read_facts(read_text_file(path));
    } catch (const UsageError& error) {
        throw FileError(
            fmt::format("{} is not a doctor's report: {}", path.string(), error.what()));
    }
}

}  // namespace

int doctor_command(const Options& options, Log& log) {
    const bool recorded = !options.doctor_facts.empty();
    if (recorded && options.relaunch)
        throw UsageError("--relaunch acts on this machine, so it cannot go with --facts");
    const doctor::Facts facts =
        recorded ? recorded_facts(options.doctor_facts) : doctor::gather_facts();
    const doctor::Diagnosis diagnosis = doctor::diagnose(facts);
    const std::string report = options.json ? doctor::json_report(facts, diagnosis)
                                            : doctor::text_report(facts, diagnosis);
    std::fputs(report.c_str(), stdout);
    if (options.relaunch) {
        if (diagnosis.offers_relaunch) doctor::relaunch_with_offload();
        log.warning("doctor", diagnosis.interop_works
                                  ? "not relaunching: interop works as it is"
                                  : "not relaunching: the PRIME variables would not help");
    }
    return diagnosis.interop_works ? 0 : 1;
}

}  // namespace texscope
