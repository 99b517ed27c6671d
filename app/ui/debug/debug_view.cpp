#include "ui/debug/debug_view.h"

#include <fmt/format.h>

#include "ui/shell/layout.h"
#include "ui/shell/state_file.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

template <debug::Move How, debug::Direction Way = debug::Direction::forwards>
void go(DebugModel& model) {
    model.move(How, Way);
}

using enum debug::Move;
constexpr debug::Direction back = debug::Direction::backwards;

/// Visual Studio's.
constexpr Shortcut<DebugModel> debug_shortcuts[] = {
    {GLFW_KEY_F10, 0, {"F10", "Step over"}, go<over>, true},
    {GLFW_KEY_F11, 0, {"F11", "Step into"}, go<into>, true},
    {GLFW_KEY_F11, GLFW_MOD_SHIFT, {"Shift+F11", "Step out"}, go<out>},
    {GLFW_KEY_F5, 0, {"F5", "Continue to a breakpoint"}, go<on>},
    {GLFW_KEY_F10, GLFW_MOD_SHIFT, {"Shift+F10", "Step back over"}, go<over, back>, true},
    {GLFW_KEY_LEFT_BRACKET,
     GLFW_MOD_ALT,
     {"Alt+[, Alt+]", "One step back, or on"},
     go<into, back>,
     true},
    {GLFW_KEY_RIGHT_BRACKET, GLFW_MOD_ALT, {}, go<into>, true},
    {GLFW_KEY_F11,
     GLFW_MOD_CONTROL | GLFW_MOD_SHIFT,
     {"Ctrl+Shift+F11", "Step back out"},
     go<out, back>},
    {GLFW_KEY_F5,
     GLFW_MOD_CONTROL | GLFW_MOD_SHIFT,
     {"Ctrl+Shift+F5", "Back to a breakpoint, or the start"},
     go<on, back>},
    {GLFW_KEY_F9,
     0,
     {"F9", "A breakpoint on the clicked line"},
     [](DebugModel& m) { m.toggle_breakpoint(m.chosen_line); }},
    {GLFW_KEY_F10,
     GLFW_MOD_CONTROL,
     {"Ctrl+F10", "Run to the clicked line"},
     [](DebugModel& m) { m.run_to(m.chosen_line); }},
    {GLFW_KEY_F8,
     0,
     {"F8", "Run to the finding"},
     [](DebugModel& m) { m.go_to_step(m.finding_step); }},
    {GLFW_KEY_F5,
     GLFW_MOD_SHIFT,
     {"Shift+F5", "Stop debugging"},
     [](DebugModel& m) { m.shell.stop_debugging(); }},
};

constexpr std::string_view debug_hint =
    "F10 over   ·   F11 into   ·   Shift+F10 back   ·   click a variable for its picture   ·   "
    "right click picks another thread   ·   F1 lists the keys";

}  // namespace

void DebugView::press(KeyPress key, bool typing) {
    if (!run_shortcut<DebugModel>(debug_shortcuts, model_, key, typing))
        handle_common_key(model_, key, typing);
}

std::vector<KeyHelp> DebugView::key_help() const { return help_of<DebugModel>(debug_shortcuts); }

std::string DebugView::title() const {
    return model_.trace ? "Debugging " + model_.trace->launch->kernel : "Debugging";
}

std::string DebugView::pane_status(Side side) const {
    if (!model_.trace) return {};
    const DebugWorker& worker = model_.worker();
    if (side == right && worker.is_working_on(DebugWorker::picture)) return "Running all threads…";
    if (side == right && (worker.is_working_on(DebugWorker::thread) ||
                          worker.is_working_on(DebugWorker::other_thread)))
        return "Running the thread…";
    return model_.inspection->sides[side].absence;
}

void DebugView::draw_inspector() {
    constexpr Tab tabs[] = {Tab::variables, Tab::texel, Tab::sampler, Tab::histogram};
    draw_tabs(model_, tabs, [&] {
        if (!model_.trace || !model_.inspection->is_ready()) return;
        switch (model_.view.tab) {
            case Tab::texel: return draw_texel_tab(model_, [] {});
            case Tab::sampler: return draw_sampler_tab(model_);
            case Tab::histogram: return draw_histogram_tab(model_);
            default: return draw_variables_tab(model_);
        }
    });
}

void DebugView::draw() {
    const PaneCaptions captions{
        [&](Side side, const Rect& area) { draw_debug_pane_header(model_, side, area); },
        [&](Side side) { return pane_status(side); }};
    const TextureLender lend = [&](const auto& draw) {
        return draw(model_.texels.presented()), true;
    };
    draw_panels(model_.layout(),
                {.top_bar = [&] { draw_debug_top_bar(model_); },
                 .status_bar = [&] { draw_status_bar(model_, {debug_hint}); },
                 .display_bar = [&] { draw_display_bar(model_); },
                 .views = [&](const auto& areas) { views_.draw(model_, lend, areas, captions); },
                 .log = [&] { draw_inspector(); },
                 .inspector = [&] { source_.draw(model_); },
                 .inspector_is_tall = true});
    notice_.follow(log_.entries());
    notice_.draw();
}

Report DebugView::report() const {
    Report report{"cpu", model_.texels.device().info().name};
    report.log = log_.entries();
    if (!model_.failure.empty()) report.log.push_back({Severity::error, "debug", model_.failure});
    return report;
}

Json DebugView::state() const {
    Json json = model_state(model_, report(), model_.trace ? model_.shown_call().line.line : 0);
    json["mode"] = "debugger";
    Json& own = json["debug"] = {{"failure", model_.failure}};
    if (!model_.trace) return json;
    const debug::Values values = model_.values();
    own.update(
        {{"thread", to_string(model_.trace->thread)},
         {"step", model_.step() + 1},
         {"steps", model_.trace->steps.size()},
         {"line", model_.shown_call().line.line},
         {"function", model_.shown_call().routine},
         {"parting", model_.parting ? Json(model_.trace->line(*model_.parting).line) : Json()},
         {"picture", model_.picture ? Json(model_.picture->request.name) : Json()},
         {"picture_threads", model_.picture ? model_.picture->threads : 0},
         {"variables", Json::object()}});
    for (const debug::Value& value : values.variables(model_.shown_call()))
        own["variables"][value.name] = values.text(value);
    for (const auto& [line, words] : source_.values_shown())
        own["margin"][std::to_string(line)] = words;
    return json;
}

}  // namespace texscope::ui
