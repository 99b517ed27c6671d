#include "ui/lesson/lesson_panel.h"

#include <fmt/format.h>

#include <utility>

#include "ui/lesson/lesson_session.h"
#include "ui/widgets/modal.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

using lesson::broken;
using lesson::fixed;

constexpr std::size_t most_output_lines = 7;

void heading(std::string_view words) {
    ImGui::Dummy({0, px(3)});
    strong(words, color::muted);
}

/// Breaks after spaces and brackets, and a name that is too long before a capital. ImGui would also
/// break inside a number, at its point.
std::string broken_into_lines(std::string_view code, std::size_t columns) {
    std::string text;
    for (std::string_view line : split(code, '\n')) {
        while (line.size() > columns) {
            const std::size_t gap = line.find_last_of(" (", columns - 1);
            const std::size_t capital = line.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", columns);
            std::size_t end = capital != std::string::npos && capital > 0
                                  ? capital
                                  : first_characters(line, columns).size();
            if (gap != std::string::npos && gap > 0) end = gap + 1;
            end = std::min(end, line.size());
            text.append(line.substr(0, end)).append("\n");
            line.remove_prefix(end);
        }
        text.append(line).append("\n");
    }
    text.pop_back();
    return text;
}

/// Wrapped, on a tinted ground across the panel.
void draw_code(std::string_view margin, std::string_view code, ImU32 ground, ImU32 shade) {
    const FontScope font(fonts().mono);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    const float indent = px(5) + text_width(margin);
    const std::string lines = broken_into_lines(
        code, static_cast<std::size_t>(std::max((width - indent) / text_width("m"), 8.0F)));
    const float height = ImGui::CalcTextSize(lines.c_str()).y;
    ImGui::GetWindowDrawList()->AddRectFilled(at, at + ImVec2(width, height + px(4)), ground,
                                              px(3));
    draw_text(at + ImVec2(px(3), px(2)), margin, shade);
    ImGui::SetCursorScreenPos(at + ImVec2(indent, px(2)));
    text(lines);
}

void draw_paragraphs(const lesson::Paragraphs& paragraphs) {
    for (const std::string& paragraph : paragraphs) {
        if (paragraph.starts_with("    ")) {
            std::vector<std::string_view> lines = split(paragraph, '\n');
            for (std::string_view& line : lines)
                line.remove_prefix(line.starts_with("    ") ? 4 : 0);
            draw_code("", fmt::to_string(fmt::join(lines, "\n")), color::backdrop, color::text);
        } else {
            wrapped(paragraph);
        }
        ImGui::Dummy({0, px(1)});
    }
}

void draw_origin(const LessonSession& session) {
    const FontScope font(fonts().small);
    if (!session.version().is_program)
        return wrapped("It runs live: edit it, or change its settings.", color::faint);
    if (session.part().needs_windows)
        return wrapped("This part is for reading: its programs need Windows.", color::faint);
    if (session.run().is_live && session.is_building())
        return wrapped("Building and running your edit…", color::muted);
    if (session.run().is_live)
        return wrapped("Built and traced on this machine just now.", color::good);
    std::string words = "A recording from a real GPU.";
    if (session.is_building()) words += " Trying to run it here…";
    if (!session.why_not_live().empty())
        words +=
            " Its programs do not run here: " + printable(session.why_not_live().substr(0, 200));
    wrapped(words, color::recording);
}

/// Returns whether the dialog stays.
bool draw_program_editor(Model& model, LessonSession& session) {
    if (begin_plain_child("code", {0, ImGui::GetIO().DisplaySize.y - px(220)},
                          ImGuiWindowFlags_HorizontalScrollbar)) {
        const FontScope font(fonts().mono);
        session.editor.draw({}, {}, 0, false);
    }
    ImGui::EndChild();
    describe("lesson.editor");
    const bool runs = toggle_button(fmt::format("{}  Build and run", icon::play), true);
    describe("lesson.run", "Edits last until the lesson is left");
    ImGui::SameLine();
    if (ImGui::Button("Revert"))
        model.attempt([&] { session.editor.set_text(session.original_source()); });
    describe("lesson.revert", "Back to the lesson's own text");
    ImGui::SameLine();
    const bool closes = ImGui::Button("Close");
    describe("lesson.close_editor");
    return !closes && !(runs && model.attempt([&] { session.run_edited(session.editor.text()); }));
}

void draw_edit_button(Model& model, LessonSession& session) {
    const std::string& source = session.version().source;
    if (session.can_edit()) {
        if (ImGui::Button(fmt::format("Edit {}…###edit", source).c_str(), {-1, 0})) {
            session.shows_editor = model.attempt([&] {
                if (std::exchange(session.source_in_editor, source) != source)
                    session.editor.set_text(read_text_file(session.lesson().folder / source));
            });
        }
        describe("lesson.edit", "Change the program, and run it again");
    }
    session.shows_editor = session.shows_editor && modal("lesson.program", source, 860, [&] {
                               return draw_program_editor(model, session);
                           });
}

void draw_change(Model& model, const LessonSession& session, const lesson::ChangedLine& change) {
    const ImU32 tint = change.in == broken ? color::error : color::good;
    const std::string margin =
        fmt::format("{}{}", change.in == broken ? "-" : "+",
                    change.where().line > 0 ? fmt::to_string(change.where().line) : "");
    ImGui::BeginGroup();
    draw_code(margin + " ", change.text, with_alpha(tint, change.in == session.which() ? 52 : 18),
              tint);
    ImGui::EndGroup();
    const std::optional<SourceLine> place = session.place_of(change);
    if (!place) return;
    describe("lesson.change." + margin, "Show this place in the source");
    if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
    if (ImGui::IsItemClicked()) model.show_line(*place);
}

void draw_text_of_part(Model& model, const LessonSession& session) {
    const lesson::Part& part = session.part();
    heading("Symptom");
    draw_paragraphs(part.symptom);
    if (session.version().is_program && !trim(session.run().output).empty()) {
        heading("It prints");
        const std::string_view output = trim(session.run().output);
        const std::vector<std::string_view> lines = split(output, '\n');
        const std::size_t shown =
            lines.size() > most_output_lines ? most_output_lines / 2 : lines.size();
        draw_code("", fmt::to_string(fmt::join(lines.begin(), lines.begin() + shown, "\n")),
                  color::backdrop, color::text);
        if (shown < lines.size())
            text(fmt::format("and {} like these", count_of(lines.size() - shown, "line")),
                 color::faint);
    }
    heading("The fix");
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
    for (const lesson::ChangedLine& change : session.changes()) draw_change(model, session, change);
    ImGui::PopStyleVar();
    heading("Why");
    draw_paragraphs(part.explanation);
}

/// To the next part, and after the last to the next lesson.
void draw_next(Model& model, LessonSession& session) {
    const std::vector<lesson::Summary>& all = lesson::built_in_lessons();
    auto next = std::find_if(all.begin(), all.end(), [&](const lesson::Summary& one) {
        return one.name == session.lesson().about.name;
    });
    const std::size_t part = session.part_index() + 1;
    const bool has_part = part < session.lesson().parts.size();
    if (!has_part && (next == all.end() || ++next == all.end())) return;
    if (ImGui::Button(
            fmt::format("{}  {}", has_part ? "Next part" : "Next lesson", icon::next).c_str(),
            {-1, 0})) {
        if (has_part) model.attempt([&] { session.choose(part, broken); });
        if (!has_part) model.shell.open_lesson(next->name);
    }
    describe("lesson.next", has_part ? session.lesson().parts[part].title : next->title);
}

void draw_lesson(Model& model, LessonSession& session) {
    const lesson::Lesson& lesson = session.lesson();
    {
        const FontScope font(fonts().strong);
        wrapped(lesson.about.title);
    }
    if (lesson.parts.size() > 1) {
        const auto label = [&](std::size_t index) {
            return fmt::format("{} of {}: {}", index + 1, lesson.parts.size(),
                               lesson.parts[index].title);
        };
        ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
        combo("lesson.part", label(session.part_index()), "The parts of this lesson", [&] {
            for (std::size_t index = 0; index < lesson.parts.size(); ++index) {
                if (option({label(index)}, index == session.part_index()))
                    model.attempt([&] { session.choose(index, broken); });
            }
        });
    }
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
    const Choice versions[] = {
        {"Broken", "The code with the mistake, its picture and its findings"},
        {"Fixed", "The same with the fix"}};
    if (const auto picked = segmented("lesson", versions, session.which()))
        model.attempt([&] { session.choose(session.part_index(), *picked == 0 ? broken : fixed); });
    draw_origin(session);
    draw_edit_button(model, session);
    if (begin_plain_child("text", {0, -ImGui::GetFrameHeightWithSpacing() - px(3)})) {
        if (std::exchange(session.wants_top, false)) ImGui::SetScrollY(0);
        draw_text_of_part(model, session);
    }
    ImGui::EndChild();
    draw_next(model, session);
}

}  // namespace

void draw_sidebar_with_lesson(Model& model, const char* usual_name,
                              const std::function<void()>& usual) {
    if (model.shell.lesson() == nullptr) return usual();
    LessonSession& session = *model.shell.lesson();
    ImGui::Dummy({0, px(1)});
    for (const bool is_text : {true, false}) {
        if (!is_text) ImGui::SameLine(0, px(2));
        if (toggle_button(is_text ? "Lesson" : usual_name, session.shows_text == is_text,
                          color::control_hot))
            session.shows_text = is_text;
        describe(is_text ? "lesson.text" : "lesson.usual");
    }
    align_right(button_width("Leave"));
    if (flat_button("Leave")) model.shell.close_lesson();
    describe("lesson.leave", "Close the lesson, and go back to what the workbench held before");
    if (begin_plain_child(session.shows_text ? "lesson" : "usual", {0, 0}))
        session.shows_text ? draw_lesson(model, session) : usual();
    ImGui::EndChild();
}

}  // namespace texscope::ui
