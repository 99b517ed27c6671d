// What the window is started with.
#pragma once

#include "pipeline/workspace/workspace.h"
#include "ui/debug/debug_start.h"

namespace texscope::ui {

struct WindowOptions {
    std::string file;  // the one given without an option
    /// A workspace, or a built-in's presets, with the options applied over them.
    Workspace workspace;
    /// Whether a file or an option says what to show; otherwise the window shows what it last did.
    bool chooses_scene = false;
    /// The names given to --set and --bind, which must all exist.
    std::vector<std::string> named_parameters;
    std::optional<u64> steps;
    std::optional<TexelPlace> history;
    std::optional<DebugSubject> debugged;

    /// A capture's folder, and the call to show first, from 1.
    std::string capture;
    std::optional<u32> call;

    std::string lesson;  // empty for none
    std::size_t lesson_part = 0;
    bool shows_fixed_version = false;
    bool plays_recordings = false;

    /// With a screenshot the window draws once, saves, and prints a report.
    std::string screenshot;
    std::string output;
    bool json = false;

    std::optional<Size> window_size;
    std::optional<double> scale;
    std::string state_file;
    /// How many frames to time before the window closes.
    std::optional<std::size_t> timed_frames;
};

}  // namespace texscope::ui
