// Which panels a capture has, and its part of the state file.
#include <fmt/format.h>

#include "core/image/value_text.h"
#include "trace/capture/describe.h"
#include "ui/capture/keys.h"
#include "ui/capture/panels.h"
#include "ui/capture/viewer.h"
#include "ui/lesson/lesson_panel.h"
#include "ui/shell/layout.h"
#include "ui/shell/state_file.h"

namespace texscope::ui {
namespace {

// A quicker load would only make the words flicker.
constexpr double seconds_before_saying_loading = 0.3;

constexpr std::string_view status_hint =
    "Up, Down: calls   ·   PgUp, PgDn: launches   ·   E: next problem   ·   wheel zooms   ·   "
    "right click pins a texel   ·   F1 lists the keys";

Json layout_json(const Subject& subject) {
    if (!subject.layout) return {};
    const trace::PictureLayout& layout = *subject.layout;
    Json json{{"format", trace::texel_name(layout.texel)},
              {"size", {layout.size.width, layout.size.height}},
              {"pitch", layout.pitch},
              {"offset", layout.offset},
              {"slices", layout.slices}};
    if (subject.guess) json["size_from"] = subject.guess->size_from;
    return json;
}

}  // namespace

std::string CaptureViewer::pane_status(Side side) const {
    if (model_.recording.is_loading()) return "Reading the capture…";
    const bool is_slow = model_.texels.seconds_loading() > seconds_before_saying_loading;
    return !model_.inspection->is_ready() || is_slow ? "Loading…"
                                                     : model_.inspection->sides[side].absence;
}

LogContents CaptureViewer::log_contents() {
    const Recording& recording = model_.recording;
    const std::size_t calls = model_.capture().calls.size();
    LogContents contents{recording.findings(),
                         [this](const Finding& finding) { model_.show_finding(finding); }};
    if (calls == 0 && model_.capture().ending)
        contents.verdict = "There are no calls to check. What the program printed may say why.";
    if (recording.is_loading() || calls == 0) return contents;
    contents.is_reassuring = recording.findings().empty();
    const std::vector<trace::Call>& all = model_.capture().calls;
    const auto checked =
        std::count_if(all.begin(), all.end(), [](const trace::Call& call) { return call.checked; });
    contents.verdict = fmt::format(
        "{} in {}{}.{}",
        contents.is_reassuring ? "No mistakes found" : "No proven mistake, but things to check,",
        count_of(calls, "call"), recording.is_live() ? " so far" : "",
        model_.capture().launches == 0
            ? ""
            : (checked == 0
                   ? " No kernel was checked inside."
                   : fmt::format(" Launches checked inside: {} of {}.", with_commas(checked),
                                 with_commas(model_.capture().launches))));
    return contents;
}

void CaptureViewer::draw_inspector() {
    constexpr Tab tabs[] = {Tab::call,    Tab::resources, Tab::source,    Tab::texel,
                            Tab::history, Tab::sampler,   Tab::histogram, Tab::interop};
    model_.find_focused_line();
    draw_tabs(model_, tabs, [&] {
        const Tab tab = model_.view.tab;
        if (tab == Tab::call) return draw_call_tab(model_);
        if (tab == Tab::resources) return draw_resources_tab(model_);
        if (tab == Tab::interop) return interop_.draw(model_.capture(), model_.selection.call);
        if (tab == Tab::source) return source_.draw(model_);
        const auto& sides = model_.inspection->sides;
        if (!model_.inspection->is_ready() || !model_.subject.layout ||
            (tab != Tab::history && !sides[left].absence.empty() && !sides[right].absence.empty()))
            return empty_state(icon::unseen, "No texels to inspect",
                               "Select a launch or a copy, or pick a resource above the panes.");
        if (tab == Tab::histogram) return draw_histogram_tab(model_);
        if (tab == Tab::sampler) {
            draw_sampler_choice(model_);
            return draw_sampler_tab(model_);
        }
        // The pin may have moved in this very frame.
        track_.update(model_);
        if (tab == Tab::history) return draw_track_tab(model_, track_);
        draw_texel_tab(model_, [&] { draw_track_plot(model_, track_, remaining_area()); });
    });
}

void CaptureViewer::draw() {
    const PaneCaptions captions{
        [&](Side side, const Rect& area) { draw_capture_pane_header(model_, side, area); },
        [&](Side side) { return pane_status(side); }};
    const TextureLender lend = [&](const auto& draw) {
        draw(model_.texels.presented());
        return true;
    };
    draw_panels(
        model_.layout(),
        {.top_bar = [&] { draw_capture_top_bar(model_); },
         .status_bar = [&] { draw_status_bar(model_, {status_hint}); },
         .sidebar =
             [&] {
                 draw_sidebar_with_lesson(model_, "Calls", [&] { draw_timeline(model_); });
                 model_.refresh();
             },
         .picture_bar = [&] { draw_picture_bar(model_); },
         .display_bar = [&] { draw_display_bar(model_); },
         .views = [&](const auto& areas) { views_.draw(model_, lend, areas, captions); },
         .log = [&] { log_panel_.draw(model_, log_contents()); },
         .inspector = [&] { draw_inspector(); },

         .inspector_is_tall = model_.view.tab == Tab::interop,
         .page = is_for_reading(model_) ? std::function([&] { source_.draw(model_); }) : nullptr});
    model_.refresh();
    if (!model_.recording.is_loading()) model_.texels.ask(model_.subject.snapshots, request());
}

Json CaptureViewer::state() const {
    const trace::Capture& capture = model_.capture();
    const Subject& subject = model_.subject;
    const Selection& selection = subject.selection;
    const auto number = [](const std::optional<trace::CallIndex>& call) {
        return call ? Json(*call + 1) : Json();
    };
    const auto name = [&](const std::optional<ResourceIndex>& resource) {
        return resource ? Json(trace::resource_name(capture, *resource)) : Json();
    };
    const std::optional<Changes>& changes = model_.texels.changes();
    Json history = Json::array();
    for (const TrackPoint& point : track_.points()) {
        if (!shows_track()) break;
        history.push_back(Json::array(
            {point.call + 1, point.stored
                                 ? Json(texel_value_text(track_.format()->layout, *point.stored))
                                 : Json()}));
    }
    Json marked = Json::object();
    for (const MarkedTexels& texels : subject.marked) {
        for (const Region& region : texels.regions)
            marked[texels.label].push_back(
                {region.origin.x, region.origin.y, region.size.width, region.size.height});
    }
    Json json = model_state(model_, report(), source_.marked_line());
    json["mode"] = "capture";
    json["interop"] = interop_.state();
    json["capture"] = {
        {"folder", capture.folder.string()},
        {"calls", capture.calls.size()},
        {"listed", model_.rows.calls().size()},
        {"live", model_.recording.is_live()},
        {"follows", model_.follows},
        {"seconds_to_open", model_.recording.seconds_to_open()},
        {"call", number(selection.call)},
        {"title", selection.call ? Json(trace::call_title(capture, *selection.call)) : Json()},
        {"resource", name(selection.resource)},
        {"described", name(model_.described)},
        {"texture", name(selection.texture)},
        {"level", selection.level},
        {"slice", selection.slice},
        {"layout", layout_json(subject)},
        {"changed", changes ? Json(changes->in_slice) : Json()},
        {"missed", number(subject.moment.call_is_missed ? selection.call : subject.moment.missed)},
        {"left_range", model_.view.left_range ? Json(*model_.view.left_range) : Json()},
        {"source_is_whole", source_.is_whole()},
        {"marked", marked},
        {"history", history}};
    return json;
}

}  // namespace texscope::ui
