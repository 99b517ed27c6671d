// Which panels the workbench has, and what they say about a running kernel.
#include <fmt/format.h>

#include "ui/lesson/lesson_panel.h"
#include "ui/lesson/lesson_session.h"
#include "ui/shell/layout.h"
#include "ui/workbench/panels.h"

#include <utility>
#include "ui/viewer/mosaic_overlay.h"
#include "ui/workbench/workbench.h"

namespace texscope::ui {
namespace {

void draw_sidebar(WorkbenchModel& model) {
    if (!model.snapshot->ready) return;
    draw_device_section(model);
    const bool is_list = model.settings.has_pass_list();
    const auto draw_textures = [&] {
        draw_texture_section(model);
        draw_sampler_section(model);
    };
    is_list ? draw_pass_section(model) : draw_textures();
    draw_kernel_section(model);
    draw_parameter_sections(model);
    if (is_list || !model.settings.resources.empty()) draw_resources_section(model);
    if (is_list) draw_textures();
    draw_launch_section(model);
    draw_checks_section(model);
}

std::string title_of(const TextureSummary& texture) {
    if (texture.key == input_key) return "Input";
    if (texture.key == output_key) return "Output";
    if (texture.key == reference_key) return "Reference";
    return is_parameter_key(texture.key) ? texture.key.substr(1)
                                         : (texture.label.empty() ? texture.key : texture.label);
}

void draw_pane_header(WorkbenchModel& model, Side side, const Rect& area) {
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
    const bool shows_difference = side == right && model.view.shading.difference;
    const std::string contents =
        shows_difference ? "difference from the left"
                         : printable(to_string(snapshot.inspection.sides[side].contents));
    const Shape& shape = shown->shape;
    const std::string depth = shape.depth > 1 ? fmt::format(" × {}", shape.depth) : "";
    const std::string kind = shape.geometry != Geometry::plane && shape.geometry != Geometry::volume
                                 ? fmt::format(" {}", name_of(shape.geometry))
                                 : "";
    const float controls = slice_controls_width(snapshot.inspection.sides[side]);
    text(fitted(fmt::format("{} × {}{}  {}{}  ·  {}", shape.size.width, shape.size.height, depth,
                            shape.format->name, kind, contents),
                area.max.x - ImGui::GetCursorScreenPos().x - px(8) - controls),
         color::muted);
    if (controls == 0) return;
    ImGui::SetCursorScreenPos({area.max.x - controls - px(6), area.min.y + px(4)});
    draw_slice_controls(model, side);
}

std::string pane_status(const Snapshot& snapshot, Side side) {
    if (!snapshot.ready) return "Starting the device…";
    if (const std::string& input = snapshot.settings.input.name; side == left) {
        const bool stands_in =
            snapshot.settings.missing_files.contains(input) &&
            snapshot.inspection.sides[left].contents.kind == Contents::Kind::zeros;
        return stands_in ? printable(std::filesystem::path(input).filename().string()) +
                               " is missing\nFile > Find missing files looks for it."
                         : "";
    }
    if (!snapshot.can_step)
        return snapshot.compiling ? "Compiling…" : "The kernel cannot run: see the log";
    if (!snapshot.findings.empty() && (snapshot.findings[0].rule == Rule::kernel_crashed ||
                                       snapshot.findings[0].rule == Rule::kernel_timeout))
        return "The last launch did not finish: see the log";
    if (snapshot.idle && snapshot.progress.step == 0 && snapshot.progress.input_is_source)
        return "No step has run yet: press Run or Step";
    return {};
}

void select_pass_of(WorkbenchModel& model, const Finding& finding) {
    if (finding.pass && *finding.pass < model.settings.passes.size())
        model.select_pass(*finding.pass, true);
}

void show(WorkbenchModel& model, const Finding& finding) {
    select_pass_of(model, finding);
    model.follow_passes();
    if (const TextureSummary* const texture = model.snapshot->texture(finding.texture);
        finding.texel) {
        const std::array<std::string, 2>& shown = model.view.textures;
        if (shown[left] != finding.texture && shown[right] != finding.texture)
            model.view.textures[finding.texture == input_key ? left : right] = finding.texture;
        const Side side = shown[right] == finding.texture ? right : left;
        const TexelPlace place{finding.texel->x, finding.texel->y, static_cast<int>(finding.slice),
                               finding.level};
        texture != nullptr ? model.go_to(texture->shape, place, side)
                           : model.go_to(*finding.texel, side);
    }
    if (finding.where.line != 0) model.show_line(finding.where);
}

/// At the end of the heading's line if there is room, else on a line of their own.
void draw_actions(WorkbenchModel& model, const Finding& finding, const std::string& name) {
    const bool can_allow = !stops_kernel(finding.rule);
    const float width = (can_allow ? button_width("Allow") : 0) +
                        (finding.fix ? button_width(finding.fix->label) + px(2) : 0);
    if (width == 0) return;
    if (fits_on_line(px(8) + width)) align_right(width);
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {ImGui::GetStyle().FramePadding.x, 0});
    if (finding.fix) {
        if (toggle_button(finding.fix->label, true)) {
            select_pass_of(model, finding);
            model.attempt([&] { apply_settings_json(model.settings, finding.fix->settings_json); });
        }
        describe(name + ".fix", "Changes the settings: " + finding.fix->settings_json);
        if (can_allow) ImGui::SameLine(0, px(2));
    }
    if (can_allow && flat_button("Allow")) model.settings.allowed.insert(finding.rule);
    if (can_allow)
        describe(name + ".allow", "Silence this rule. The Checks section brings it back.");
    ImGui::PopStyleVar();
}

/// What the checks have seen of this kernel, and what they cannot.
std::string verdict_of(const Snapshot& snapshot) {
    const Program& program = *snapshot.program;
    if (!program.request.checked) return "Checks are off.";
    if (snapshot.judged_launches == 0)
        return "Nothing is checked yet: this kernel has not run with these settings.";
    const instrument::KernelTraits& traits = program.checked->traits;
    std::string verdict =
        "No mistakes found in accesses to textures, surfaces, pointers and shared memory.";
    if (!traits.unknown_accesses.empty())
        verdict += fmt::format(" These instructions are not checked: {}.",
                               fmt::join(traits.unknown_accesses, ", "));
    return traits.has_own_ordering
               ? verdict + " Races are not looked for, as the kernel orders its threads by itself."
               : verdict;
}

std::string speed_text(const Snapshot& snapshot) {
    if (snapshot.kernel_seconds <= 0 || snapshot.step_bytes == 0) return {};
    const double rate = snapshot.step_bytes / snapshot.kernel_seconds;
    std::string words = rate < 1e8 ? fmt::format("{:.2f} MB/s", rate / 1e6)
                                   : fmt::format("{:.{}f} GB/s", rate / 1e9, rate < 1e10 ? 2 : 0);
    if (const double percent = 100 * rate / snapshot.copy_rate; snapshot.copy_rate > 0)
        words += percent < 0.1
                     ? ", under 0.1% of the copy rate"
                     : fmt::format(", {:.{}f}% of the copy rate", percent, percent < 10 ? 1 : 0);
    if (snapshot.transport != Transport::interop) return words;
    return fmt::format("map {:.2f} ms   ·   {}", snapshot.counters.map_seconds * 1000, words);
}

StatusText status_of(const WorkbenchModel& model) {
    const Snapshot& snapshot = *model.snapshot;
    return {
        "Wheel zooms   ·   drag pans   ·   right click pins a texel   ·   Shift-click probes the "
        "sampler   ·   F1 lists the keys",
        speed_text(snapshot),
        fmt::format("The input's and the output's bytes over the kernel's time, with its checks if "
                    "they are on. A plain copy on this device reads and writes {:.0f} GB/s.",
                    snapshot.copy_rate / 1e9),
        model.is_kept_waiting || snapshot.kernel_seconds > 0.2};
}

LogContents log_contents(WorkbenchModel& model) {
    const Snapshot& snapshot = *model.snapshot;
    LogContents contents{snapshot.findings, [&model](const Finding& one) { show(model, one); }};
    contents.draw_actions = [&model](const Finding& finding, const std::string& name) {
        draw_actions(model, finding, name);
    };
    if (!snapshot.program) return contents;
    contents.is_reassuring = snapshot.program->request.checked && snapshot.judged_launches > 0;
    contents.verdict = verdict_of(snapshot);
    if (model.shell.lesson() != nullptr && model.shell.lesson()->which() == lesson::broken &&
        model.shell.lesson()->part().expectation.differs) {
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

/// A quick compile would only make it flicker.
void Workbench::draw_compile_progress(const Rect& area) {
    const std::optional<CompileProgress>& progress = model_.snapshot->compile_progress;
    const double seconds =
        progress ? std::chrono::duration<double>(std::chrono::steady_clock::now() - progress->start)
                       .count()
                 : 0;
    if (seconds < 1) return;
    const ImVec2 size{std::min(px(320), area.size().x - px(20)), px(44)};
    const ImVec2 corner{area.centre().x - size.x / 2, area.max.y - size.y - px(14)};
    ImGui::SetCursorScreenPos(corner);
    if (begin_plain_child("compile_progress", size)) {
        ImDrawList& draw = *ImGui::GetWindowDrawList();
        draw.AddRectFilled(corner, corner + size, color::bar, px(6));
        // No compiler tells how far it is, so the bar only shows that it is at work.
        const auto swing = static_cast<float>(0.5 - 0.5 * std::cos(2 * seconds));
        const ImVec2 bar =
            corner + ImVec2(px(6) + swing * (size.x * 0.75F - px(12)), size.y - px(5));
        draw.AddRectFilled(bar, bar + ImVec2(size.x / 4, px(3)), color::accent, px(1));
        ImGui::SetCursorPos({px(12), px(8)});
        ImGui::AlignTextToFramePadding();
        text(fitted(fmt::format("Compiling: {}, {:.0f} s", progress->stage, std::floor(seconds)),
                    size.x - px(100)));
        align_right(button_width("Cancel") + px(10));
        if (ImGui::Button("Cancel")) engine_.cancel_compile();
        describe("cancel_compile", "The last good version stays. F5 compiles again.");
    }
    ImGui::EndChild();
}

void Workbench::draw() {
    // While there are edits the source has the whole height, unless the user puts it back.
    const bool is_editing = model_.settings.pass().kernel.edited_text.has_value();
    bool& is_tall = model_.layout().tall_inspector;
    if (std::exchange(was_editing_, is_editing) != is_editing &&
        (is_editing ? !is_tall : is_tall_for_editing_))
        is_tall_for_editing_ = is_tall = is_editing;
    const PaneCaptions captions{
        [&](Side side, const Rect& area) { draw_pane_header(model_, side, area); },
        [&](Side side) { return pane_status(*model_.snapshot, side); }};
    draw_panels(
        model_.layout(),
        {.top_bar = [&] { draw_top_bar(model_); },
         .status_bar = [&] { draw_status_bar(model_, status_of(model_)); },
         .sidebar =
             [&] { draw_sidebar_with_lesson(model_, "Settings", [&] { draw_sidebar(model_); }); },
         .display_bar = [&] { draw_display_bar(model_); },
         .views =
             [&](const auto& areas) {
                 views_.draw(
                     model_, [&](const auto& draw) { return engine_.borrow_textures(draw); }, areas,
                     captions);
                 draw_compile_progress(areas[right]);
             },
         .log =
             [&] {
                 const LogContents contents = log_contents(model_);
                 verdict_ = contents.verdict;
                 log_.draw(model_, contents);
             },
         .inspector = [&] { draw_inspector(); },
         .dialogs = [&] { questions_.draw(model_); },
         .inspector_is_tall = model_.view.tab == Tab::interop,
         .pass_list = model_.settings.has_pass_list() ? [&] { pass_list_.draw(model_); }
                                                      : std::function<void()>()});
    update_engine();
}

}  // namespace texscope::ui
