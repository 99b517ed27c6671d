// All that was recorded about the selected call.
#include <fmt/format.h>

#include "trace/capture/arguments.h"
#include "trace/capture/describe.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

/// Leaves the cursor in the column of values.
void label(std::string_view words, ImU32 shade = color::muted) {
    ImGui::TableNextColumn();
    text(one_line(words, px(170)), shade);
    ImGui::TableNextColumn();
}

void row(std::string_view name, std::string_view value, ImU32 shade = color::text) {
    if (value.empty()) return;
    label(name);
    wrapped(value.substr(0, 4000), shade);
}

void aside(std::string_view words) {
    ImGui::SameLine(0, px(8));
    text(one_line(words, ImGui::GetContentRegionAvail().x), color::faint);
    if (text_width(words) > ImGui::GetItemRectSize().x) describe("aside", words.substr(0, 1000));
}

void place_link(CaptureModel& model, const std::string& name, const trace::Place& place) {
    if (!std::filesystem::path(place.line.file).has_filename())
        return text(one_line(place.module, px(400)), color::muted);
    if (link(name, trace::line_text(place.line), place.line.file)) {
        model.place = place;
        model.view.tab = Tab::source;
    }
    if (!place.function.empty()) aside("in " + place.function);
}

void resource_rows(CaptureModel& model, const std::string& name,
                   const std::vector<ResourceIndex>& resources, ImU32 shade) {
    for (const ResourceIndex& resource : resources) {
        label(&resource == resources.data() ? name : "", shade);
        resource_link(model,
                      fmt::format("{}.{}", name, trace::resource_name(model.capture(), resource)),
                      resource);
        aside(trace::resource_summary(model.capture(), resource));
    }
}

void draw_outcome(const CaptureModel& model, const trace::Call& call) {
    const trace::CallDetails& details = call.details();
    if (call.result != 0)
        row("result", fmt::format("{} ({})", details.error, call.result), color::error);
    if (details.fault != 0) {
        row("fault",
            fmt::format("{} ({}), which ends CUDA for the process", details.fault_name,
                        details.fault),
            color::error);
    }
    if (details.node_of)
        row("graph", fmt::format("a node of call {}", *details.node_of + 1), color::muted);
    if (call.launch && call.launch->is_graph && call.launch->is_deferred)
        row("nodes", "they are the calls after this one", color::muted);
    if (call.launch && !call.launch->is_deferred && call.result == 0)
        row("checks", call.checked ? "ran inside the kernel" : "none ran inside the kernel",
            color::muted);
    row("GL said", details.gl_error, color::error);
    row("driver log", trim(details.driver_log), color::warning);
    if (trace::is_unobserved_work(call) || !details.unobserved.empty()) {
        std::string_view why = details.unobserved;
        if (why.empty()) why = "no snapshots were taken around it";
        row("not observed", why, color::warning);
    }
    if (model.capture().budget_reached == model.selection.call)
        row("budget", "the disk budget ran out here, and later calls have no snapshots",
            color::warning);
}

void draw_launch(CaptureModel& model, const trace::RecordedLaunch& launch) {
    const trace::Capture& capture = model.capture();
    const auto sides = [](Dim3 of) {
        return fmt::format("{} × {}{}", of.x, of.y, of.z == 1 ? "" : fmt::format(" × {}", of.z));
    };
    row("grid",
        fmt::format("{} blocks of {} threads{}", sides(launch.shape.grid),
                    sides(launch.shape.block),
                    launch.shape.shared_bytes > 0
                        ? fmt::format(", {} shared", count_of(launch.shape.shared_bytes, "byte"))
                        : ""));
    for (int index = 0;
         const trace::Argument& argument : trace::arguments_of(capture, *model.selection.call)) {
        label(argument.name, color::text);
        ++index;
        if (argument.resource) {
            resource_link(model, fmt::format("argument.{}", index), *argument.resource);
            const bool is_doubtful =
                argument.kind == trace::Argument::Kind::handle && !argument.is_declared;
            aside(fmt::format(
                "{}{}{}  {}", is_doubtful ? "(by its value)  " : "",
                argument.offset > 0 ? fmt::format("+ {}  ", count_of(argument.offset, "byte")) : "",
                trace::resource_summary(capture, *argument.resource), argument.type));
        } else {
            {
                const FontScope font(fonts().mono);
                text(one_line(argument.text, ImGui::GetContentRegionAvail().x * 0.75F));
                describe(fmt::format("argument.{}", index), argument.text.substr(0, 1000));
            }
            aside(argument.type);
        }
    }
}

void draw_arguments(const trace::Call& call) {
    for (const std::string_view line : split(call.arguments, '\n')) {
        if (line.empty()) continue;
        const std::size_t equals = line.find('=');
        label(equals != std::string_view::npos ? line.substr(0, equals) : "", color::text);
        const FontScope font(fonts().mono);
        wrapped(line.substr(equals + 1, 4000));
    }
}

std::string duration_text(double seconds) {
    if (seconds < 1e-3) return fmt::format("{:.0f} µs", seconds * 1e6);
    return seconds < 1 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

void draw_circumstances(CaptureModel& model, const trace::Call& call) {
    const trace::Capture& capture = model.capture();
    if (call.place) {
        label("called from");
        place_link(model, "caller", capture.places[*call.place]);
    }
    if (call.launch && !capture.kernels[call.launch->kernel].place.line.file.empty()) {
        label("kernel");
        place_link(model, "kernel_source", capture.kernels[call.launch->kernel].place);
    }
    if (call.result == 0 && call.details().fault == 0 && call.details().gl_error.empty())
        row("result", "success", color::good);
    const trace::Process& process = capture.processes[call.process];
    row("time", fmt::format("at {:.6f} s, for {}, on thread {}{}", call.start_seconds,
                            duration_text(call.seconds), call.thread,
                            capture.processes.size() > 1
                                ? fmt::format(" of process {} ({})", process.id, process.program)
                                : ""));
    row("driver calls", call.driver_calls, color::muted);
    if (const std::optional<trace::GlContextInfo>& gl = call.details().gl) {
        row("GL", gl->current ? gl->renderer : "no context is current on this thread",
            gl->current ? color::text : color::warning);
    }
}

}  // namespace

void draw_call_tab(CaptureModel& model) {
    const trace::Call* call = model.call();
    if (call == nullptr)
        return empty_state(icon::capture, "No call is selected", "Click one in the timeline.");
    strong(one_line(trace::call_title(model.capture(), *model.selection.call),
                    ImGui::GetContentRegionAvail().x - px(90)));
    const std::string number = "call " + with_commas(*model.selection.call + 1);
    aside(call->launch ? fmt::format("{}, launch {}, by {}", number,
                                     with_commas(call->launch->number), call->name)
                       : number);
    if (!ImGui::BeginTable("call", 2, ImGuiTableFlags_SizingFixedFit)) return;
    ImGui::TableSetupColumn("name");
    ImGui::TableSetupColumn("value", ImGuiTableColumnFlags_WidthStretch);
    draw_outcome(model, *call);
    if (call->launches_kernel()) draw_launch(model, *call->launch);
    resource_rows(model, "changed", call->changed, color::changed);
    if (!call->launches_kernel()) {
        std::vector<ResourceIndex> others = call->resources;
        for (const ResourceIndex changed : call->changed) std::erase(others, changed);
        resource_rows(model, "concerns", others, color::muted);
        draw_arguments(*call);
    }
    draw_circumstances(model, *call);
    ImGui::EndTable();
}

}  // namespace texscope::ui
