#include "ui/widgets/dialogs.h"

#include <fmt/format.h>

#include <utility>

#include "build_config.h"
#include "ui/shell/keys.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {
namespace {

bool close_button() {
    ImGui::Dummy({0, px(4)});
    const bool pressed = ImGui::Button("Close", {px(80), 0});
    describe("dialog.close");
    return pressed;
}

bool go_to_texel(Model& model) {
    static std::string typed;
    if (ImGui::IsWindowAppearing()) typed.clear();
    if (!ImGui::IsAnyItemActive()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    const bool entered =
        ImGui::InputTextWithHint("##texel", "x, y", &typed, ImGuiInputTextFlags_EnterReturnsTrue);
    describe("dialog.texel");
    std::string words = typed;
    std::replace(words.begin(), words.end(), ',', ' ');
    std::vector<double> numbers;
    for (const std::string_view word : split(words, ' ')) {
        if (!word.empty()) numbers.push_back(std::floor(parse_number(word).value_or(-1)));
    }
    const Size size = model.snapshot->inspection.sides[right].shape.size;
    const bool valid = numbers.size() == 2 && numbers[0] >= 0 && numbers[1] >= 0 &&
                       numbers[0] < size.width && numbers[1] < size.height;
    text(fmt::format("0 to {}, 0 to {}; then Enter", size.width - 1, size.height - 1),
         valid || numbers.size() < 2 ? color::faint : color::error);
    if (!entered || !valid) return true;
    model.go_to({static_cast<int>(numbers[0]), static_cast<int>(numbers[1])});
    model.zoom_to(std::max(model.view.camera.zoom, double{px(72)}));
    if (model.view.tab != Tab::history) model.view.tab = Tab::texel;
    return false;
}

bool list_keys(const Model& model, std::span<const KeyHelp> further_keys) {
    const auto row = [](std::string_view keys, std::string_view meaning) {
        text(keys, color::accent);
        ImGui::SameLine(px(130));
        text(meaning);
    };
    for (const KeyHelp& help : further_keys) row(help.first, help.second);
    row("Wheel", "Zoom at the pointer");
    row("Drag", "Pan");
    row("Right click", "Pin a texel");
    row("Shift+click", "Probe the sampler");
    for (const Shortcut& shortcut : all_shortcuts()) {
        if (!shortcut.label.empty() && shortcut.applies_to(model))
            row(shortcut.label, shortcut.meaning);
    }
    return !close_button();
}

bool about() {
    wrapped(
        "A visual debugger for CUDA textures, surfaces and OpenGL interop. "
        "Version " TEXSCOPE_VERSION ", under the MIT licence.");
    wrapped("Built with Dear ImGui " IMGUI_VERSION
            ", GLFW, stb and OpenEXR. Set in Inter and JetBrains Mono, with Font Awesome's icons.",
            color::muted);
    return !close_button();
}

}  // namespace

bool modal(const char* id, std::string_view title, float width,
           const std::function<bool()>& contents) {
    if (!ImGui::IsPopupOpen(id)) ImGui::OpenPopup(id);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(screen * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
    ImGui::SetNextWindowSize({std::min(px(width), screen.x - px(20)), 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(16), px(14)});
    const bool shown = ImGui::BeginPopupModal(
        id, nullptr,
        ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
    if (!shown) return true;
    strong(title);
    ImGui::Dummy({0, px(2)});
    // The key is used up, or it would also close a dialog that this one gives way to.
    const bool stays = contents() && !std::exchange(escape_pressed(), false);
    if (!stays) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    return stays;
}

void draw_dialogs(Model& model, std::span<const KeyHelp> further_keys) {
    bool open = false;
    if (model.dialog == Dialog::go_to_texel)
        open = modal("go", "Go to a texel", 280, [&] { return go_to_texel(model); });
    if (model.dialog == Dialog::keys)
        open = modal("keys", "Keys", 480, [&] { return list_keys(model, further_keys); });
    if (model.dialog == Dialog::about) open = modal("about", "texscope", 420, about);
    // The App draws that one, which outlives the modes.
    if (!open && model.dialog != Dialog::doctor) model.dialog = Dialog::none;
}

}  // namespace texscope::ui
