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

void file_menu(Model& model, const std::function<void()>& own_items) {
    if (menu_item("Open…", "Ctrl+O")) model.ask_to_open();
    if (ImGui::BeginMenu("Recent", !model.preferences.recent_files.empty())) {
        for (const std::string& path : std::vector(model.preferences.recent_files)) {
            if (menu_item(path)) model.shell.open({path});
        }
        ImGui::EndMenu();
    } else {
        describe("menu.Recent");
    }
    if (!model.shell.capture_title().empty() && menu_item("Close capture"))
        model.shell.close_capture();
    if (own_items) {
        own_items();
    } else {
        ImGui::Separator();
    }
    if (menu_item("Save right texture…", "Ctrl+E")) model.ask_to_save_texture(right);
    if (menu_item("Save left texture…")) model.ask_to_save_texture(left);
    ImGui::Separator();
    if (menu_item("Quit", "Ctrl+Q")) model.shell.quit();
}

void view_menu(Model& model, const std::function<void()>& own_items) {
    if (menu_item("Fit", "F")) model.view.fit = true;
    if (menu_item("Actual size", "Ctrl+0")) model.zoom_to(1);
    if (menu_item("Go to texel…", "Ctrl+G")) model.shell.show_dialog(Dialog::go_to_texel);
    if (menu_item("Fit the range", "N")) model.fit_range();
    if (menu_item("Keep fitting the range", nullptr, {}, model.view.follow_range))
        model.view.follow_range = !model.view.follow_range;
    ImGui::Separator();
    if (own_items) own_items();
    if (menu_item("Reset the layout")) model.reset_layout();
}

void lessons_menu(Model& model) {
    for (const bool of_programs : {false, true}) {
        if (of_programs) ImGui::Separator();
        text(of_programs ? "Host code and interop" : "Kernels", color::faint);
        for (const lesson::Summary& one : lesson::built_in_lessons()) {
            if (one.has_programs != of_programs) continue;
            if (ImGui::MenuItem(one.title.c_str())) model.shell.open_lesson(one.name);
            describe("menu.lesson." + one.name, one.summary);
        }
    }
}

}  // namespace

bool menu_item(const std::string& label, const char* keys, const std::string& why_disabled,
               bool checked) {
    const bool picked =
        ImGui::MenuItem(as_label(label).c_str(), keys, checked, why_disabled.empty());
    describe("menu." + label, why_disabled);
    return picked;
}

void draw_menus(Model& model, const MenuItems& own) {
    const ImVec2 logo = ImGui::GetCursorScreenPos() + ImVec2(px(2), px(3));
    ImGui::GetWindowDrawList()->AddRectFilled(logo, logo + ImVec2(px(11), px(11)), color::texture_a,
                                              px(2));
    ImGui::GetWindowDrawList()->AddRectFilled(logo + ImVec2(px(5), px(5)),
                                              logo + ImVec2(px(16), px(16)),
                                              with_alpha(color::texture_b, 235), px(2));
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(26));
    ImGui::AlignTextToFramePadding();
    strong("texscope   ");
    menu("File", [&] { file_menu(model, own.file); });
    menu("View", [&] { view_menu(model, own.view); });
    menu("Lessons", [&] { lessons_menu(model); });
    menu("Help", [&] {
        if (menu_item("Doctor")) model.shell.show_dialog(Dialog::doctor);
        if (menu_item("Keys", "F1")) model.shell.show_dialog(Dialog::keys);
        if (menu_item("About")) model.shell.show_dialog(Dialog::about);
    });
}

}  // namespace texscope::ui
