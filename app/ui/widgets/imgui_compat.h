// Dear ImGui, and the differences between its versions 1.86 and 1.92.
#pragma once

#include <imgui.h>
#include <imgui_stdlib.h>

#include <cstdint>

namespace texscope::ui {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float factor) { return {a.x * factor, a.y * factor}; }

/// A pointer before 1.91.4, and an integer since.
inline ImTextureID texture_id(unsigned gl_name) {
    return (ImTextureID) static_cast<std::uintptr_t>(
        gl_name);  // NOLINT(google-readability-casting)
}

inline bool begin_padded_child(const char* id, ImVec2 size, ImGuiWindowFlags flags = 0) {
#if IMGUI_VERSION_NUM >= 19000
    return ImGui::BeginChild(id, size, ImGuiChildFlags_AlwaysUseWindowPadding, flags);
#else
    return ImGui::BeginChild(id, size, false, flags | ImGuiWindowFlags_AlwaysUseWindowPadding);
#endif
}

inline bool begin_plain_child(const char* id, ImVec2 size, ImGuiWindowFlags flags = 0) {
    return ImGui::BeginChild(id, size, {}, flags);
}

/// In this frame, and not by the key's repeat.
inline bool enter_was_struck() {
#if IMGUI_VERSION_NUM >= 18700
    return ImGui::IsKeyPressed(ImGuiKey_Enter, false) ||
           ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
#else
    return ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter), false) ||
           ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_KeyPadEnter), false);
#endif
}

inline void focus_next_field() {
#if IMGUI_VERSION_NUM == 19010
    // 1.90.1 does nothing while another window, or a child of this one, has the focus.
    ImGui::SetWindowFocus();
#endif
    ImGui::SetKeyboardFocusHere();
}

inline void push_font(ImFont* font) {
#if IMGUI_VERSION_NUM >= 19200
    ImGui::PushFont(font, font->LegacySize);
#else
    ImGui::PushFont(font);
#endif
}

}  // namespace texscope::ui
