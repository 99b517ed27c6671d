#include "ui/shell/menus.h"

#include "lesson/lesson.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

/// ImGui ends a label at ##, which a file's name may hold.
std::string as_label(std::string text) {
    for (std::size_t at = 0; (at = text.find("##", at)) != std::string::npos;)
        text.insert(++at, " ");
    return text;
}

bool menu_item(const std::string& label, const char* keys = nullptr,
               const std::string& why_disabled = {}, bool checked = false) {
    const bool picked =
        ImGui::MenuItem(as_label(label).c_str(), keys, checked, why_disabled.empty());
    describe("menu." + label, why_disabled);
    return picked;
}

void menu(const char* label, const std::function<void()>& items) {
    ImGui::SameLine(0, 0);
    const ImVec2 below = ImGui::GetCursorScreenPos() + ImVec2(0, ImGui::GetFrameHeight() + px(4));
    const bool another_is_open =
        !ImGui::IsPopupOpen(label) && (ImGui::IsPopupOpen("File") || ImGui::IsPopupOpen("View") ||
                                       ImGui::IsPopupOpen("Lessons") || ImGui::IsPopupOpen("Help"));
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

void workspace_items(Model& model) {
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
    if (model.before_replay && menu_item("Back to your own set-up")) model.undo_replay();
    ImGui::Separator();
    if (menu_item("Save kernel as…")) model.save_source(SourceSave::as_copy);
    if (menu_item("Save workspace", "Ctrl+Shift+S")) model.save_workspace_as(false);
    if (menu_item("Save workspace as…")) model.save_workspace_as(true);
    const std::string busy = model.exporting.valid() ? "An export is being written." : "";
    if (menu_item("Export as a runtime API program…", nullptr, busy))
        model.ask_to_export(CudaApi::runtime);
    if (menu_item("Export as a driver API program…", nullptr, busy))
        model.ask_to_export(CudaApi::driver);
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
    if ((model.shows_capture || !model.open_capture.empty()) && menu_item("Close capture"))
        model.wants_capture_closed = true;
    if (model.shows_capture) {
        ImGui::Separator();
    } else {
        workspace_items(model);
    }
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
    if (!model.shows_capture && menu_item("Compare with CPU", nullptr,
                                          model.snapshot->device.target.is_cpu()
                                              ? "Choose a CUDA device first: this is the CPU."
                                              : ""))
        model.compare_with_cpu();
    if (menu_item("Reset the layout"))
        model.layout() = model.lesson != nullptr
                             ? Preferences().lesson_layout
                             : (model.shows_capture ? Preferences().capture_layout : Layout());
}

void lessons_menu(Model& model) {
    for (const bool of_programs : {false, true}) {
        if (of_programs) ImGui::Separator();
        text(of_programs ? "Host code and interop" : "Kernels", color::faint);
        for (const lesson::Summary& one : lesson::built_in_lessons()) {
            if (one.has_programs != of_programs) continue;
            if (ImGui::MenuItem(one.title.c_str())) model.wanted_lesson = one.name;
            describe("menu.lesson." + one.name, one.summary);
        }
    }
}

}  // namespace

void draw_menus(Model& model) {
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
    menu("Lessons", [&] { lessons_menu(model); });
    menu("Help", [&] {
        if (menu_item("Doctor")) model.dialog = Dialog::doctor;
        if (menu_item("Keys", "F1")) model.dialog = Dialog::keys;
        if (menu_item("About")) model.dialog = Dialog::about;
    });
}

}  // namespace texscope::ui
