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

class Views {
  public:
    /// Handles the pointer and draws the panes' canvases from the engine's textures if they are
    /// free; if not, the last ones are shown, moved with the camera.
    void draw(Model& model, Engine& engine, const std::array<Rect, 2>& areas,
              const PaneCaptions& captions);
    /// Whether both panes show the engine's latest textures.
    bool is_current() const { return is_current_; }

  private:
    void refresh(Model& model, Engine& engine, const std::array<Rect, 2>& pictures);
    void draw_picture(const Model& model, Side side, const Projection& projection) const;

    PaneRenderer renderer_;
    std::array<PaneCanvas, 2> canvases_;
    bool is_current_ = false;
};

}  // namespace texscope::ui
