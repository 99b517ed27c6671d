#include <fmt/format.h>

#include "cli/commands.h"
#include "core/json.h"
#include "export/setup.h"

namespace texscope {

int export_command(const Options& options, Log& log) {
    const CudaApi api = parse_name<CudaApi>(options.export_api);
    const ExportSetup setup = read_export_setup(options.workspace.settings, log);
    require_accepted_parameters(options.named_parameters, setup.statuses);
    const bool refused = has_error(setup.findings);
    std::vector<std::string> files;
    if (!refused)
        files = write_project(setup, options.export_folder, {api, !options.exports_no_window}, log);

    Json findings = Json::array();
    for (const Finding& finding : setup.findings) {
        findings.push_back(finding_json(finding));
        fmt::print(stderr, "{}\n", to_string(finding));
    }
    if (options.json) {
        const Json report{{"folder", options.export_folder},
                          {"api", name_of(api)},
                          {"files", files},
                          {"findings", findings}};
        fmt::print("{}\n", dump_json(report, 2));
    } else {
        for (const std::string& name : files)
            fmt::print("{}\n",
                       printable((std::filesystem::path(options.export_folder) / name).string()));
    }
    return refused ? exit_finding : exit_done;
}

}  // namespace texscope
