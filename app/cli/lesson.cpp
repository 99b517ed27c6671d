// The JSON keys here are a contract: they may be added to, and never renamed.
#include <fmt/format.h>

#include "cli/commands.h"
#include "core/json.h"
#include "lesson/changes.h"
#include "lesson/outcome.h"
#include "platform/files.h"

namespace texscope {
namespace {

using namespace lesson;

constexpr std::size_t columns = 96;
constexpr std::string_view not_run = "nowhere";

int list_lessons(bool json) {
    Json all = Json::array();
    for (const Summary& one : built_in_lessons()) {
        all.push_back({{"name", one.name},
                       {"title", one.title},
                       {"summary", one.summary},
                       {"about", one.has_programs ? "host code" : "kernels"}});
        if (!json) fmt::print("{:<20} {}\n{:<20} {}\n", one.name, one.title, "", one.summary);
    }
    fmt::print("{}\n",
               json ? dump_json({{"lessons", all}})
                    : "\ntexscope lesson NAME opens one in the window; --print shows it here.");
    return exit_done;
}

void print_indented(std::string_view text) {
    for (const std::string_view line : split(trim(text), '\n'))
        fmt::print("    {}\n", printable(line));
}

void print_paragraphs(const Paragraphs& paragraphs) {
    for (const std::string& paragraph : paragraphs) {
        std::string text;
        std::size_t line_start = 0;
        for (const std::string_view word : paragraph.starts_with("    ")
                                               ? std::vector<std::string_view>{paragraph}
                                               : split(paragraph, ' ')) {
            const bool is_full = text.size() - line_start + word.size() >= columns;
            if (!text.empty()) text += is_full ? '\n' : ' ';
            if (is_full) line_start = text.size();
            text += word;
        }
        fmt::print("{}\n\n", printable(text));
    }
}

void print_outcome(Which which, const Version& version, const Outcome& outcome) {
    if (outcome.ran_on == not_run)
        return fmt::print("{}, {}: not run, as it needs Windows.\n\n",
                          which == broken ? "Broken" : "Fixed", printable(version.source));
    const bool is_recorded = outcome.ran_on == "recorded";
    fmt::print("{}, {}, {}:\n", which == broken ? "Broken" : "Fixed", printable(version.source),
               is_recorded
                   ? "as recorded on a real GPU"
                   : (outcome.ran_on == "live" ? "traced here" : "run on " + outcome.ran_on));
    if (!outcome.output.empty()) print_indented(outcome.output);
    for (const Finding& finding : outcome.findings) print_indented(to_string(finding));
    if (outcome.findings.empty()) print_indented("no findings");
    if (outcome.differing_texels)
        print_indented(fmt::format("texels that differ from the right picture: {}",
                                   with_commas(*outcome.differing_texels)));
    fmt::print("\n");
}

void print_part(const Lesson& lesson, const Part& part, const std::array<Outcome, 2>& outcomes) {
    fmt::print("## {}\n\n", printable(part.title));
    print_paragraphs(part.symptom);
    print_outcome(broken, part.versions[broken], outcomes[broken]);
    print_paragraphs(part.explanation);
    for (const ChangedLine& change : changes_of(lesson, part))
        fmt::print("  {} {:>3} {}\n", change.in == broken ? '-' : '+',
                   change.where().line > 0 ? std::to_string(change.where().line) : "",
                   printable(change.text));
    fmt::print("\n");
    print_outcome(fixed, part.versions[fixed], outcomes[fixed]);
}

Json part_json(const Lesson& lesson, const Part& part, const std::array<Outcome, 2>& outcomes) {
    Json json{{"title", part.title},
              {"symptom", part.symptom},
              {"explanation", part.explanation},
              {"changes", Json::array()}};
    for (const ChangedLine& change : changes_of(lesson, part))
        json["changes"].push_back({{"in", name_of(change.in)},
                                   {"file", change.where().file},
                                   {"line", change.where().line},
                                   {"text", change.text}});
    for (const Which which : {broken, fixed}) {
        const Outcome& outcome = outcomes[which];
        Json version{{"source", part.versions[which].source},
                     {"ran_on", outcome.ran_on},
                     {"output", outcome.output},
                     {"shows_mistake", !part.needs_windows && outcome.meets(part.expectation)},
                     {"findings", Json::array()}};
        for (const Finding& finding : outcome.findings)
            version["findings"].push_back(finding_json(finding));
        if (outcome.differing_texels) version["differing_texels"] = *outcome.differing_texels;
        json[std::string(name_of(which))] = version;
    }
    return json;
}

Outcome run_version(const Lesson& lesson, const Part& part, Which which, const Options& options,
                    Log& log) {
    const Version& version = part.versions[which];
    if (!version.is_program)
        return run_kernel(lesson, part, which, options.workspace.settings, log);
    if (part.needs_windows) return {std::string(not_run)};
    const LessonOptions& chosen = options.lesson;
    std::string why_not = chosen.recorded ? "" : why_not_live(part, options.workspace.settings);
    try {
        const TemporaryFolder scratch(cache_folder());
        const std::filesystem::path folder =
            chosen.keep.empty() ? scratch.path()
                                : std::filesystem::path(chosen.keep) / version.recording;
        // Two parts of a lesson may use the same program version, so reuse a run that was already
        // kept.
        if (!chosen.keep.empty() && file_stamp(folder / "output.txt") != 0)
            return outcome_of({folder, read_text_file(folder / "output.txt"), true});
        if (!chosen.recorded && why_not.empty())
            return outcome_of(live_run(lesson, version, options.workspace.settings, folder));
    } catch (const SystemError& error) {
        why_not = error.what();
    }
    if (!chosen.keep.empty())
        throw SystemError("--keep needs the programs to run here, and they cannot: " + why_not);
    if (!why_not.empty())
        log.note("lesson", "programs are played from their recordings: " + why_not);
    return outcome_of(recorded_run(lesson, part, which));
}

}  // namespace

int lesson_command(const Options& options, Log& log) {
    if (options.lesson.name.empty()) return list_lessons(options.json);
    const Lesson lesson = open_lesson(options.lesson.name);
    if (!options.json) fmt::print("# {}\n\n", printable(lesson.about.title));
    Json parts = Json::array();
    for (std::size_t number = 1; const Part& part : lesson.parts) {
        if (options.lesson.part.value_or(number) != number++) continue;
        const std::array outcomes{run_version(lesson, part, broken, options, log),
                                  run_version(lesson, part, fixed, options, log)};
        if (options.json) parts.push_back(part_json(lesson, part, outcomes));
        if (!options.json) print_part(lesson, part, outcomes);
    }
    if (options.json)
        fmt::print("{}\n", dump_json({{"name", lesson.about.name},
                                      {"title", lesson.about.title},
                                      {"parts", parts}}));
    return exit_done;
}

}  // namespace texscope
