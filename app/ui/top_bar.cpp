#include <fmt/format.h>

#include "core/limits.h"
#include "ui/panels.h"

namespace texscope::ui {
namespace {

bool menu_item(const std::string& label, const char* keys = nullptr,
               const std::string& why_disabled = {}, bool checked = false) {
    const bool picked = ImGui::MenuItem(label.c_str(), keys, checked, why_disabled.empty());
    describe("menu." + label, why_disabled);
    return picked;
}

void menu(const char* label, const std::function<void()>& items) {
    ImGui::SameLine(0, 0);
    const ImVec2 below = ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetFrameHeight() + px(4));
    const bool another_is_open =
        !ImGui::IsPopupOpen(label) &&
        (ImGui::IsPopupOpen("File") || ImGui::IsPopupOpen("View") || ImGui::IsPopupOpen("Help"));
    const bool clicked = flat_button(label, color::text);
    if (clicked ||
        (another_is_open && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByPopup)))
        ImGui::OpenPopup(label);
    describe(std::string("menu.") + label);
    ImGui::SetNextWindowPos(below);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(12), px(9)});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(10), px(7)});
    if (ImGui::BeginPopup(label)) {
        items();
        if (escape_pressed()) ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    ImGui::PopStyleVar(2);
}

void file_menu(Model& model) {
    if (menu_item("Open…", "Ctrl+O")) model.ask_to_open();
    if (ImGui::BeginMenu("Recent", !model.preferences.recent_files.empty())) {
        for (const std::string& path : std::vector(model.preferences.recent_files)) {
            if (menu_item(path)) model.open(path);
        }
        ImGui::EndMenu();
    } else {
        describe("menu.Recent");
    }
    if (menu_item("Open reference…")) {
        model.file_request = {"Open a picture to compare the output with",
                              false,
                              {},
                              false,
                              [&model](const std::string& path, const auto& /*raw*/) {
                                  model.settings.reference = path;
                                  model.view.textures[left] = reference_key;
                                  model.view.shading.difference = true;
                              }};
    }
    if (!model.settings.reference.empty() && menu_item("Close reference"))
        model.settings.reference.clear();
    ImGui::Separator();
    if (menu_item("Save workspace", "Ctrl+Shift+S")) model.save_workspace_as(false);
    if (menu_item("Save workspace as…")) model.save_workspace_as(true);
    if (menu_item("Save right texture…", "Ctrl+E")) model.ask_to_save_texture(right);
    if (menu_item("Save left texture…")) model.ask_to_save_texture(left);
    ImGui::Separator();
    if (menu_item("Quit", "Ctrl+Q")) model.wants_quit = true;
}

void view_menu(Model& model) {
    if (menu_item("Fit", "F")) model.view.fit = true;
    if (menu_item("Actual size", "Ctrl+0")) model.zoom_to(1);
    if (menu_item("Go to texel…", "Ctrl+G")) model.dialog = Dialog::go_to_texel;
    if (menu_item("Fit the range", "N")) model.wants_range_fit = true;
    if (menu_item("Keep fitting the range", nullptr, {}, model.view.follow_range))
        model.view.follow_range = !model.view.follow_range;
    ImGui::Separator();
    if (menu_item("Compare with CPU", nullptr,
                  model.snapshot->device.target.is_cpu()
                      ? "Choose a CUDA device first: this is the CPU."
                      : ""))
        model.compare_with_cpu();
    if (menu_item("Reset the layout")) model.preferences.layout = {};
}

bool action_button(const std::string& name, const char* symbol, const char* label,
                   std::string_view tooltip, const std::string& why_disabled = {}) {
    ImGui::SameLine();
    ImGui::BeginDisabled(!why_disabled.empty());
    const bool pressed = ImGui::Button(fmt::format("{}  {}", symbol, label).c_str());
    ImGui::EndDisabled();
    describe(name, why_disabled.empty() ? tooltip : why_disabled);
    return pressed;
}

void draw_transport_controls(Model& model) {
    const Snapshot& snapshot = *model.snapshot;
    ImGui::SameLine(0, px(16));
    if (toggle_button(fmt::format("{}  {}###run", snapshot.running ? icon::pause : icon::play,
                                  snapshot.running ? "Pause" : "Run"),
                      true, color::accent_fill, px(76))) {
        model.set_running(!snapshot.running);
    }
    describe("run", "Launch the kernel in every frame, or stop (Space)");
    if (action_button("step", icon::step, "Step", "Launch the kernel once (.)")) model.step();
    if (action_button("reset", icon::reset, "Reset",
                      "Load the input again, clear the output and go back to step 0 (R)"))
        model.commands.emplace_back(command::Reset{});
    const std::string why_no_swap =
        snapshot.plan.can_swap()
            ? ""
            : fmt::format("The textures cannot swap: the input is {}, and the output {}.",
                          to_string(snapshot.plan.input), to_string(snapshot.plan.output));
    if (action_button("swap", icon::swap, "Swap",
                      "Exchange the two textures' roles, without copying (S)", why_no_swap))
        model.swap();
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

void draw_readings(const Snapshot& snapshot) {
    if (!snapshot.ready) return;
    const std::string steps = fmt::format("step {}", with_commas(snapshot.progress.step));
    const std::string time = snapshot.compiling
                                 ? "compiling…"
                                 : fmt::format("{:.3g} ms", snapshot.kernel_seconds * 1000);
    ImGui::SameLine();
    const float steps_width = std::max(px(78), text_width(steps) + px(10));
    const float room = ImGui::GetContentRegionAvail().x - steps_width - px(100);
    const std::string name =
        snapshot.device.name.substr(snapshot.device.name.starts_with("NVIDIA ") ? 7 : 0);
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
    text(time, color::muted);
    describe("kernel_time", snapshot.transport == Transport::interop
                                ? fmt::format("One launch. Mapping and unmapping took {:.3g} ms.",
                                              snapshot.counters.map_seconds * 1000)
                                : "One launch");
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

void draw_top_bar(Model& model) {
    const ImVec2 logo = ImGui::GetCursorScreenPos() + ImVec2(px(2), px(3));
    ImGui::GetWindowDrawList()->AddRectFilled(logo, logo + ImVec2(px(11), px(11)), color::texture_a,
                                              px(2));
    ImGui::GetWindowDrawList()->AddRectFilled(logo + ImVec2(px(5), px(5)),
                                              logo + ImVec2(px(16), px(16)),
                                              with_alpha(color::texture_b, 235), px(2));
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(26));
    ImGui::AlignTextToFramePadding();
    strong("texscope   ");
    menu("File", [&] { file_menu(model); });
    menu("View", [&] { view_menu(model); });
    menu("Help", [&] {
        if (menu_item("Keys", "F1")) model.dialog = Dialog::keys;
        if (menu_item("About")) model.dialog = Dialog::about;
    });
    draw_transport_controls(model);
    draw_readings(*model.snapshot);
}

}  // namespace texscope::ui
