// Colours, fonts, icons and scale.
#pragma once

#include "core/finding.h"
#include "ui/widgets/imgui_compat.h"

namespace texscope::ui {

constexpr ImU32 rgb(unsigned hex, unsigned alpha = 255) {
    return IM_COL32(hex >> 16, hex >> 8 & 255, hex & 255, alpha);
}
constexpr ImU32 with_alpha(ImU32 color, unsigned alpha) {
    return (color & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}

namespace color {
constexpr ImU32 panel = rgb(0x191c23);
constexpr ImU32 bar = rgb(0x21252e);
constexpr ImU32 backdrop = rgb(0x0e1014);
constexpr ImU32 line = rgb(0x2e3440);
constexpr ImU32 control = rgb(0x2a2f3a);
constexpr ImU32 control_hot = rgb(0x373e4c);
constexpr ImU32 text = rgb(0xe2e6ee);
constexpr ImU32 muted = rgb(0x98a1b3);
constexpr ImU32 faint = rgb(0x7c869b);
constexpr ImU32 accent = rgb(0x6aa5ff);
constexpr ImU32 accent_fill = rgb(0x2f5fb3);
constexpr ImU32 good = rgb(0x5fd39a);
constexpr ImU32 warning = rgb(0xf5bd4f);
constexpr ImU32 error = rgb(0xff7078);
constexpr ImU32 recording = rgb(0xc8a0ff);
constexpr ImU32 changed = rgb(0xffa657);
constexpr ImU32 texture_a = rgb(0x4fd1e0);
constexpr ImU32 texture_b = rgb(0xffa657);
constexpr ImU32 channels[4] = {rgb(0xff7078), rgb(0x5fd39a), rgb(0x6aa5ff), rgb(0xc9cfdb)};
constexpr ImU32 flags[3] = {rgb(0xff2bd6), rgb(0x22e6ff),
                            rgb(0x3b5bff)};  // NaN, infinity, negative
constexpr ImU32 marks[3] = {rgb(0xf5bd4f), rgb(0xff4d57), rgb(0xb57bff)};  // as Mark's bits
}  // namespace color

/// From Font Awesome 4.
namespace icon {
constexpr const char* play = "\uf04b";
constexpr const char* pause = "\uf04c";
constexpr const char* step = "\uf051";
constexpr const char* step_back = "\uf048";
constexpr const char* run_back = "\uf04a";
constexpr const char* run_on = "\uf04e";
constexpr const char* step_into = "\uf149";
constexpr const char* step_out = "\uf148";
constexpr const char* reset = "\uf0e2";
constexpr const char* swap = "\uf0ec";
constexpr const char* folder = "\uf07b";
constexpr const char* open = "\uf07c";
constexpr const char* file = "\uf016";
constexpr const char* error = "\uf057";
constexpr const char* warning = "\uf071";
constexpr const char* note = "\uf05a";
constexpr const char* good = "\uf058";
constexpr const char* crosshairs = "\uf05b";
constexpr const char* pin = "\uf08d";
constexpr const char* history = "\uf1da";
constexpr const char* chart = "\uf080";
constexpr const char* expand = "\uf065";
constexpr const char* shrink = "\uf066";
constexpr const char* closed = "\uf105";
constexpr const char* opened = "\uf107";
constexpr const char* up = "\uf062";
constexpr const char* home = "\uf015";
constexpr const char* capture = "\uf03d";
constexpr const char* search = "\uf002";
constexpr const char* clear = "\uf00d";
constexpr const char* wrench = "\uf0ad";
constexpr const char* dot = "\uf111";
constexpr const char* unseen = "\uf070";
constexpr const char* previous = "\uf053";
constexpr const char* next = "\uf054";
constexpr const char* earlier = "\uf077";
constexpr const char* later = "\uf078";
constexpr const char* copy = "\uf0c5";
constexpr const char* cube = "\uf1b2";
constexpr const char* link = "\uf0c1";
constexpr const char* add = "\uf067";
constexpr const char* remove = "\uf014";
constexpr const char* chip = "\uf2db";
}  // namespace icon

struct Fonts {
    ImFont* regular;
    ImFont* strong;
    ImFont* small;
    ImFont* mono;
};

/// Once, after the ImGui context is made.
void apply_theme(float scale);
const Fonts& fonts();
/// A length at the display's scale, in whole pixels.
float px(float length);

ImU32 color_of(Severity severity);
const char* icon_of(Severity severity);

}  // namespace texscope::ui
