// The two panes, with one camera between them.
#pragma once

#include "ui/viewer/overlays.h"
#include "ui/viewer/pane_renderer.h"

namespace texscope::ui {

struct PaneCaptions {
    /// Draws one line above the picture, within the pane's area.
    std::function<void(Side, const Rect&)> header;
    /// Words for the middle of the picture, if any.
    std::function<std::string(Side)> status;
};

/// Calls its argument with the textures, unless they are in use elsewhere, and returns whether it
/// did. The argument must finish any GL work that reads them.
using TextureLender =
    std::function<bool(const std::function<void(const std::array<Presented, 2>&)>&)>;

class Views {
  public:
    /// Handles the pointer and draws the panes' canvases from the mode's textures if they are
    /// free; if not, the last ones are shown, moved with the camera.
    void draw(Model& model, const TextureLender& lend, const std::array<Rect, 2>& areas,
              const PaneCaptions& captions);
    /// Whether both panes show the latest textures.
    bool is_current() const { return is_current_; }

  private:
    void refresh(Model& model, const TextureLender& lend, const std::array<Rect, 2>& pictures);
    void draw_picture(const Model& model, Side side, const Projection& projection) const;

    PaneRenderer renderer_;
    std::array<PaneCanvas, 2> canvases_;
    bool is_current_ = false;
};

}  // namespace texscope::ui
