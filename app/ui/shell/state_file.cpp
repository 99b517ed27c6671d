#include "ui/shell/state_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include "core/image/measure.h"
#include "core/image/value_text.h"
#include "report/report.h"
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

Json pane_json(const SideInspection& shown) {
    if (shown.shape.format == nullptr) return {};
    Json json{{"texture", shown.texture},
              {"label", shown.label},
              {"contents", to_string(shown.contents)},
              {"absence", shown.absence},
              {"hover", readout_json(shown, shown.hover)},
              {"pin", readout_json(shown, shown.pin)},
              {"cells", shown.cells.size().area()}};
    for (int c = 0; shown.statistics && c < shown.shape.format->channels(); ++c) {
        const ChannelStatistics& channel = shown.statistics->channel[c];
        json["statistics"].push_back({{"min", channel.minimum},
                                      {"max", channel.maximum},
                                      {"mean", json_number(mean(channel, shown.whole.stacked()))},
                                      {"nan", channel.nans},
                                      {"inf", channel.infinities}});
    }
    return json;
}

}  // namespace

Json model_state(const Model& model, Report report, int source_line) {
    const Inspection& inspection = *model.inspection;
    Json json = Json::object();
    if (inspection.is_ready()) {
        if (inspection.probe) report.samples = {*inspection.probe};
        if (inspection.difference) report.comparisons["panes"] = *inspection.difference;
        json = parse_json(report_json(report));
    }
    const Camera& camera = model.view.camera;
    json.update(
        {{"view", parse_json(view_json(model.view))},
         {"camera", {camera.x, camera.y, camera.zoom}},
         {"source_line", source_line},
         {"panes", {pane_json(inspection.sides[left]), pane_json(inspection.sides[right])}}});
    json["trail"] = Json::array();
    for (const TrailPoint& point : inspection.trail)
        json["trail"].push_back(
            texel_value_text(inspection.sides[right].shape.format->layout, point.stored));
    return json;
}

std::string frame_state_text(Json state, double frame_seconds) {
    state.update({{"process", getpid()},
                  {"frame", ImGui::GetFrameCount()},
                  {"frame_seconds", frame_seconds},
                  {"pointer", {ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y}}});
    Json& items = state["items"] = Json::object();
    for (const auto& [name, rect] : named_items())
        items[name] = {rect.min.x, rect.min.y, rect.max.x, rect.max.y};
    return dump_json(state);
}

std::string state_file_text(std::string_view frame_state, bool settled,
                            std::chrono::steady_clock::time_point input_time) {
    return fmt::format(R"({{"settled":{},"input_time":{},{})", settled,
                       std::chrono::duration<double>(input_time.time_since_epoch()).count(),
                       frame_state.substr(1));
}

}  // namespace texscope::ui
