#include "ui/shell/state_file.h"

#include <unistd.h>

#include "cli/report.h"
#include "core/image/measure.h"
#include "core/image/value_text.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

Json readout_json(const SideInspection& shown, const std::optional<Readout>& readout) {
    if (!readout) return {};
    const TexelLayout layout = shown.shape.format->layout;
    return {{"texel", {readout->texel.x, readout->texel.y}},
            {"bits", texel_bits_text(layout, readout->stored)},
            {"stored", texel_value_text(layout, readout->stored)},
            {"fetched",
             readout->fetched
                 ? texel_value_text(fetched_layout(layout, readout->read_mode), *readout->fetched)
                 : ""}};
}

Json pane_json(const Snapshot& snapshot, const SideInspection& shown) {
    const TextureSummary* texture = snapshot.texture(shown.texture);
    if (texture == nullptr) return {};
    Json json{{"texture", shown.texture},
              {"label", texture->label},
              {"absence", shown.absence},
              {"hover", readout_json(shown, shown.hover)},
              {"pin", readout_json(shown, shown.pin)},
              {"cells", shown.cells.size().area()}};
    for (int c = 0; shown.statistics && c < shown.shape.format->channels(); ++c) {
        const ChannelStatistics& channel = shown.statistics->channel[c];
        json["statistics"].push_back({{"min", channel.minimum},
                                      {"max", channel.maximum},
                                      {"mean", json_number(mean(channel, shown.shape.size))},
                                      {"nan", channel.nans},
                                      {"inf", channel.infinities}});
    }
    return json;
}

}  // namespace

Json model_state(const Model& model, const std::vector<Finding>& findings, int source_line) {
    const Snapshot& snapshot = *model.snapshot;
    const Inspection& inspection = snapshot.inspection;
    Json json = Json::object();
    if (snapshot.ready) {
        Report report = report_of(snapshot);
        report.findings = findings;
        report.log = model.log.entries();
        if (inspection.probe) report.samples = {*inspection.probe};
        if (inspection.difference)
            report.comparisons = {
                {"panes", inspection.sides[right].shape.size, *inspection.difference}};
        json = parse_json(report_json(report));
    }
    const Camera& camera = model.view.camera;
    json.update({{"mode", model.shows_capture ? "capture" : "workbench"},
                 {"running", snapshot.running},
                 {"engine_frames", snapshot.frames},
                 {"settings", parse_json(settings_json(model.settings))},
                 {"view", parse_json(view_json(model.view))},
                 {"camera", {camera.x, camera.y, camera.zoom}},
                 {"source_line", source_line},
                 {"panes",
                  {pane_json(snapshot, inspection.sides[left]),
                   pane_json(snapshot, inspection.sides[right])}},
                 {"counters",
                  {{"maps", snapshot.counters.maps},
                   {"unmaps", snapshot.counters.unmaps},
                   {"allocations", snapshot.counters.allocations},
                   {"objects_created", snapshot.counters.objects_created}}}});
    json["trail"] = Json::array();
    for (const TrailPoint& point : inspection.trail)
        json["trail"].push_back(
            texel_value_text(inspection.sides[right].shape.format->layout, point.stored));
    return json;
}

std::string state_file_text(Json state, bool settled,
                            std::chrono::steady_clock::time_point input_time,
                            double frame_seconds) {
    state.update(
        {{"process", getpid()},
         {"frame", ImGui::GetFrameCount()},
         {"frame_seconds", frame_seconds},
         {"settled", settled},
         {"input_time", std::chrono::duration<double>(input_time.time_since_epoch()).count()},
         {"pointer", {ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y}}});
    for (const auto& [name, rect] : named_items())
        state["items"][name] = {rect.min.x, rect.min.y, rect.max.x, rect.max.y};
    return dump_json(state);
}

}  // namespace texscope::ui
