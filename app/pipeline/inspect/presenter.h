// Gives GL something to draw for each side: with interop the texture itself, otherwise a copy.
#pragma once

#include "gl/objects.h"
#include "pipeline/inspect/inspection.h"

namespace texscope {

/// A GL texture that holds `region` of another.
struct GlWindow {
    unsigned name = 0;  // 0 if there is nothing to draw
    Region region;
    bool operator==(const GlWindow&) const = default;
};

struct Presented {
    Shape shape;
    GlWindow texels;
    GlWindow marks;
    u64 revision = 0;
    /// With the revision, it tells what a mosaic shows.
    TexelPlace cursor;
    bool operator==(const Presented&) const = default;
};

class Presenter {
  public:
    explicit Presenter(int max_texture_side) : max_texture_side_(max_texture_side) {}

    /// Needs a GL context, and no Access. The GL work is finished on return.
    void present(const TexelSource& source, const Inspection& inspection);
    const std::array<Presented, 2>& presented() const { return presented_; }

  private:
    struct Copy {
        GlTexture texture;
        Region region;
        u64 revision = 0;
        std::shared_ptr<const Image> composed;
    };

    GlWindow copy_of(const HeldTexture& held, const SideInspection& shown, const Region& visible,
                     Copy& copy);

    int max_texture_side_;
    std::array<Copy, 2> copies_;
    std::array<GlTexture, 2> marks_;
    std::array<Presented, 2> presented_;
    std::vector<u8> rows_;
};

}  // namespace texscope
