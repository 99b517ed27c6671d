#include "ui/lesson/lesson_session.h"

#include <fmt/format.h>

#include <thread>
#include <utility>

namespace texscope::ui {

LessonSession::LessonSession(const std::string& name, bool runs_live, Settings machine)
    : lesson_(lesson::open_lesson(name)),
      runs_live_(runs_live),
      machine_(std::move(machine)),
      original_folder_(lesson_.folder) {
    choose(0, lesson::broken);
}

void LessonSession::choose(std::size_t part, lesson::Which which) {
    const lesson::Version& chosen = lesson_.parts.at(part).versions[which];
    const auto live = live_.find(part);
    why_not_live_ = live != live_.end() ? live->second.why_not : "";
    if (chosen.is_program)
        run_ = live != live_.end() && why_not_live_.empty()
                   ? live->second.runs[which]
                   : lesson::recorded_run(lesson_, lesson_.parts[part], which);
    changes_ = lesson::changes_of(lesson_, lesson_.parts[part]);
    wants_top = part != part_;
    part_ = part;
    which_ = which;
    has_changed_ = true;
}

void LessonSession::start_live_runs() {
    if (!folder_) folder_ = std::make_shared<TemporaryFolder>(cache_folder());
    std::packaged_task<LiveRuns()> task([lesson = lesson_, index = part_, folder = folder_,
                                         machine = machine_, number = ++runs_started_] {
        const lesson::Part& chosen = lesson.parts[index];
        LiveRuns live{index, {}, lesson::why_not_live(chosen, machine)};
        try {
            for (const lesson::Which which : {lesson::broken, lesson::fixed}) {
                if (live.why_not.empty() && chosen.versions[which].is_program)
                    live.runs[which] = lesson::live_run(
                        lesson, chosen.versions[which], machine,
                        folder->path() / fmt::format("{}-{}", name_of(which), number));
            }
        } catch (const std::exception& error) {
            live.why_not = error.what();
        }
        return live;
    });
    job_ = task.get_future();
    // Closing a lesson must not wait for a compiler.
    std::thread(std::move(task)).detach();
}

std::string LessonSession::original_source() const {
    return read_text_file(original_folder_ / version().source);
}

void LessonSession::run_edited(const std::string& source) {
    namespace fs = std::filesystem;
    if (lesson_.folder == original_folder_) {
        const fs::path copy = folder_->path() / "edited";
        std::error_code failure;
        fs::copy(original_folder_, copy,
                 fs::copy_options::recursive | fs::copy_options::skip_existing, failure);
        if (failure) throw FileError("cannot copy the lesson: " + failure.message());
        lesson_.folder = copy;
    }
    write_file_atomically(lesson_.folder / version().source, {source}, Durability::quick);
    // Parts may share a source.
    live_.clear();
    start_live_runs();
}

std::optional<SourceLine> LessonSession::place_of(const lesson::ChangedLine& change) const {
    const SourceLine& place = change.places[which_];
    if (place.file != version().source) return std::nullopt;
    return SourceLine{lesson_.folder / place.file, place.line};
}

bool LessonSession::take_change() {
    if (job_.valid() && job_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        const LiveRuns live = job_.get();
        live_[live.part] = live;
        if (live.part == part_) why_not_live_ = live.why_not;
        if (live.part == part_ && live.why_not.empty() && version().is_program)
            choose(part_, which_);
    }
    if (runs_live_ && version().is_program && !job_.valid() && !live_.contains(part_))
        start_live_runs();
    return std::exchange(has_changed_, false);
}

}  // namespace texscope::ui
