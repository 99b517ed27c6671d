// What the window remembers from one start to the next, apart from the last workspace.
#pragma once

#include <filesystem>
#include <map>

#include "pipeline/workspace/workspace.h"

namespace texscope::ui {

/// Where the splitters are.
struct Layout {
    float sidebar_width = 290;  // before scaling
    float views_share = 0.6F;   // of the height
    float input_share = 0.5F;   // of the views' width
    float log_share = 0.42F;    // of the width below the views
    float tall_share = 0.56F;   // of the width, for the inspector while it is tall
    bool tall_inspector = false;
};

/// Unsaved edits of kernels, by their source: the text, Settings::edited_from, and the header
/// that they are to, if it is one.
using Drafts = std::map<std::string, std::vector<std::string>>;

struct Preferences {
    Layout layout;
    Layout capture_layout{340, 0.54F, 0.5F, 0.4F};
    Layout lesson_layout{340, 0.54F, 0.5F, 0.42F};
    /// It is not saved.
    Layout debug_layout{0, 0.48F, 0.5F, 0, 0.56F, true};
    std::optional<Size> window_size;
    std::vector<std::string> recent_files;

    Drafts drafts;
    /// As the file held them, to tell this window's changes from another's.
    Drafts stored_drafts;

    void remember(const std::string& file);
    /// Keeps the unsaved edits in `settings`, if there are any, as a draft.
    void shelve(const Settings& settings);
    /// Moves the draft of the kernel in `settings` there. Returns whether there was one.
    bool unshelve(Settings& settings);
};

/// A damaged file is set aside with a warning; these then give the defaults, and nothing.
Preferences load_preferences(Log& log);
std::optional<Workspace> load_last_workspace(Log& log);

/// Takes in what other windows have saved meanwhile. Throws FileError.
void save_preferences(Preferences& preferences);
std::filesystem::path last_workspace_path();

}  // namespace texscope::ui
