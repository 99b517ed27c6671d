#include "pipeline/inspect/presenter.h"

#include <glad/gl.h>

namespace texscope {
namespace {

// Up to this size a whole copy is quick, and lets the window pan without asking for another.
constexpr std::size_t whole_copy_bytes = 16 << 20;

void upload(GlTexture& texture, const Shape& shape, const u8* rows) {
    if (texture.name() == 0 || texture.shape() != shape) texture = GlTexture(shape);
    texture.upload(rows);
}

}  // namespace

GlWindow Presenter::copy_of(const HeldTexture& held, const SideInspection& shown,
                            const Region& visible, Copy& copy) {
    const Shape& shape = shown.composed ? shown.shape : held.shape();
    const int longer_side = std::max(shape.size.width, shape.size.height);
    Region region = Region::whole(shape.size);
    if (shape.bytes() > whole_copy_bytes || longer_side > max_texture_side_) {
        region = visible.clipped_to(shape.size);
        region.stride =
            std::max(region.stride,
                     divide_up(std::max(region.size.width, region.size.height), max_texture_side_));
    }
    if (region.empty()) return {};
    if (copy.revision != held.revision || copy.region != region ||
        copy.composed != shown.composed) {
        const Shape taken{shape.format, region.taken()};
        rows_.resize(taken.bytes());
        shown.composed ? copy_region(shown.composed->bytes().data(), shape, region, rows_.data())
                       : held.texture->read(region, rows_.data());
        copy.composed = shown.composed;
        upload(copy.texture, taken, rows_.data());
        copy.region = region;
        copy.revision = held.revision;
    }
    return {copy.texture.name(), region};
}

void Presenter::present(const TexelSource& source, const Inspection& inspection) {
    const auto held_on = [&](Side side) -> const HeldTexture& {
        return source.textures().at(inspection.sides[side].texture);
    };
    // After a swap, each copy is already there on the other side.
    if (copies_[left].revision == held_on(right).revision ||
        copies_[right].revision == held_on(left).revision) {
        std::swap(copies_[left], copies_[right]);
    }
    for (const Side side : {left, right}) {
        const HeldTexture& held = held_on(side);
        const SideInspection& inspected = inspection.sides[side];
        Presented& presented =
            presented_[side] = {inspected.composed ? inspected.shape : held.shape(),
                                {held.texture->gl_name(), Region::whole(held.shape().size)},
                                {},
                                held.revision,
                                inspected.composed ? inspected.mosaic.cursor : TexelPlace()};
        if (presented.texels.name == 0)
            presented.texels =
                copy_of(held, inspected, inspection.request.visible[side], copies_[side]);
        if (inspected.marks.empty()) continue;
        upload(marks_[side], inspected.marks.shape(), inspected.marks.bytes().data());
        presented.marks = {marks_[side].name(), inspected.marks_region};
    }
    // Another context may be about to draw these.
    glFinish();
}

}  // namespace texscope
