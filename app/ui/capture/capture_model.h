// What the panels of a capture read and edit, beyond the view that they share with the workbench.
#pragma once

#include "replay/replay.h"
#include "trace/texels/layout_guess.h"
#include "trace/texels/moments.h"
#include "ui/capture/snapshot_panes.h"
#include "ui/capture/snapshot_restorer.h"
#include "ui/capture/timeline_rows.h"
#include "ui/shell/model.h"
#include "ui/widgets/trigger.h"

namespace texscope::ui {

/// Which texels the panes are to show.
struct Selection {
    std::optional<trace::CallIndex> call;   // nothing until there is one
    std::optional<ResourceIndex> resource;  // an array or memory
    int level = 0;
    u64 slice = 0;
    std::optional<ResourceIndex> texture;  // whose sampler to use; else the likeliest
    bool operator==(const Selection&) const = default;
};

/// The resource, layout and snapshots that the selection leads to.
struct Subject {
    Selection selection;  // within its limits, and with the texture filled in
    std::vector<ResourceIndex> pictures_of_call;
    std::vector<ResourceIndex> textures;
    std::optional<trace::PictureLayout> layout;
    std::optional<trace::LayoutGuess> guess;  // for memory
    trace::Moment moment;
    SnapshotRequest snapshots;
    std::vector<MarkedTexels> marked;
    std::vector<ThinnedSnapshot> thinned;
};

class CaptureModel final : public Model {
  public:
    /// `on_news` is called on another thread when texels are ready. Throws FileError.
    CaptureModel(const std::filesystem::path& path, Shell& window, Log& messages,
                 Preferences& shared, std::function<void()> on_news);

    Recording recording;
    SnapshotPanes texels;
    SnapshotRestorer restorer;
    Selection selection;
    Subject subject;
    trace::LayoutCorrections corrections;
    /// The resource stays as the selected call changes.
    bool keeps_resource = false;
    /// The newest observed launch is selected as the program runs.
    bool follows = false;
    TimelineFilter filter;
    TimelineRows rows;
    std::optional<ResourceIndex> described;  // in the Resources tab
    /// In the Source tab; else the selected call's own.
    std::optional<trace::Place> place;

    Trigger scroll_to_call;
    Trigger scroll_to_described;
    Trigger scroll_to_line;
    Trigger search_focus;

    /// A lesson's line. Its recording was built in another folder, so the file's name counts.
    void show_line(const SourceLine& where) override;
    std::vector<PinAction> pin_actions(Side side) override;
    void debug(const DebugSubject& asked, Side side) override;
    /// As show_line, but waits until the capture has been read, and does not open the tab.
    void focus_on(const std::optional<SourceLine>& where) { line_to_find_ = where; }
    std::span<const MarkedTexels> marked_texels() const override { return subject.marked; }
    int lesson_line() const { return lesson_line_; }
    void save_texture(const std::string& key, const std::string& path) override;

    /// Writes the selected launch's files for the workbench, on another thread.
    void start_replay();
    bool is_preparing_replay() const { return replay_.valid(); }
    /// That launch, once they are written.
    std::optional<Replay> take_replay();

    const trace::Capture& capture() const { return recording.capture(); }
    /// Null if none is selected.
    const trace::Call* call() const;

    /// Also turns to what the call changed or used.
    void select(trace::CallIndex index);
    /// Selects the call and turns Follow off.
    void go_to_call(trace::CallIndex index);
    /// To the next listed call in `direction`, 1 or -1, that `suits`.
    void move(int direction, const std::function<bool(trace::CallIndex)>& suits = {});
    void move_to_launch(int direction);
    /// Describes any kind of resource, and shows the texels behind it.
    void choose_resource(ResourceIndex resource);
    /// Turns to its call, its texels and its line.
    void turn_to_finding(const Finding& finding);
    /// Also zooms in on its first texel.
    void show_finding(const Finding& finding);
    /// Sets `place`, if the capture has a copy of such a file.
    void turn_to_line(int line, const std::function<bool(const std::string&)>& is_file);
    void correct_layout(const trace::LayoutCorrection& correction);

    /// Turns to the line that focus_on was given, if the capture has been read.
    void find_focused_line();
    /// Brings `rows` and `subject` up to date.
    void refresh();

  private:
    void turn_to(ResourceIndex resource);

    std::optional<SourceLine> line_to_find_;
    int lesson_line_ = 0;
    std::future<Replay> replay_;
    u64 subject_revision_ = 0;
    std::optional<Selection> subject_basis_;
};

}  // namespace texscope::ui
