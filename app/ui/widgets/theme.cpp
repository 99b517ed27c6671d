#include "ui/widgets/theme.h"

#include <cmath>

#include "platform/embedded.h"

#if IMGUI_VERSION_NUM < 19200 && __has_include(<imgui_freetype.h>)
#include <imgui_freetype.h>
#define TEXSCOPE_FREETYPE
#endif

namespace texscope::ui {
namespace {

float display_scale = 1;
Fonts loaded_fonts{};

ImFont* add_font(std::string_view name, float size, const ImWchar* ranges, bool merge) {
    const std::string_view bytes = embedded_contents(embedded_fonts(), name);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.MergeMode = merge;
    return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(
        const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()), px(size), &config, ranges);
}

ImFont* add_font_with_icons(std::string_view name, float size) {
    // Latin, Greek, Cyrillic, punctuation and arrows.
    static const ImWchar letters[] = {0x20,   0x17f,  0x370,  0x45f,  0x2010, 0x2026,
                                      0x2190, 0x2193, 0xfffd, 0xfffd, 0};
    static const ImWchar icons[] = {0xf002, 0xf002, 0xf00d, 0xf00d, 0xf014, 0xf016, 0xf03d, 0xf03d,
                                    0xf048, 0xf08d, 0xf0ad, 0xf0ad, 0xf0c1, 0xf0c5, 0xf0e2, 0xf0ec,
                                    0xf105, 0xf107, 0xf111, 0xf111, 0xf148, 0xf149, 0xf1b2, 0xf1b2,
                                    0xf1da, 0xf1da, 0xf2db, 0xf2db, 0};
    ImFont* const font = add_font(name, size, letters, false);
    add_font("fontawesome-webfont.ttf", size - 4, icons, true);
    return font;
}

void apply_colors(ImGuiStyle& style) {
    const auto set = [&](ImU32 value, std::initializer_list<ImGuiCol> slots) {
        for (const ImGuiCol slot : slots)
            style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(value);
    };
    set(color::text, {ImGuiCol_Text});
    set(color::faint,
        {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
    set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_MenuBarBg, ImGuiCol_TableHeaderBg,
            ImGuiCol_TableRowBg});
    set(color::bar,
        {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    set(color::line, {ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
    set(color::control, {ImGuiCol_FrameBg, ImGuiCol_Button});
    set(color::control_hot,
        {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
         ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_Border});
    set(color::accent_fill,
        {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_SliderGrabActive});
    set(0, {ImGuiCol_SliderGrab});  // it would cover the number; a bar below shows the place
    set(color::accent, {ImGuiCol_CheckMark});
    set(with_alpha(color::accent, 80), {ImGuiCol_TextSelectedBg});
    set(rgb(0x05060a, 150), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

void apply_theme(float scale) {
    display_scale = scale;
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigInputTextCursorBlink = false;  // an idle window draws no frames to blink in
#ifdef TEXSCOPE_FREETYPE
    io.Fonts->FontBuilderIO = ImGuiFreeType::GetBuilderForFreeType();
    io.Fonts->FontBuilderFlags = ImGuiFreeTypeBuilderFlags_LightHinting;
#endif
    loaded_fonts = {add_font_with_icons("Inter-Regular.otf", 16),
                    add_font_with_icons("Inter-SemiBold.otf", 16),
                    add_font_with_icons("Inter-Regular.otf", 14),
                    add_font_with_icons("JetBrainsMono-Regular.ttf", 16)};

    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {10, 8};
    style.FramePadding = {7, 3};
    style.ItemSpacing = {6, 4};
    style.ItemInnerSpacing = {4, 4};
    style.CellPadding = {6, 1};
    style.FrameRounding = style.GrabRounding = 4;
    style.PopupRounding = style.WindowRounding = style.ScrollbarRounding = 6;
    style.WindowBorderSize = 0;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 8;
    style.DisabledAlpha = 0.4F;
    style.ScaleAllSizes(scale);
    apply_colors(style);
}

const Fonts& fonts() { return loaded_fonts; }

float px(float length) { return std::round(length * display_scale); }

ImU32 color_of(Severity severity) {
    if (severity == Severity::note) return color::accent;
    return severity == Severity::error ? color::error : color::warning;
}

const char* icon_of(Severity severity) {
    if (severity == Severity::note) return icon::note;
    return severity == Severity::error ? icon::error : icon::warning;
}

}  // namespace texscope::ui
