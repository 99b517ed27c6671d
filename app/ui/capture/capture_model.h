// What the panels of a capture read and edit, beyond the view that they share with the workbench.
#pragma once

#include "trace/texels/layout_guess.h"
#include "trace/texels/moments.h"
#include "ui/capture/timeline_rows.h"
#include "ui/shell/model.h"

namespace texscope::ui {

/// Which texels the panes are to show.
struct Selection {
    std::optional<trace::CallIndex> call;          // nothing until there is one
    std::optional<trace::ResourceIndex> resource;  // an array or memory
    int level = 0;
    u64 slice = 0;
    std::optional<trace::ResourceIndex> texture;  // whose sampler to use; else the likeliest
    bool operator==(const Selection&) const = default;
};

/// What follows from a selection.
struct Subject {
    Selection selection;  // within its limits, and with the texture filled in
    std::vector<trace::ResourceIndex> pictures_of_call;
    std::vector<trace::ResourceIndex> textures;
    std::optional<trace::PictureLayout> layout;
    std::optional<trace::LayoutGuess> guess;  // for memory
    trace::Moment moment;
    StillsRequest stills;
};

struct CaptureModel : Model {
    /// Throws FileError.
    CaptureModel(const std::filesystem::path& path, Log& messages, Preferences& shared);

    Recording recording;
    Selection selection;
    Subject subject;
    trace::LayoutCorrections corrections;
    /// The resource stays as the selected call changes.
    bool keeps_resource = false;
    /// The newest observed launch is selected as the program runs.
    bool follows = false;
    TimelineFilter filter;
    TimelineRows rows;
    std::optional<trace::ResourceIndex> described;  // in the Resources tab
    /// In the Source tab; else the selected call's own.
    std::optional<trace::Place> place;

    // Asked for by one panel, and taken by another.
    bool wants_call_in_view = false;
    bool wants_described_in_view = false;
    bool wants_search = false;
    bool wants_replay = false;
    bool is_preparing_replay = false;

    const trace::Capture& capture() const { return recording.capture(); }
    /// Null if none is selected.
    const trace::Call* call() const;

    /// Also turns to what the call changed or used.
    void select(trace::CallIndex index);
    /// As the user's own choice, which ends following.
    void go_to_call(trace::CallIndex index);
    /// To the next listed call in `direction`, 1 or -1, that `suits`.
    void move(int direction, const std::function<bool(trace::CallIndex)>& suits = {});
    void move_to_launch(int direction);
    /// Describes any kind of resource, and shows the texels behind it.
    void choose_resource(trace::ResourceIndex resource);
    void show_finding(const Finding& finding);
    /// Sets `place`, if the capture has a copy of such a file.
    void turn_to_line(int line, const std::function<bool(const std::string&)>& is_file);
    void correct_layout(const trace::LayoutCorrection& correction);

    /// Brings `rows` and `subject` up to date.
    void refresh();

  private:
    void turn_to(trace::ResourceIndex resource);

    u64 subject_revision_ = 0;
    std::optional<Selection> subject_basis_;
};

}  // namespace texscope::ui
