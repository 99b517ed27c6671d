// What the fix changes: lines of source, settings, flags and environment.
#pragma once

#include "lesson/lesson.h"

namespace texscope::lesson {

struct ChangedLine {
    Which in;
    std::string text;
    /// In each version: the line itself, or the start of the passage that it stands for.
    /// Empty, and line 0, for what is in no file.
    std::array<SourceLine, 2> places;

    const SourceLine& where() const { return places[in]; }
};

/// In the order of the files, with each broken passage before its fix. Throws FileError.
std::vector<ChangedLine> changes_of(const Lesson& lesson, const Part& part);

}  // namespace texscope::lesson
