#include "ui/shell/dialogs.h"

#include <fmt/format.h>

#include "build_config.h"
#include "ui/shell/keys.h"
#include "ui/widgets/modal.h"
#include "ui/widgets/widgets.h"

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
    if (!ImGui::IsAnyItemActive()) focus_next_field();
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
    const Size size = model.inspection->sides[right].shape.size;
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

bool list_keys(std::span<const KeyHelp> keys_of_mode) {
    const auto row = [](std::string_view keys, std::string_view meaning) {
        text(keys, color::accent);
        ImGui::SameLine(px(130));
        text(meaning);
    };
    for (const KeyHelp& help : keys_of_mode) row(help.first, help.second);
    row("Wheel", "Zoom at the pointer");
    row("Drag", "Pan");
    row("Right click", "Pin a texel");
    row("Shift+click", "Probe the sampler");
    for (const KeyHelp& help : common_key_help()) row(help.first, help.second);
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

bool draw_dialog(Dialog dialog, Mode& mode) {
    if (dialog == Dialog::go_to_texel)
        return modal("go", "Go to a texel", 280, [&] { return go_to_texel(mode.model()); });
    if (dialog == Dialog::keys)
        return modal("keys", "Keys", 480, [&] { return list_keys(mode.key_help()); });
    return modal("about", "texscope", 420, about);
}

}  // namespace texscope::ui
