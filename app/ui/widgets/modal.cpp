#include "ui/widgets/modal.h"

#include <utility>

#include "ui/widgets/widgets.h"

namespace texscope::ui {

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

}  // namespace texscope::ui
