// What the workbench's panels read and edit. They never call the engine: the Workbench sends it
// what has changed.
#pragma once

#include <future>

#include "export/export.h"
#include "pipeline/engine/engine.h"
#include "replay/recorded_arguments.h"
#include "ui/shell/model.h"

namespace texscope::ui {

enum class SourceSave { in_place, overwriting, as_copy };

/// The line that the Source tab was last turned to.
struct SourceFocus {
    SourceLine where;
    u64 revision = 0;
};

/// A captured launch, while the workbench shows it in place of the user's own set-up.
struct LaunchVisit {
    /// Until a kernel that takes them has been compiled.
    std::optional<RecordedArguments> arguments;
    /// It came without source, so the next file to be opened keeps its settings.
    bool awaits_kernel = false;
    std::optional<Workspace> own_setup;
};

class WorkbenchModel final : public Model {
  public:
    WorkbenchModel(Shell& window, Log& messages, Preferences& shared)
        : Model(window, messages, shared, &Preferences::layout) {}

    std::shared_ptr<const Snapshot> snapshot = std::make_shared<Snapshot>();
    Settings settings;
    std::string workspace_path;  // empty until one is opened or saved
    LaunchVisit visit;
    /// The resource whose settings the sidebar has unfolded.
    std::string open_resource;
    /// The engine has left a command unanswered for long enough to be noticed.
    bool is_kept_waiting = false;

    void show_line(const SourceLine& where) override;
    std::vector<PinAction> pin_actions(Side side) override;
    void debug(const DebugSubject& subject, Side side) override {
        start_debugger(subject, side, false);
    }
    void save_texture(const std::string& key, const std::string& path) override;
    const SourceFocus& source_focus() const { return source_focus_; }
    /// As show_line, without turning to the tab.
    void focus_on(const SourceLine& where) { source_focus_ = {where, source_focus_.revision + 1}; }

    /// It goes to the engine after this frame's settings.
    void send(Command command) { commands_.push_back(std::move(command)); }
    bool has_commands() const { return !commands_.empty(); }
    std::vector<Command> take_commands() { return std::exchange(commands_, {}); }

    /// Sets a key of the settings from what the user typed; empty text unsets it.
    void set(const std::string& key, std::string_view typed);
    void set_running(bool running);
    void step();
    void choose_kernel(const std::string& source);
    void choose_input(InputSource input);
    void compare_with_cpu();

    /// A picture, a kernel or a workspace.
    void open(const FileChoice& file);
    Workspace workspace() const { return {settings, view_json(view)}; }
    void open_workspace(const Workspace& workspace);
    /// Whether a workspace's file has been opened, and the engine has yet to accept it.
    bool has_pending_workspace() const { return pending_.has_value(); }
    /// Takes the engine's answer. A refusal brings back all that was there before.
    void settle_pending_workspace(bool accepted);
    void save_workspace_as(bool ask);
    void end_visit();

    /// Looks for the files that the settings name. If any is gone, it pauses and asks for them.
    void check_files();
    bool is_asking_for_files() const {
        return is_asking_for_files_ && !pending_ && !settings.missing_files.empty();
    }
    void stop_asking_for_files() { is_asking_for_files_ = false; }
    void ask_for_missing_file(const std::string& path);

    void ask_to_export(CudaApi api);
    bool is_exporting() const;

    // In workbench_model_passes.cpp.
    /// With `stops`, steps pause after it, and the panes show what it reads and writes.
    void select_pass(std::size_t index, bool stops);
    /// Turns the panes to the textures of the pass that a step ends with, when those change.
    void follow_passes();
    /// After the selected one: a copy kernel that reads what that writes, and writes the output.
    void add_pass();
    void move_pass(std::size_t from, std::size_t to);
    void remove_pass();
    void add_resource();
    /// The two textures that Swap exchanges: those in the panes if both have names, else the pair.
    command::Swap swap_command() const;
    /// The selected pass as the engine has it; null while that is behind on which there are.
    const PassStatus* pass_status() const;

    // In workbench_model_source.cpp.
    /// `header` is empty for the kernel's own file. Only one file can have unsaved edits.
    void edit_source(const std::string& header, const std::string& before,
                     const std::string& after);
    /// Whether the user is in the middle of a word, so that a compile should wait.
    bool is_typing() const;
    void discard_edits();
    /// Brings back the unsaved edits that the preferences have kept of this kernel.
    void take_up_draft();
    /// Whether the file has changed on disk since the unsaved edits began.
    bool edits_conflict();
    /// False for a built-in, and for the cache's copy of a lesson's or a capture's file.
    bool has_own_file() const;
    void save_source(SourceSave how);

  private:
    struct PendingWorkspace {
        std::string path;
        Settings settings_before;
        ViewSettings view_before;
    };

    // In workbench_model_passes.cpp.
    void start_debugger(const DebugSubject& subject, Side side, bool from_start);

    std::vector<Command> commands_;
    SourceFocus source_focus_;
    std::array<std::string, 2> followed_textures_{input_key, output_key};
    std::optional<PendingWorkspace> pending_;
    bool is_asking_for_files_ = false;
    std::future<void> export_;
    std::chrono::steady_clock::time_point last_keystroke_;
    /// What edits_conflict last looked at, and found.
    std::pair<std::uint64_t, std::string> conflict_basis_;
    bool has_conflict_ = false;
};

}  // namespace texscope::ui
