#include <fmt/format.h>

#include "core/limits.h"
#include "ui/shell/menus.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

bool action_button(const std::string& name, const char* symbol, const char* label,
                   std::string_view tooltip, const std::string& why_disabled = {}) {
    ImGui::SameLine();
    ImGui::BeginDisabled(!why_disabled.empty());
    const bool pressed = ImGui::Button(fmt::format("{}  {}", symbol, label).c_str());
    ImGui::EndDisabled();
    describe(name, why_disabled.empty() ? tooltip : why_disabled);
    return pressed;
}

void draw_file_items(WorkbenchModel& model) {
    if (menu_item("Open reference…")) {
        model.shell.ask_for_file(
            {.title = "Open a picture to compare the output with",
             .on_choice = [&model](const std::string& path, const auto& /*raw*/) {
                 model.settings.reference = path;
                 model.view.textures[left] = reference_key;
                 model.view.shading.difference = true;
             }});
    }
    if (!model.settings.missing_files.empty() && menu_item("Find missing files…"))
        model.check_files();
    if (!model.settings.reference.empty() && menu_item("Close reference"))
        model.settings.reference.clear();
    if (model.shell.has_program() && menu_item("Run the program…"))
        model.shell.show_dialog(Dialog::run_program);
    if (model.visit.own_setup && menu_item("Back to your own set-up")) model.end_visit();
    ImGui::Separator();
    if (menu_item("Save kernel as…")) model.save_source(SourceSave::as_copy);
    if (menu_item("Save workspace", "Ctrl+Shift+S")) model.save_workspace_as(false);
    if (menu_item("Save workspace as…")) model.save_workspace_as(true);
    const std::string busy = model.is_exporting() ? "An export is being written." : "";
    if (menu_item("Export as a runtime API program…", nullptr, busy))
        model.ask_to_export(CudaApi::runtime);
    if (menu_item("Export as a driver API program…", nullptr, busy))
        model.ask_to_export(CudaApi::driver);
    if (menu_item("Export as a Direct3D 11 program…", nullptr, busy))
        model.ask_to_export(CudaApi::d3d11);
}

void draw_view_items(WorkbenchModel& model) {
    const char* const why_not = model.snapshot->device.target.is_cpu()
                                    ? "Choose a CUDA device first: this is the CPU."
                                    : "";
    if (menu_item("Compare with CPU", nullptr, why_not)) model.compare_with_cpu();
}

void draw_transport_controls(WorkbenchModel& model) {
    const Snapshot& snapshot = *model.snapshot;
    ImGui::SameLine(0, px(16));
    if (toggle_button(fmt::format("{}  {}###run", model.view.running ? icon::pause : icon::play,
                                  model.view.running ? "Pause" : "Run"),
                      true, color::accent_fill, px(76))) {
        model.set_running(!model.view.running);
    }
    describe("run", "Launch the kernel in every frame, or stop (Space)");
    if (action_button("step", icon::step, "Step", "Launch the kernel once (.)")) model.step();
    if (action_button("reset", icon::reset, "Reset",
                      "Load the input again, clear the output and go back to step 0 (R)"))
        model.send(command::Reset{});
    const auto why_not = [&](const command::Swap& swap) {
        const TextureSummary* const first = snapshot.texture(swap.first);
        const TextureSummary* const second = snapshot.texture(swap.second);
        if (first == nullptr || second == nullptr || first->shape == second->shape)
            return std::string();
        return fmt::format("The textures cannot swap: {} is {}, and {} {}.",
                           texture_phrase(swap.first), to_string(first->shape),
                           texture_phrase(swap.second), to_string(second->shape));
    };
    const std::string why_no_swap = why_not({});
    if (action_button("swap", icon::swap, "Swap",
                      "Exchange the two textures' roles, without copying (S)",
                      why_not(model.swap_command())))
        model.send(model.swap_command());
    ImGui::SameLine(0, px(12));
    ImGui::BeginDisabled(!why_no_swap.empty());
    ImGui::Checkbox("Swap each step", &model.settings.swap_each_step);
    ImGui::EndDisabled();
    describe("swap_each_step", why_no_swap.empty()
                                   ? "Ping-pong: each step reads what the last one wrote"
                                   : why_no_swap);
    ImGui::SameLine(0, px(12));
    ImGui::SetNextItemWidth(px(112));
    int& steps = model.settings.steps_per_frame;
    ImGui::DragInt("##steps", &steps, 0.1F, 1, limits::steps_per_frame,
                   steps == 1 ? "%d step a frame" : "%d steps a frame",
                   ImGuiSliderFlags_AlwaysClamp);
    describe("steps_per_frame",
             "Launches between one cudaGraphicsMapResources and its unmap. Drag, or double-click "
             "to type.");
}

std::string launch_time_text(const WorkbenchModel& model) {
    const Snapshot& snapshot = *model.snapshot;
    if (snapshot.compiling) return "compiling…";
    if (model.is_kept_waiting) return "working…";
    return snapshot.kernel_seconds < 0.9995
               ? fmt::format("{:.3g} ms", snapshot.kernel_seconds * 1000)
               : fmt::format("{:.1f} s", snapshot.kernel_seconds);
}

void draw_readings(const WorkbenchModel& model) {
    const Snapshot& snapshot = *model.snapshot;
    if (!snapshot.ready) return;
    const std::string steps = fmt::format("step {}", with_commas(snapshot.progress.step));

    ImGui::SameLine();
    const float steps_width = std::max(px(78), text_width(steps) + px(10));
    const float room = ImGui::GetContentRegionAvail().x - steps_width - px(100);
    std::string name =
        snapshot.device.name.substr(snapshot.device.name.starts_with("NVIDIA ") ? 7 : 0);
    if (text_width(name) > room - px(46)) name = name.substr(0, name.find(','));
    const std::string transport = snapshot.transport == Transport::host
                                      ? ""
                                      : fmt::format(", {}", name_of(snapshot.transport));
    const std::string device = fmt::format(
        "{}  {}{}", icon::chip, fitted(name, room - text_width(transport) - px(46)), transport);
    align_right(steps_width + px(98) + text_width(device) * 1.04F);
    const float start = ImGui::GetCursorPosX();
    ImGui::AlignTextToFramePadding();
    text(steps, color::muted);
    ImGui::SameLine(0, 0);
    ImGui::SetCursorPosX(start + steps_width);
    text(launch_time_text(model), model.is_kept_waiting ? color::warning : color::muted);
    if (model.is_kept_waiting)
        describe("working", "A launch cannot be interrupted: your changes apply when it ends.");
    else
        describe("kernel_time",
                 snapshot.transport == Transport::interop
                     ? fmt::format("One launch. Mapping and unmapping took {:.3g} ms.",
                                   snapshot.counters.map_seconds * 1000)
                     : (snapshot.settings.has_pass_list() ? "One step: the sum of its passes"
                                                          : "One launch"));
    ImGui::SameLine(0, 0);
    ImGui::SetCursorPosX(start + steps_width + px(82));
    const char* const explanations[] = {
        "", "Kernels write the GL textures themselves: one map and one unmap a frame, and no copy.",
        "Kernels write CUDA arrays, which are copied to GL for display. The log says why.",
        "Kernels run on the CPU, with an exact model of the texture unit."};
    badge(device, snapshot.transport == Transport::staged ? color::warning : color::good);
    describe("device_badge", explanations[static_cast<int>(snapshot.transport)]);
}

}  // namespace

void draw_top_bar(WorkbenchModel& model) {
    draw_menus(model, {[&] { draw_file_items(model); }, [&] { draw_view_items(model); }});
    if (const std::string capture = model.shell.capture_title(); !capture.empty()) {
        ImGui::SameLine(0, px(8));
        if (flat_button(fmt::format("{}  Capture", icon::capture), color::recording))
            model.shell.switch_mode();
        describe("to_capture",
                 fmt::format("Go back to {}. All here stays as it is. (F2)", capture));
    }
    draw_transport_controls(model);
    draw_readings(model);
}

}  // namespace texscope::ui
