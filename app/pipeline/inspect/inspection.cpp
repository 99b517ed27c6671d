#include "pipeline/inspect/inspection.h"

namespace texscope {
namespace {

constexpr std::size_t most_cells = 128 * 128;

std::optional<Readout> read_out(Texture& texture, const Inspection& inspection,
                                const std::optional<Point>& at) {
    const Shape& shape = texture.shape();
    if (!at || !shape.size.contains(*at)) return std::nullopt;
    Sampler sampler = inspection.sampler;
    if (shape.format != inspection.sampled_shape.format)
        sampler = sampler_for(*shape.format, sampler, {}, {});
    Readout readout{*at, texture.download(Region::texel(*at)).stored({0, 0}), std::nullopt,
                    sampler.read_mode};
    if (!is_accepted(*shape.format, sampler)) return readout;
    Coordinates centre{static_cast<float>(at->x) + 0.5F, static_cast<float>(at->y) + 0.5F};
    if (sampler.normalized)
        centre = {centre.x / static_cast<float>(shape.size.width),
                  centre.y / static_cast<float>(shape.size.height)};
    readout.fetched = texture.sample(sampler, {&centre, 1})[0];
    return readout;
}

}  // namespace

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
    result.shape = held.absence.empty() ? held.shape() : inspection_.sampled_shape;
    if (!held.absence.empty()) return;
    const Region visible = request.visible[side].clipped_to(result.shape.size);

    result.cells_region = visible;
    const bool has_cells = request.wants_cells[side] && !visible.empty() && visible.stride == 1 &&
                           visible.size.area() <= most_cells;
    result.cells = has_cells ? held.texture->download(visible) : Image();
    result.hover = read_out(*held.texture, inspection_, request.hover);
    result.pin = read_out(*held.texture, inspection_, request.pin);
    result.marks_region = visible;
    result.marks = request.wants_marks ? source.read_marks(key, visible) : Image();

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
    inspection_.sampled = textures.at(input_key).absence.empty() ? input_key : output_key;
    const HeldTexture& sampled = textures.at(inspection_.sampled);
    inspection_.sampled_shape = sampled.shape();
    inspection_.sampler = source.sampler();
    inspection_.marks_are_changes = source.marks_changes();
    for (const Side side : {left, right}) inspect_side(source, side);

    const HeldTexture& a = textures.at(inspection_.sides[left].texture);
    const HeldTexture& b = textures.at(inspection_.sides[right].texture);
    if (!request.wants_difference || a.shape().size != b.shape().size || !a.absence.empty() ||
        !b.absence.empty()) {
        inspection_.difference.reset();
    } else if (!inspection_.difference || compared_ != std::array{a.revision, b.revision}) {
        inspection_.difference = compare_textures(b, a);
        compared_ = {a.revision, b.revision};
    }

    inspection_.probe.reset();
    if (request.probe_bits && sampled.absence.empty() &&
        is_accepted(*sampled.shape().format, source.sampler())) {
        const Coordinates at{bits_as<float>((*request.probe_bits)[0]),
                             bits_as<float>((*request.probe_bits)[1])};
        inspection_.probe = probe_texture(*sampled.texture, !source.device().info().target.is_cpu(),
                                          source.sampler(), {&at, 1})[0];
    }
    inspection_.history.reset();
    if (request.pin && request.wants_history)
        inspection_.history = source.history(inspection_.sides[right].texture, *request.pin);
}

}  // namespace texscope
