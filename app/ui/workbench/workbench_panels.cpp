// Which panels the workbench has, and what they say about a running kernel.
#include <fmt/format.h>

#include "ui/lesson/lesson_panel.h"
#include "ui/lesson/lesson_session.h"
#include "ui/shell/layout.h"
#include "ui/viewer/panels.h"
#include "ui/workbench/trust.h"
#include "ui/workbench/workbench.h"

namespace texscope::ui {
namespace {

void draw_sidebar(Model& model) {
    if (!model.snapshot->ready) return;
    draw_device_section(model);
    draw_texture_section(model);
    draw_sampler_section(model);
    draw_kernel_section(model);
    draw_parameter_sections(model);
    draw_launch_section(model);
    draw_checks_section(model);
}

std::string title_of(const TextureSummary& texture) {
    if (texture.key == input_key) return "Input";
    if (texture.key == output_key) return "Output";
    if (texture.key == reference_key) return "Reference";
    return is_parameter_key(texture.key) ? texture.key.substr(1) : texture.label;
}

void draw_pane_header(Model& model, Side side, const Rect& area) {
    const Snapshot& snapshot = *model.snapshot;
    const TextureSummary* shown = snapshot.texture(snapshot.inspection.sides[side].texture);
    if (shown == nullptr) return strong(side == left ? "Input" : "Output");
    const std::string name = side == left ? "left_texture" : "right_texture";
    if (snapshot.textures.size() > 2) {
        ImGui::SetNextItemWidth(px(120));
        combo(name, title_of(*shown), "Which texture this pane shows", [&] {
            for (const TextureSummary& texture : snapshot.textures) {
                if (option({title_of(texture), to_string(texture.shape)}, &texture == shown))
                    model.view.textures[side] = texture.key;
            }
        });
    } else {
        strong(title_of(*shown));
    }
    ImGui::SameLine(0, px(8));
    const bool of_pair = shown->key == input_key || shown->key == output_key;
    if (of_pair) {
        badge(shown->label, shown->label == "A" ? color::texture_a : color::texture_b);
        describe(
            name + ".label",
            "The texture that has this role now. Swap exchanges the roles; no texel is copied.");
        ImGui::SameLine(0, px(8));
    }
    ImGui::AlignTextToFramePadding();
    const std::string_view remark =
        side == right && model.view.shading.difference ? "  ·  difference from the left" : "";
    text(fitted(fmt::format("{} × {}  {}{}", shown->shape.size.width, shown->shape.size.height,
                            shown->shape.format->name, remark),
                area.max.x - ImGui::GetCursorScreenPos().x - px(8)),
         color::muted);
}

std::string pane_status(const Snapshot& snapshot, Side side) {
    if (!snapshot.ready) return "Starting the device…";
    if (side == left) return {};
    if (!snapshot.can_step)
        return snapshot.compiling ? "Compiling…" : "The kernel cannot run: see the log";
    if (!snapshot.findings.empty() && (snapshot.findings[0].rule == Rule::kernel_crashed ||
                                       snapshot.findings[0].rule == Rule::kernel_timeout))
        return "The last launch did not finish: see the log";
    if (snapshot.idle && snapshot.progress.step == 0 && snapshot.progress.input_is_source)
        return "No step has run yet: press Run or Step";
    return {};
}

void show(Model& model, const Finding& finding) {
    if (finding.texel) {
        const std::array<std::string, 2>& shown = model.view.textures;
        if (shown[left] != finding.texture && shown[right] != finding.texture)
            model.view.textures[finding.texture == input_key ? left : right] = finding.texture;
        model.go_to(*finding.texel, shown[right] == finding.texture ? right : left);
    }
    if (finding.where.line != 0) model.show_line(finding.where);
}

LogContents log_contents(Model& model) {
    const Snapshot& snapshot = *model.snapshot;
    LogContents contents{snapshot.findings, [&model](const Finding& one) { show(model, one); }};
    if (!snapshot.program) return contents;
    contents.is_reassuring = snapshot.program->request.checked;
    contents.verdict = snapshot.progress.step > 0
                           ? "No mistakes found: every access is being checked."
                           : "Every access will be checked.";
    if (!contents.is_reassuring) contents.verdict = "Checks are off.";
    if (model.lesson != nullptr && model.lesson->which() == lesson::broken &&
        model.lesson->part().expectation.differs) {
        contents.is_reassuring = false;
        contents.verdict = "No rule can see this mistake: look at the texels.";
    }
    return contents;
}

}  // namespace

void Workbench::draw_inspector() {
    constexpr Tab tabs[] = {Tab::source,  Tab::texel,     Tab::history,
                            Tab::sampler, Tab::histogram, Tab::interop};
    draw_tabs(model_, tabs, [&] {
        if (!model_.snapshot->ready) return;
        switch (model_.view.tab) {
            case Tab::texel: return draw_texel_tab(model_, [&] { draw_trail(model_); });
            case Tab::history: return draw_history_tab(model_);
            case Tab::sampler: return draw_sampler_tab(model_);
            case Tab::histogram: return draw_histogram_tab(model_);
            case Tab::interop: return interop_.draw(model_, !views_.is_current());
            default: return source_.draw(model_);
        }
    });
}

void Workbench::draw() {
    const PaneCaptions captions{
        [&](Side side, const Rect& area) { draw_pane_header(model_, side, area); },
        [&](Side side) { return pane_status(*model_.snapshot, side); }};
    draw_panels(
        model_.layout(),
        {.top_bar = [&] { draw_top_bar(model_); },
         .status_bar = [&] { draw_status_bar(model_); },
         .sidebar =
             [&] { draw_sidebar_with_lesson(model_, "Settings", [&] { draw_sidebar(model_); }); },
         .display_bar = [&] { draw_display_bar(model_); },
         .views = [&](const auto& areas) { views_.draw(model_, engine_, areas, captions); },
         .log = [&] { log_.draw(model_, log_contents(model_)); },
         .inspector = [&] { draw_inspector(); },
         .dialogs =
             [&] {
                 files_.draw(model_);
                 draw_dialogs(model_);
                 draw_trust_dialog(model_);
             },
         .inspector_is_tall = model_.view.tab == Tab::interop});
    update_engine();
}

}  // namespace texscope::ui
