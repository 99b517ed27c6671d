// What the panels of both modes read and edit: the texels that are shown, and how.
#pragma once

#include "pipeline/plan/arguments.h"
#include "ui/debug/debug_start.h"
#include "ui/shell/preferences.h"
#include "ui/shell/shell.h"
#include "ui/viewer/view_settings.h"

namespace texscope::ui {

/// Where the panes look, and where the pointer is over them. They set it in each frame.
struct PaneState {
    std::optional<Point> hover;
    Side hovered_side = right;
    Mouse mouse;
    std::array<Region, 2> visible;
    std::array<bool, 2> shows_cells{};
};

/// The texels that a finding is about, to be outlined in both panes.
struct MarkedTexels {
    std::string label;
    Severity severity = Severity::warning;
    std::vector<Region> regions;
};

/// A button that a pane shows while a texel is pinned.
struct PinAction {
    std::string label;
    std::string tooltip;
    std::function<void()> run;
};

class Model {
  public:
    Model(Shell& window, Log& messages, Preferences& shared, Layout Preferences::*own_layout)
        : shell(window), log(messages), preferences(shared), own_layout_(own_layout) {}
    Model(const Model&) = delete;
    Model& operator=(const Model&) = delete;
    virtual ~Model() = default;

    Shell& shell;
    Log& log;
    Preferences& preferences;
    /// The latest answer of the mode's TexelSource.
    std::shared_ptr<const Inspection> inspection = std::make_shared<Inspection>();
    ViewSettings view;
    PaneState panes;

    virtual std::span<const MarkedTexels> marked_texels() const { return {}; }
    virtual std::vector<PinAction> pin_actions(Side /*side*/) { return {}; }
    /// Opens the debugger. Texels are those of the texture on that side.
    virtual void debug(const DebugSubject& /*subject*/, Side /*side*/) {}
    /// Turns to the Source tab, at that line.
    virtual void show_line(const SourceLine& where) = 0;
    /// May return before the file is written. Throws Error.
    virtual void save_texture(const std::string& key, const std::string& path) = 0;

    /// Runs `action`, and logs its Error if it throws one. Returns whether it did not.
    bool attempt(const std::function<void()>& action);
    /// What the views and tabs need to know in this frame.
    InspectionRequest inspection_request(bool wants_statistics) const;

    void ask_to_open(FileRequest request = {
                         "Open an image, a kernel, a workspace or a capture", false, {}, true});
    void ask_to_save_texture(Side side);

    Layout& layout() { return preferences.*shown_layout(); }
    void reset_layout() { layout() = Preferences().*shown_layout(); }
    void zoom_to(double zoom);
    /// Pins the texel and brings it into view, close enough to read.
    void go_to(Point texel, Side side = right);
    void go_to(const Shape& shape, const TexelPlace& place, Side side);
    /// Unpins if no texel is there. In a volume, the other slices move to go through it.
    void pin_at(Point point, Side side);
    std::optional<TexelPlace> pinned_place(Side side) const;
    /// "Debug", if a texel is pinned on that side.
    std::vector<PinAction> debug_pin_action(Side side);

    /// Sets the black and white points to the texels' range, once that has been measured.
    void fit_range() { is_fitting_range_ = true; }
    bool is_fitting_range() const { return is_fitting_range_; }
    /// For the mode, when its inspection is up to date. Returns whether the range was set.
    bool settle_range();
    /// Of the finite values in the shown channels of both panes; nothing until they are measured.
    std::optional<Range> measured_range() const;

  private:
    Layout Preferences::*shown_layout() const {
        return shell.lesson() != nullptr && own_layout_ != &Preferences::debug_layout
                   ? &Preferences::lesson_layout
                   : own_layout_;
    }

    Layout Preferences::*own_layout_;
    bool is_fitting_range_ = false;
};

}  // namespace texscope::ui
