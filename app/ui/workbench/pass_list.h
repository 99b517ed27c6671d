// The passes of a step from left to right, each with a picture of what it wrote.
#pragma once

#include "gl/objects.h"
#include "ui/widgets/widgets.h"
#include "ui/workbench/workbench_model.h"

namespace texscope::ui {

class PassList {
  public:
    void draw(WorkbenchModel& model);

  private:
    struct Thumbnail {
        std::shared_ptr<const Image> source;
        GlTexture texture;
    };

    void draw_thumbnail(std::size_t pass, const std::shared_ptr<const Image>& image,
                        const Rect& area, bool is_dimmed);
    void draw_card(WorkbenchModel& model, std::size_t index, ImVec2 size);

    std::vector<Thumbnail> thumbnails_;
    /// The pass that the list has last been scrolled to.
    std::size_t scrolled_to_ = 0;
};

}  // namespace texscope::ui
