// What the window remembers from one start to the next, apart from the last workspace.
#pragma once

#include <filesystem>
#include <map>

#include "core/log.h"

namespace texscope::ui {

/// Where the splitters are.
struct Layout {
    float sidebar_width = 290;  // before scaling
    float views_share = 0.6F;   // of the height
    float input_share = 0.5F;   // of the views' width
    float log_share = 0.42F;    // of the width below the views
    float tall_share = 0.46F;   // of the width, for the inspector while it is tall
    bool tall_inspector = false;
};

struct Preferences {
    Layout layout;
    Layout capture_layout{340, 0.54F, 0.5F, 0.4F};
    Layout lesson_layout{340, 0.54F, 0.5F, 0.42F};
    std::optional<Size> window_size;
    std::vector<std::string> recent_files;
    /// Unsaved edits of kernels that are not open, by their source: the text, and
    /// Settings::edited_from.
    std::map<std::string, std::array<std::string, 2>> drafts;

    void remember(const std::string& file);
};

/// Defaults, with a warning, if the file is damaged.
Preferences load_preferences(Log& log);
/// Throws FileError.
void save_preferences(const Preferences& preferences);
std::filesystem::path last_workspace_path();

}  // namespace texscope::ui
