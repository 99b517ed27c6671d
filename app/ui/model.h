// What the panels read and edit. They never call the engine; the App sends it what has changed.
#pragma once

#include "pipeline/engine.h"
#include "pipeline/workspace.h"
#include "ui/preferences.h"
#include "ui/view_settings.h"

namespace texscope::ui {

struct FileRequest {
    std::string title;
    bool saves = false;
    std::string suggested;  // a name, or a path to start from
    bool offers_raw = false;
    std::function<void(const std::string& path, const std::optional<RawLayout>& raw)> on_choice;
};

enum class SourceSave { in_place, overwriting, as_copy };
enum class Dialog { none, go_to_texel, keys, about };

struct Model {
    explicit Model(Log& messages) : log(messages) {}

    Log& log;
    std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
    Settings settings;
    ViewSettings view;
    Preferences preferences;
    std::string workspace_path;  // empty until one is opened or saved

    // Set by the views in each frame.
    std::optional<Point> hover;
    Side hovered_side = right;
    Mouse mouse;
    Region visible;
    bool wants_cells = false;

    // Asked for by one panel, and taken by another or by the App.
    std::vector<Command> commands;
    std::optional<FileRequest> file_request;
    std::optional<SourceLine> line_to_show;
    Dialog dialog = Dialog::none;
    bool wants_range_fit = false;
    bool wants_quit = false;
    /// When the source was last typed in, so that compiles wait for a pause.
    double last_keystroke = -1;

    /// Runs `action`, and logs its Error if it throws one. Returns whether it did not.
    bool attempt(const std::function<void()>& action);
    /// Sets a key of the settings from what the user typed; empty text unsets it.
    void set(const std::string& key, std::string_view typed);

    void set_running(bool running);
    void step();
    void swap();
    void choose_kernel(const std::string& source);
    void choose_input(InputSource input);
    /// A picture, a kernel or a workspace.
    void open(const std::string& path, const std::optional<RawLayout>& raw = {});
    void open_workspace(const Workspace& workspace);
    void ask_to_open();
    void ask_to_save_texture(Side side);
    void save_workspace_as(bool ask);
    void edit_source(const std::string& before, const std::string& after);
    void discard_edits();
    /// Whether the file has changed on disk since the unsaved edits began.
    bool edits_conflict();
    void save_source(SourceSave how);
    void compare_with_cpu();

    void zoom_to(double zoom);
    /// Pins the texel and brings it into view, close enough to read.
    void go_to(Point texel);
    Workspace workspace() const { return {settings, view_json(view)}; }
    /// Keep unsaved edits in the preferences while another kernel is open, and bring them back.
    void shelve_edits();
    void take_up_draft();

  private:
    u64 disk_stamp_ = 0;
    std::string disk_digest_;
};

}  // namespace texscope::ui
