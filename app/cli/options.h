// The command line, parsed.
#pragma once

#include "pipeline/workspace/workspace.h"
#include "trace/recording/recording.h"

namespace texscope {

struct LessonOptions {
    std::string name;                 // or a folder; empty to list the lessons
    std::optional<std::size_t> part;  // from 1
    bool fixed = false;
    bool prints = false;
    bool recorded = false;
    std::string keep;
};

/// LINE:NAME=FILE.
struct WatchOption {
    SourceLine where;
    std::string name;
    std::optional<u32> visit;  // from 0
    std::string file;
};

struct Options {
    enum class Verb { window, run, sample, trace, report, replay, doctor, lesson, export_project };

    Verb verb = Verb::window;
    std::string file;  // the positional argument
    /// A workspace, or a built-in's presets, with the options applied over them.
    Workspace workspace;
    /// Whether a file or an option says what to show; otherwise the window shows what it last did.
    bool chooses_scene = false;
    /// The names given to --set and --bind, which must all exist.
    std::vector<std::string> named_parameters;

    std::optional<u64> steps;
    std::string output;
    /// Further textures to save, by the name of their resource or parameter.
    std::map<std::string, std::string> saves;
    std::optional<TexelPlace> history;
    /// The texels whose writers are stepped through: one, or two to compare.
    std::vector<TexelPlace> debugged;
    std::vector<WatchOption> watches;
    bool compare_with_cpu = false;
    /// The arguments of each fetch, and its mipmap level.
    std::vector<std::vector<double>> at;
    std::optional<double> level;
    /// dPdx and dPdy; empty if not given.
    std::array<std::vector<double>, 2> gradients;
    std::optional<int> gathered_channel;
    /// The parameter whose own sampler is used; empty for the common one.
    std::string sampler_of;
    bool json = false;
    std::string sarif;

    /// A capture's folder, and the call to show first, from 1.
    std::string capture;
    std::optional<u32> call;
    bool lists_calls = false;
    trace::RecordingOptions recording;
    /// Nothing for `auto`.
    std::optional<trace::TracedOn> traced_on;
    /// Sources and flags to build the program from; the command then holds only its arguments.
    std::vector<std::string> build;
    bool live = false;

    LessonOptions lesson;
    std::string doctor_facts;
    bool relaunch = false;
    std::string export_folder;
    std::string export_api = "runtime";
    bool exports_no_window = false;

    bool trusts = false;
    std::string screenshot;
    std::optional<Size> window_size;
    std::optional<double> scale;
    std::string state_file;
    /// How many frames to time before the window closes.
    std::optional<std::size_t> timed_frames;

    bool debugs() const { return !debugged.empty() || !watches.empty(); }
    bool opens_lesson() const {
        return verb == Verb::lesson && !lesson.name.empty() && !lesson.prints;
    }
    bool needs_window() const {
        return verb == Verb::window || opens_lesson() || !screenshot.empty();
    }
};

/// Returns nullopt after printing help or the version. Throws UsageError or FileError.
std::optional<Options> parse_options(int argc, char** argv, Log& log);

}  // namespace texscope
