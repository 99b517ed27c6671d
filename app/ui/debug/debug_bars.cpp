// The debugger's top bar, and the headings of its panes.
#include <fmt/format.h>

#include "ui/debug/debug_panels.h"
#include "ui/shell/menus.h"
#include "ui/viewer/mosaic_overlay.h"

namespace texscope::ui {
namespace {

using debug::Direction;
using debug::Move;

void draw_moves(DebugModel& model) {
    struct Button {
        const char* name;
        const char* symbol;
        const char* label;
        const char* tooltip;
        Move how;
        Direction direction;
    };
    constexpr Button buttons[] = {
        {"run_back", icon::run_back, "", "Back to a breakpoint or the start (Ctrl+Shift+F5)",
         Move::on, Direction::backwards},
        {"step_back", icon::step_back, "", "Step back (Shift+F10); Alt+[ goes back into calls",
         Move::over, Direction::backwards},
        {"step_over", icon::step, "  Over", "Step over (F10)", Move::over, Direction::forwards},
        {"step_into", icon::step_into, "  Into", "Step into (F11)", Move::into,
         Direction::forwards},
        {"step_out", icon::step_out, "  Out", "Step out (Shift+F11)", Move::out,
         Direction::forwards},
        {"run_on", icon::run_on, "", "Continue to a breakpoint or the end (F5)", Move::on,
         Direction::forwards}};
    for (const Button& button : buttons) {
        ImGui::SameLine(0, px(&button == buttons ? 12 : 3));
        if (ImGui::Button(fmt::format("{}{}", button.symbol, button.label).c_str()))
            model.move(button.how, button.direction);
        describe(button.name, button.tooltip);
    }
}

void draw_jump(DebugModel& model, const char* name, const char* label, std::optional<u32> step,
               ImU32 shade, const char* tooltip) {
    if (!step) return;
    ImGui::SameLine(0, px(3));
    if (flat_button(label, shade)) model.go_to_step(step);
    describe(name, tooltip);
}

void draw_rounds(DebugModel& model, float width) {
    const debug::VariablePicture& picture = *model.picture;
    const int rounds = static_cast<int>(picture.most_visits);
    int round = model.wanted_picture && model.wanted_picture->visit
                    ? static_cast<int>(*model.wanted_picture->visit) + 1
                    : rounds + 1;
    ImGui::SetNextItemWidth(width);
    if (ImGui::SliderInt("##round", &round, 1, rounds + 1,
                         round > rounds ? "last round" : "round %d", ImGuiSliderFlags_AlwaysClamp))
        model.show_picture(
            debug::PictureRequest{picture.request.where, picture.request.name,
                                  round > rounds ? std::nullopt : std::optional<u32>(round - 1)});
    describe(
        "round",
        fmt::format(
            "Which visit of the line; the busiest thread makes {}. The last is each thread's own.",
            with_commas(rounds)));
}

}  // namespace

void draw_debug_top_bar(DebugModel& model) {
    draw_menus(model, {});
    ImGui::SameLine(0, px(8));
    if (flat_button(fmt::format("{}  {}", icon::previous, model.start.origin), color::accent))
        model.shell.stop_debugging();
    describe("stop_debugging", "Stop debugging (Shift+F5)");
    if (!model.trace) return;
    const debug::ThreadTrace& trace = *model.trace;
    draw_moves(model);
    draw_jump(model, "to_finding", "Finding", model.finding_step, color::error,
              "Run to the finding (F8)");
    draw_jump(model, "to_write", "Write", trace.writing_step, color::muted,
              "Go to where the texel is written");
    draw_jump(model, "to_nan", "First NaN", model.non_finite_step, color::flags[0],
              "Go to the first line that gives a variable NaN or infinity");

    const std::string thread = to_string(trace.thread);
    const float badge_width = text_width(thread) * 1.06F + px(20);
    ImGui::SameLine(0, px(10));
    ImGui::SetNextItemWidth(
        std::clamp(ImGui::GetContentRegionAvail().x - badge_width - px(10), px(90), px(320)));
    int step = static_cast<int>(model.step()) + 1;
    const std::string label = "step %d of " + with_commas(trace.steps.size());
    if (ImGui::SliderInt("##step", &step, 1, static_cast<int>(trace.steps.size()), label.c_str(),
                         ImGuiSliderFlags_AlwaysClamp))
        model.go_to_step(step - 1);
    describe("step_slider", "Drag through the thread's life, or Ctrl+click to type a step");
    align_right(badge_width);
    badge(thread, color::warning);
    describe("thread",
             printable(fmt::format("Of {}, on the CPU. {}", trace.launch->kernel,
                                   model.survey && model.survey->is_equal == true
                                       ? "Run for debugging, the launch gives the same result."
                                       : "")));
}

void draw_debug_pane_header(DebugModel& model, Side side, const Rect& area) {
    const SideInspection& shown = model.inspection->sides[side];
    const auto room = [&] { return area.max.x - ImGui::GetCursorScreenPos().x - px(8); };
    const float slices = slice_controls_width(shown);
    if (side == left || !model.picture) {
        text(model.trace ? fitted(printable(shown.label), room() - slices) : "", color::muted);
    } else {
        const debug::VariablePicture& picture = *model.picture;
        if (flat_button(icon::clear)) return model.show_picture({});
        describe("close_picture", "Show the launch's result again");
        const float rounds = picture.most_visits > 1 && !picture.request.name.empty() ? px(104) : 0;
        ImGui::SameLine(0, 0);
        const std::string name =
            picture.request.name.empty() ? "visits" : printable(picture.request.name);
        strong(fitted(fmt::format("{}, line {}", name, picture.request.where.line),
                      room() - rounds - slices));
        describe("picture", fmt::format("{} after line {}, in {}. Each texel is a thread, and "
                                        "hatched ones have no value there.",
                                        name, picture.request.where.line,
                                        count_of(picture.threads, "thread")));
        ImGui::SetCursorScreenPos({area.max.x - slices - rounds - px(6), area.min.y + px(4)});
        if (rounds > 0) draw_rounds(model, rounds);
    }
    if (slices == 0) return;
    ImGui::SetCursorScreenPos({area.max.x - slices - px(6), area.min.y + px(4)});
    draw_slice_controls(model, side);
}

}  // namespace texscope::ui
