// What the panels read and edit. They never call the engine; the App sends it what has changed.
#pragma once

#include <future>

#include "export/export.h"
#include "pipeline/engine/engine.h"
#include "pipeline/workspace/workspace.h"
#include "replay/recorded_arguments.h"
#include "ui/shell/preferences.h"
#include "ui/viewer/view_settings.h"

namespace texscope::ui {

class LessonSession;

struct FileRequest {
    std::string title;
    bool saves = false;
    std::string suggested;  // a name, or a path to start from
    /// For any kind of file: it offers a raw layout, and takes a capture's folder as a choice.
    bool opens_anything = false;
    std::function<void(const std::string& path, const std::optional<RawLayout>& raw)> on_choice;
    std::function<void()> on_cancel;
    /// Of the files that are listed, with spaces between; empty for any. A saved file must have
    /// one, so that it replaces only its own kind.
    std::string_view extensions;
    /// What is saved is a new folder, and no files are listed.
    bool makes_folder = false;
};

struct FileChoice {
    std::string path;
    std::optional<RawLayout> raw;
};

struct UntrustedWorkspace {
    std::string path;
    Workspace workspace;
    std::string code;     // as it is shown
    std::string problem;  // why the kernel cannot be read; there is then nothing to agree to
};

/// A workspace's file that the engine has yet to accept, and what it replaces.
struct PendingWorkspace {
    std::string path;  // empty if saving must not replace it
    Settings settings_before;
    ViewSettings view_before;
};

enum class SourceSave { in_place, overwriting, as_copy };
enum class Dialog { none, go_to_texel, keys, about, doctor };

struct Model {
    Model(Log& messages, Preferences& shared) : log(messages), preferences(shared) {}

    Log& log;
    Preferences& preferences;
    /// Then the textures are stills, and there are no settings.
    bool shows_capture = false;
    std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
    Settings settings;
    ViewSettings view;
    std::string workspace_path;  // empty until one is opened or saved
    std::optional<PendingWorkspace> pending_workspace;
    /// In the workbench: the name of the capture that is open behind it, if one is.
    std::string open_capture;
    /// Of a captured launch, until a kernel that takes them has been compiled.
    std::optional<RecordedArguments> recorded_arguments;
    /// The set-up that such a launch has replaced.
    std::optional<Workspace> before_replay;
    /// That launch came without source, so the next file to be opened keeps its settings.
    bool awaits_recorded_kernel = false;

    /// The lesson that is shown, if one is. The App owns it.
    LessonSession* lesson = nullptr;

    /// The engine has left a command unanswered for long enough to be noticed.
    bool is_kept_waiting = false;

    // Set by the views in each frame.
    std::optional<Point> hover;
    Side hovered_side = right;
    Mouse mouse;
    std::array<Region, 2> visible;
    std::array<bool, 2> wants_cells{};

    // Asked for by one panel, and taken by another or by the App.
    std::vector<Command> commands;
    std::optional<FileRequest> file_request;
    std::optional<UntrustedWorkspace> untrusted;
    std::optional<SourceLine> line_to_show;
    Dialog dialog = Dialog::none;
    bool wants_range_fit = false;
    bool wants_quit = false;
    bool wants_other_mode = false;
    bool wants_capture_closed = false;
    bool wants_lesson_closed = false;
    std::optional<std::string> wanted_lesson;
    /// An export that is being written.
    std::future<void> exporting;
    /// A file that this model cannot open itself: a capture, or anything while it shows one.
    std::optional<FileChoice> handed_over;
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
    /// A picture, a kernel, a workspace or a capture.
    void open(const std::string& path, const std::optional<RawLayout>& raw = {});
    void open_workspace(const Workspace& workspace);
    /// `path` is where it is saved from then on, but only if the engine accepts it.
    void open_workspace_file(const std::string& path, const Workspace& workspace);
    /// Takes the engine's answer. A refusal brings back all that was there before.
    void settle_pending_workspace(bool accepted);
    void undo_replay();
    void ask_to_open();
    void ask_to_save_texture(Side side);
    void save_workspace_as(bool ask);
    void edit_source(const std::string& before, const std::string& after);
    void discard_edits();
    /// Whether the file has changed on disk since the unsaved edits began.
    bool edits_conflict();
    /// False for a built-in, and for the cache's copy of a lesson's or a capture's file.
    bool has_own_file() const;
    void save_source(SourceSave how);
    void compare_with_cpu();
    void ask_to_export(CudaApi api);

    Layout& layout() {
        if (lesson != nullptr) return preferences.lesson_layout;
        return shows_capture ? preferences.capture_layout : preferences.layout;
    }
    void zoom_to(double zoom);
    /// Pins the texel and brings it into view, close enough to read.
    void go_to(Point texel, Side side = right);
    /// Turns to the Source tab, at that line.
    void show_line(const SourceLine& where);
    Workspace workspace() const { return {settings, view_json(view)}; }
    /// Brings back the unsaved edits that the preferences have kept of this kernel.
    void take_up_draft();

  private:
    u64 disk_stamp_ = 0;
    std::string disk_digest_;
};

}  // namespace texscope::ui
