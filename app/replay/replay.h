// Taking a captured launch into the workbench: its texels and source become files of their own in
// the cache folder, and the rest becomes settings.
#pragma once

#include "replay/recorded_arguments.h"
#include "trace/texels/layout_guess.h"

namespace texscope {

struct ReplayPicture {
    struct Level {
        std::string hash;  // empty if it has no snapshot
        trace::PictureLayout layout;
    };

    Shape shape;
    u64 first_slice = 0;
    std::vector<Level> levels;
    std::filesystem::path path;
};

struct Replay {
    /// Of these, only the textures, the sampler, the launch and the kernel mean anything.
    Settings settings;
    bool has_source = false;
    RecordedArguments arguments;
    /// In words: what was taken, and what could not be.
    std::string summary;
    std::vector<std::string> losses;

    std::filesystem::path capture_folder;
    trace::SourceFiles sources;
    std::string source_copy;
    std::filesystem::path source_folder;
    std::vector<ReplayPicture> pictures;

    /// `current` with this launch. What concerns the machine stays, and without source the kernel.
    Settings applied_to(const Settings& current) const;
};

/// Why the call cannot be taken; empty if it can.
std::string why_no_replay(const trace::Capture& capture, trace::CallIndex call);
/// Touches no file.
Replay plan_replay(const trace::Capture& capture, trace::CallIndex call,
                   const trace::LayoutCorrections& corrections);
/// Writes what the settings name, on any thread. Throws FileError.
void write_replay_files(Replay& replay);

}  // namespace texscope
