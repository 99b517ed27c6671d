// The variables of the shown call, of one thread or of two, and what the line fetches.
#include <fmt/format.h>

#include "ui/debug/debug_panels.h"

namespace texscope::ui {
namespace {

constexpr u64 parts_in_a_group = 100;

class VariableRows {
  public:
    explicit VariableRows(DebugModel& model) : model_(model), values_(model.values()) {
        const u32 step = model.step();
        last_time_ = model.trace->steps[step > 0 ? step - 1 : 0].time;
        if (!model.other_step) return;
        const std::vector<debug::StackEntry> stack = call_stack(*model.other, *model.other_step);
        other_call_ = stack[std::min<std::size_t>(&model.shown_call() - model.stack().data(),
                                                  stack.size() - 1)];
        other_values_.emplace(*model.other, model.other->steps[*model.other_step].time);
    }

    /// The newest first, as they are the likeliest to be wanted.
    void draw_all() {
        std::vector<debug::Value> all = values_.variables(model_.shown_call());
        const std::vector<u32>& globals = model_.trace->code->info.globals;
        std::reverse(all.begin(), std::ranges::find_if(all, [&](const debug::Value& one) {
                         return std::ranges::count(globals, one.variable) > 0;
                     }));
        for (const debug::Value& value : all) draw_row(value, value.name);
    }

  private:
    void draw_value(const debug::Values& values, const debug::Value& value, ImU32 shade) const {
        const float room = ImGui::GetContentRegionAvail().x;
        const std::string whole = printable(values.text(value));
        text(fitted(text_width(whole) <= room ? whole : printable(values.text(value, 80, true)),
                    room),
             values.has_non_finite(value) ? color::flags[0] : shade);
    }

    void draw_row(const debug::Value& value, const std::string& path) {
        ImGui::TableNextRow();
        ImGui::TableNextColumn();
        const bool has_parts = values_.part_count(value) > 0;
        const bool is_open = ImGui::TreeNodeEx(
            path.c_str(),
            ImGuiTreeNodeFlags_OpenOnArrow | (has_parts ? 0 : ImGuiTreeNodeFlags_Leaf), "%s",
            printable(value.name).c_str());
        if (ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen() && value.variable != debug::none)
            model_.show_picture(debug::PictureRequest{picture_line(), path});
        describe(
            "variable." + path,
            printable(fmt::format("{} {} = {}\nA click shows it in every thread.",
                                  values_.type_of(value).name, path, values_.text(value, 200))));
        ImGui::TableNextColumn();
        const debug::Values earlier(*model_.trace, last_time_);
        draw_value(values_, value,
                   earlier.text(value) != values_.text(value) ? color::changed : color::text);
        ImGui::TableNextColumn();
        if (!model_.other) {
            text(fitted(printable(values_.type_of(value).name), ImGui::GetContentRegionAvail().x),
                 color::faint);
        } else if (const auto its =
                       other_values_ ? other_values_->find(other_call_, path) : std::nullopt) {
            draw_value(
                *other_values_, *its,
                other_values_->text(*its) != values_.text(value) ? color::recording : color::faint);
        }
        if (!is_open) return;
        draw_parts(value, path, 0, values_.part_count(value));
        ImGui::TreePop();
    }

    void draw_parts(const debug::Value& value, const std::string& path, u64 first, u64 end) {
        u64 group = 1;
        while (end - first > group * parts_in_a_group) group *= parts_in_a_group;
        for (u64 i = first; i < end; i += group) {
            if (group == 1) {
                const debug::Value part = values_.part(value, i);
                draw_row(part,
                         path + (part.name.starts_with('[')
                                     ? part.name
                                     : (part.name.starts_with('*') ? "[0]" : "." + part.name)));
                continue;
            }
            ImGui::TableNextRow();
            ImGui::TableNextColumn();
            if (!ImGui::TreeNode(
                    fmt::format("[{} to {}]", i, std::min(i + group, end) - 1).c_str()))
                continue;
            draw_parts(value, path, i, std::min(i + group, end));
            ImGui::TreePop();
        }
    }

    /// The table shows what the line before has left.
    SourceLine picture_line() const {
        const debug::ThreadTrace& trace = *model_.trace;
        const u32 step = model_.step();
        const bool follows_on = step > 0 && &model_.shown_call() == model_.stack().data() &&
                                trace.point(step - 1).scope == trace.point(step).scope;
        return follows_on ? trace.line(step - 1) : model_.shown_call().line;
    }

    DebugModel& model_;
    debug::Values values_;
    u32 last_time_ = 0;
    std::optional<debug::Values> other_values_;
    debug::StackEntry other_call_;
};

void draw_accesses(DebugModel& model) {
    constexpr std::size_t most_shown = 4;
    const debug::ThreadTrace& trace = *model.trace;
    const std::span<const debug::ImageAccess> all = model.accesses();
    const FontScope font(fonts().mono);
    // It always has its line, so that the table stays where it is.
    const std::string effects = effects_of(trace, model.step());
    text(fitted(effects.empty() ? "→ this line sets no variable" : "→ " + effects,
                ImGui::GetContentRegionAvail().x),
         effects.empty() ? color::faint : color::warning);
    describe("effects", "What this line is about to set. The table has the values from before it.");
    for (std::size_t i = 0; i < std::min(all.size(), most_shown); ++i) {
        const bool is_fetch = trace.code->sites[all[i].site].kind <= AccessKind::gather;
        const std::string words = printable(access_text(trace, all[i]));
        text(fitted(words, ImGui::GetContentRegionAvail().x),
             is_fetch ? color::accent : color::muted);
        if (is_fetch && ImGui::IsItemHovered()) {
            ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
            model.show_fetch(all[i]);
        }
        if (is_fetch && ImGui::IsItemClicked()) model.view.tab = Tab::sampler;
        describe(fmt::format("access.{}", i),
                 words + (is_fetch ? "\nA click opens it in the Sampler tab." : ""));
    }
    if (all.size() > most_shown)
        text(fmt::format("and {} more", all.size() - most_shown), color::faint);
    const auto stray =
        std::ranges::lower_bound(trace.strays, model.step(), {}, &debug::StrayAccess::step);
    if (stray == trace.strays.end() || stray->step != model.step()) return;
    wrapped(printable("Left out: an access at " + model.values().address_text(stray->address, 0)),
            color::error);
    describe("stray");
}

void draw_comparison_bar(DebugModel& model) {
    ImGui::AlignTextToFramePadding();
    if (!model.parting) text("The two threads run the same lines.", color::muted);
    if (model.parting &&
        flat_button(fmt::format("They part after line {}", model.trace->line(*model.parting).line),
                    color::recording))
        model.go_to_step(model.parting);
    describe("parting");
    if (!model.other_step) ImGui::SameLine(), text("The other does not come here.", color::muted);
    align_right(px(26));
    if (flat_button(icon::clear)) model.forget_other();
    describe("end_comparison", "Show one thread again");
}

}  // namespace

void draw_variables_tab(DebugModel& model) {
    if (!model.trace) return;
    if (model.other) draw_comparison_bar(model);
    draw_accesses(model);
    ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {px(3), px(1)});
    ImGui::PushStyleVar(ImGuiStyleVar_IndentSpacing, px(12));
    if (ImGui::BeginTable(model.other ? "two" : "one", 3,
                          ImGuiTableFlags_ScrollY | ImGuiTableFlags_SizingStretchProp)) {
        ImGui::TableSetupColumn("", 0, model.other ? 0.26F : 0.22F);
        ImGui::TableSetupColumn("", 0, model.other ? 0.37F : 0.5F);
        ImGui::TableSetupColumn("", 0, model.other ? 0.37F : 0.28F);
        ImGui::TableSetupScrollFreeze(0, model.other ? 1 : 0);
        if (model.other) {
            ImGui::TableNextColumn();
            const FontScope font(fonts().small);
            for (const auto& thread : {model.trace, model.other})
                ImGui::TableNextColumn(),
                    text(to_string(thread->thread),
                         thread == model.other ? color::recording : color::muted);
        }
        push_font(fonts().mono);
        VariableRows(model).draw_all();
        ImGui::PopFont();
        ImGui::EndTable();
    }
    ImGui::PopStyleVar(2);
}

}  // namespace texscope::ui
