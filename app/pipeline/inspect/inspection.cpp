#include "pipeline/inspect/inspection.h"

#include <fmt/format.h>

#include <utility>

namespace texscope {
namespace {

constexpr std::size_t most_cells = 128 * 128;

std::optional<Readout> read_out(Texture& texture, const SideInspection& shown,
                                const Inspection& inspection, const std::optional<Point>& at) {
    const Shape& shape = texture.shape();
    const Tile* const tile = at ? shown.mosaic.tile_at(*at) : nullptr;
    if (tile == nullptr) return std::nullopt;
    Sampler sampler = inspection.sampler;
    if (shape.format != inspection.sampled_shape.format)
        sampler = sampler_for(*shape.format, sampler, {}, {});
    if (!shape.is_flat()) sampler = sampler_on(shape, sampler);
    Readout readout{*at,
                    shown.composed ? shown.composed->stored(*at)
                                   : texture.download(Region::texel(*at)).stored({0, 0}),
                    std::nullopt, sampler.read_mode};
    if (!is_accepted(*shape.format, sampler) || tile->is_projection) return readout;
    const Coordinates centre = centre_of(shape, sampler, tile->place_at(*at));
    readout.fetched = texture.sample(sampler, {&centre, 1}, {})[0];
    return readout;
}

Image part_of(const Image& picture, const Region& region) {
    Image part({&picture.format(), region.taken()});
    copy_region(picture.bytes().data(), picture.shape(), region, part.bytes().data());
    return part;
}

/// Only level 0 has any.
Image composed_marks(TexelSource& source, const SideInspection& shown, const Region& visible) {
    Mosaic mosaic = shown.mosaic;
    std::erase_if(mosaic.tiles, [](const Tile& tile) { return tile.origin.level > 0; });
    Shape shape = shown.whole.level(0);
    shape.format = &format_named("r8ui");
    Image marks;
    // A slice at a time, as all of them could be taller than a picture can.
    for (int z = 0; z < shape.depth; ++z) {
        const Image slice =
            source.read_marks(shown.texture, {{0, z * shape.size.height}, shape.size});
        if (slice.empty() || visible.empty()) return {};
        if (marks.empty()) marks = Image(shape);
        std::ranges::copy(slice.bytes(), &marks.bytes()[shape.offset_of({0, 0, z})]);
    }
    const Image picture = compose(
        mosaic, marks, shape.geometry == Geometry::volume ? project_along_z(marks, 0) : Image());
    Image merged({shape.format, visible.taken()});
    merge_marks(picture.bytes().data(), mosaic.size.width, visible, merged.bytes().data());
    return merged;
}

}  // namespace

std::string SideInspection::text_of(Point point) const {
    const Tile* const tile = mosaic.tile_at(point);
    if (tile == nullptr) return fmt::format("({}, {})", point.x, point.y);
    const TexelPlace place = tile->place_at(point);
    return tile->is_projection ? fmt::format("({}, {}, maximum)", place.x, place.y)
                               : place_text(whole, place);
}

void Inspector::compose_side(const HeldTexture& held, Side side) {
    SideInspection& result = inspection_.sides[side];
    Whole& whole = wholes_[side];
    const TexelPlace cursor_before = result.mosaic.cursor;
    result.mosaic = mosaic_of(held.shape(), inspection_.request.cursor);
    result.shape = {held.shape().format, result.mosaic.size};
    if (held.shape().is_flat()) {
        whole = {};
        result.composed.reset();
        return;
    }
    if (whole.revision == held.revision && cursor_before == result.mosaic.cursor && result.composed)
        return;
    if (whole.revision != held.revision) whole = {held.revision, held.texture->download()};
    if (const int level = result.mosaic.cursor.level;
        held.shape().geometry == Geometry::volume &&
        std::exchange(whole.projected_level, level) != level)
        whole.projection = project_along_z(whole.texels, level);
    result.composed =
        std::make_shared<Image>(compose(result.mosaic, whole.texels, whole.projection));
}

std::string shown_key(const TexelSource& source, const InspectionRequest& request, Side side) {
    if (source.textures().contains(request.textures[side])) return request.textures[side];
    return side == left ? input_key : output_key;
}

void Inspector::inspect_side(TexelSource& source, Side side) {
    const InspectionRequest& request = inspection_.request;
    SideInspection& result = inspection_.sides[side];
    const std::string key = shown_key(source, request, side);
    const HeldTexture& held = source.textures().at(key);
    if (!held.absence.empty()) result = {};
    result.texture = key;
    result.name = source.name_of_texture(key);
    result.label = held.label;
    result.contents = held.contents;
    result.absence = held.absence;
    result.shape = result.whole = held.absence.empty() ? held.shape() : inspection_.sampled_shape;
    if (!held.absence.empty()) return;
    compose_side(held, side);
    const Region visible = request.visible[side].clipped_to(result.shape.size);

    result.cells_region = visible;
    const bool has_cells = request.wants_cells[side] && !visible.empty() && visible.stride == 1 &&
                           visible.size.area() <= most_cells;
    result.cells = result.marks = {};
    if (has_cells)
        result.cells =
            result.composed ? part_of(*result.composed, visible) : held.texture->download(visible);
    result.hover = read_out(*held.texture, result, inspection_, request.hover);
    result.pin = read_out(*held.texture, result, inspection_, request.pin);
    result.marks_region = visible;
    if (request.wants_marks)
        result.marks = result.composed ? composed_marks(source, result, visible)
                                       : source.read_marks(key, visible);

    const auto basis = std::pair(held.revision, request.histogram_ranges[side]);
    if (!request.wants_statistics) {
        result.statistics.reset();
    } else if (!result.statistics || measured_[side] != basis) {
        result.statistics = held.texture->measure({basis.second[0], basis.second[1]});
        measured_[side] = basis;
    }
}

void Inspector::inspect(TexelSource& source, const InspectionRequest& request) {
    const Device::Access access(source.device());
    const HeldTextures& textures = source.textures();
    inspection_.request = request;
    inspection_.sampled =
        textures.at(source.sampled_key()).absence.empty() ? source.sampled_key() : output_key;
    inspection_.sampled_name = source.name_of_texture(inspection_.sampled);
    const HeldTexture& sampled = textures.at(inspection_.sampled);
    inspection_.sampled_shape = sampled.shape();
    inspection_.sampler = source.sampler();
    inspection_.marks_are_changes = source.marks_changes();
    for (const Side side : {left, right}) inspect_side(source, side);

    const HeldTexture& a = textures.at(inspection_.sides[left].texture);
    const HeldTexture& b = textures.at(inspection_.sides[right].texture);
    if (!request.wants_difference || a.shape().stacked() != b.shape().stacked() ||
        inspection_.sides[left].shape.size != inspection_.sides[right].shape.size ||
        !a.absence.empty() || !b.absence.empty()) {
        inspection_.difference.reset();
    } else if (!inspection_.difference || compared_ != std::array{a.revision, b.revision}) {
        inspection_.difference = compare_textures(b, a);
        compared_ = {a.revision, b.revision};
    }

    inspection_.probe.reset();
    if (request.probe_bits && sampled.absence.empty() &&
        is_accepted(*sampled.shape().format, source.sampler())) {
        const FetchForm form = why_lacks_form(sampled.shape(), request.probe_form.kind).empty()
                                   ? request.probe_form
                                   : FetchForm();
        const Coordinates at =
            coordinates_from(fetch_function(sampled.shape(), form.kind),
                             bits_as<std::array<double, 5>>(*request.probe_bits));
        inspection_.probe = probe_texture(*sampled.texture, !source.device().info().target.is_cpu(),
                                          source.sampler(), {&at, 1}, form)[0];
    }
    inspection_.history.reset();
    if (!request.pin || !request.wants_history) return;
    const SideInspection& pinned = inspection_.sides[right];
    const std::optional<Point> texel =
        pinned.composed ? stacked_texel(pinned.whole, request.cursor, *request.pin) : request.pin;
    inspection_.history = texel ? source.history(pinned.texture, *texel)
                                : TexelHistory{{}, "only the texels of level 0 have one"};
}

}  // namespace texscope
