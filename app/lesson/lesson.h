// A lesson, which is a folder of data: see docs/lessons.md.
#pragma once

#include <filesystem>
#include <map>

#include "pipeline/workspace/workspace.h"

namespace texscope::lesson {

enum Which : std::size_t { broken, fixed };

struct Version {
    /// All files are relative to the lesson's folder.
    std::string source;
    bool is_program = false;
    std::vector<std::string> shown;

    // For a kernel version only.
    std::string settings_json = "{}";
    u64 steps = 1;

    // For a program version only.
    std::vector<std::string> flags;
    std::map<std::string, std::string> environment;
    std::string recording;
};

/// What the broken version must produce and the fixed one must not. A lesson sets one member.
struct Expectation {
    std::optional<Rule> finding;
    std::string output;
    bool differs = false;
};

/// A paragraph that starts with four spaces is code.
using Paragraphs = std::vector<std::string>;

struct Part {
    std::string title;
    Paragraphs symptom;
    Paragraphs explanation;
    Expectation expectation;
    std::string view_json = "{}";
    std::string call;
    bool needs_display = false;
    bool needs_gpu = false;
    /// Its programs are only for reading: they have no run, and the part no expectation.
    bool needs_windows = false;
    std::array<Version, 2> versions;
};

struct Summary {
    std::string name;
    std::string title;
    std::string summary;
    int order = 0;
    bool has_programs = false;
};

struct Lesson {
    Summary about;
    std::filesystem::path folder;
    std::vector<Part> parts;
};

/// The built-in lessons, in course order.
const std::vector<Summary>& built_in_lessons();

/// A built-in's name, which is unpacked into the cache, or a folder. Throws UsageError or
/// FileError.
Lesson open_lesson(const std::string& name);

/// Writes a built-in lesson into the cache, and returns its folder. Throws FileError.
std::filesystem::path unpack_lesson(const std::string& name);

/// The workspace for a kernel version. The device and the transport are taken from `machine`.
Workspace workspace_of(const Lesson& lesson, const Part& part, Which which,
                       const Settings& machine);

}  // namespace texscope::lesson

template <>
struct texscope::Names<texscope::lesson::Which> {
    static constexpr std::string_view what = "version";
    static constexpr std::array<std::string_view, 2> names{"broken", "fixed"};
};
