// Choosing a file to open or to save. It is our own, as the desktop's would need a toolkit.
#pragma once

#include <filesystem>

#include "ui/widgets/file_request.h"

namespace texscope::ui {

class FileDialog {
  public:
    /// From the next draw on, so one choice can lead to another.
    void open(FileRequest request) { next_ = std::move(request); }
    /// Closes without calling the request's callback, whose owner may be gone.
    void abandon();
    void draw();

  private:
    struct Entry {
        std::string name;
        bool is_folder;
        bool is_capture;  // it is chosen like a file, and is then no folder
    };

    std::filesystem::path path_of(const std::string& typed) const;
    bool suits(const std::filesystem::path& file) const;
    /// Returns whether it could.
    bool list(const std::filesystem::path& folder);
    void enter(const std::filesystem::path& folder);
    /// Lists what the typed name may become.
    void narrow();
    std::vector<const Entry*> matches() const;
    const char* why_nothing_is_listed() const;
    /// Picks the entry `by` rows from the picked one.
    void move_pick(int by);
    /// Returns whether Enter was pressed.
    bool draw_name();
    /// Each returns whether the dialog stays open.
    bool draw_contents();
    bool draw_entries();
    bool accept();
    bool accept_for_saving(std::filesystem::path path);
    bool choose(const std::filesystem::path& path);
    bool accept_part_of_name(const std::filesystem::path& path);
    void draw_raw_layout();

    std::optional<FileRequest> next_;
    std::optional<FileRequest> request_;
    bool is_abandoned_ = false;
    std::filesystem::path folder_;  // that typed names start from
    std::string typed_folder_;      // up to the last slash of what was typed
    std::filesystem::path listed_folder_;
    std::vector<Entry> entries_;
    std::string name_;
    std::string filter_;  // what was typed, in lower case; picking an entry leaves it
    std::string problem_;
    std::filesystem::path confirmed_;  // the user has been told that it exists
    std::optional<int> row_to_show_;
    bool wants_focus_ = false;
    bool is_raw_ = false;
    const Format* raw_format_ = &format_named("rgba8");
    std::string raw_size_, raw_pitch_, raw_offset_;
};

}  // namespace texscope::ui
