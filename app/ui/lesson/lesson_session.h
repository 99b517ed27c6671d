// An open lesson: which part and version is shown, and its programs' runs.
#pragma once

#include <future>

#include "lesson/changes.h"
#include "lesson/programs.h"
#include "platform/files.h"
#include "ui/widgets/code_editor.h"

namespace texscope::ui {

class LessonSession {
  public:
    /// Throws Error. Without `runs_live`, programs are played from their recordings.
    LessonSession(const std::string& name, bool runs_live, Settings machine);

    const lesson::Lesson& lesson() const { return lesson_; }
    std::size_t part_index() const { return part_; }
    const lesson::Part& part() const { return lesson_.parts[part_]; }
    lesson::Which which() const { return which_; }
    const lesson::Version& version() const { return part().versions[which_]; }
    const std::vector<lesson::ChangedLine>& changes() const { return changes_; }
    /// The change's place in the version that is shown, unless it is outside the source.
    std::optional<SourceLine> place_of(const lesson::ChangedLine& change) const;
    /// The current version's run. The version must be a program.
    const lesson::ProgramRun& run() const { return run_; }
    /// Why the program does not run here; empty until that is known.
    const std::string& why_not_live() const { return why_not_live_; }
    bool is_building() const { return job_.valid(); }

    /// Throws FileError.
    void choose(std::size_t part, lesson::Which which);
    bool can_edit() const { return version().is_program && run_.is_live && !is_building(); }
    /// Of the version's source, as the lesson came with it. Throws FileError.
    std::string original_source() const;
    /// Builds and runs this in place of the version's source, in a copy of the lesson's folder.
    /// Throws FileError.
    void run_edited(const std::string& source);
    /// Whether the window must show something else now, once.
    bool take_change();

    // State of the lesson's panel.
    bool shows_text = true;
    bool wants_top = false;
    bool shows_editor = false;
    CodeEditor editor;
    std::string source_in_editor;

  private:
    struct LiveRuns {
        std::size_t part = 0;
        std::array<lesson::ProgramRun, 2> runs;
        std::string why_not;
    };

    void start_live_runs();

    lesson::Lesson lesson_;
    bool runs_live_;
    Settings machine_;
    std::filesystem::path original_folder_;
    int runs_started_ = 0;
    std::size_t part_ = 0;
    lesson::Which which_ = lesson::broken;
    std::vector<lesson::ChangedLine> changes_;
    lesson::ProgramRun run_;
    std::string why_not_live_;
    bool has_changed_ = false;
    std::shared_ptr<const TemporaryFolder> folder_;
    std::map<std::size_t, LiveRuns> live_;
    std::future<LiveRuns> job_;
};

}  // namespace texscope::ui
