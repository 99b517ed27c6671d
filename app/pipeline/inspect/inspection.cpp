#include "pipeline/inspect/inspection.h"

namespace texscope {
namespace {

constexpr std::size_t most_cells = 128 * 128;
constexpr std::size_t widest_texel_bytes = 16;

std::optional<Readout> read_out(Pipeline& pipeline, const std::string& key,
                                const std::optional<Point>& at) {
    Texture& texture = pipeline.texture(key);
    const Shape& shape = texture.shape();
    if (!at || !shape.size.contains(*at)) return std::nullopt;
    Sampler sampler = pipeline.plan().sampler;
    if (shape.format != pipeline.plan().input.format)
        sampler = sampler_for(*shape.format, sampler, {}, {});
    Readout readout{*at, texture.download(Region::texel(*at)).stored({0, 0}), std::nullopt,
                    sampler.read_mode};
    if (has_error(check_sampler(*shape.format, sampler))) return readout;
    Coordinates centre{static_cast<float>(at->x) + 0.5F, static_cast<float>(at->y) + 0.5F};
    if (sampler.normalized)
        centre = {centre.x / static_cast<float>(shape.size.width),
                  centre.y / static_cast<float>(shape.size.height)};
    readout.fetched = texture.sample(sampler, {&centre, 1})[0];
    return readout;
}

std::string existing_key(const Pipeline& pipeline, const InspectionRequest& request, Side side) {
    if (pipeline.resources().contains(request.textures[side])) return request.textures[side];
    return side == left ? input_key : output_key;
}

}  // namespace

bool Inspector::step_with_trail(Pipeline& pipeline, int steps, const Mouse& mouse,
                                const std::string& key, Point pin) {
    Device& device = pipeline.device();
    if (!trail_buffer_) trail_buffer_ = device.make_buffer(trail_length * widest_texel_bytes);
    // Each step's texel is copied on the device, and all are read back together.
    const int skipped = std::max(0, steps - static_cast<int>(trail_length));
    int done = 0;
    const auto copy_texel = [&] {
        if (done++ >= skipped)
            pipeline.texture(key).copy_to(
                trail_buffer_->address() + (done - 1 - skipped) * widest_texel_bytes,
                Region::texel(pin));
    };
    if (!pipeline.step(steps, mouse, copy_texel)) return false;
    std::vector<u8> texels((steps - skipped) * widest_texel_bytes);
    device.read(trail_buffer_->address(), texels);
    std::vector<TrailPoint>& trail = inspection_.trail;
    for (int i = skipped; i < steps; ++i) {
        trail.push_back({pipeline.progress().step - steps + i + 1,
                         load_texel(pipeline.texture(key).shape().format->layout,
                                    &texels[(i - skipped) * widest_texel_bytes])});
    }
    if (trail.size() > trail_length) trail.erase(trail.begin(), trail.end() - trail_length);
    return true;
}

void Inspector::inspect_side(Pipeline& pipeline, Side side, const InspectionRequest& request) {
    SideInspection& result = inspection_.sides[side];
    const std::string key = result.texture = existing_key(pipeline, request, side);
    const Resource& resource = pipeline.resources().at(key);
    const std::string name = pipeline.stills() ? resource.label : texture_name(key);
    if (!resource.absence.empty()) {
        result = {key, name, resource.absence, pipeline.plan().input};
        return;
    }
    result.name = name;
    result.absence.clear();
    result.shape = resource.shape();
    const Region visible = request.visible[side].clipped_to(result.shape.size);

    result.cells_region = visible;
    const bool has_cells = request.wants_cells[side] && !visible.empty() && visible.stride == 1 &&
                           visible.size.area() <= most_cells;
    result.cells = has_cells ? resource.texture->download(visible) : Image();
    result.hover = read_out(pipeline, key, request.hover);
    result.pin = read_out(pipeline, key, request.pin);
    result.marks_region = visible;
    result.marks = request.wants_marks ? pipeline.read_marks(key, visible) : Image();

    const auto basis = std::pair(resource.revision, request.histogram_ranges[side]);
    if (!request.wants_statistics) {
        result.statistics.reset();
    } else if (!result.statistics || measured_[side] != basis) {
        result.statistics = resource.texture->measure({basis.second[0], basis.second[1]});
        measured_[side] = basis;
    }
}

bool Inspector::step_and_inspect(Pipeline& pipeline, int steps, const Mouse& mouse,
                                 const InspectionRequest& request) {
    const std::string shown = existing_key(pipeline, request, right);
    const SideInspection& before = inspection_.sides[right];
    std::vector<TrailPoint>& trail = inspection_.trail;
    if (request.pin != inspection_.request.pin || shown != before.texture ||
        pipeline.texture(shown).shape() != before.shape ||
        (!trail.empty() && trail.back().step > pipeline.progress().step)) {
        trail.clear();
    }
    const bool pinned = request.pin && pipeline.texture(shown).shape().size.contains(*request.pin);
    pipeline.watch(pinned && request.wants_history ? std::optional(Watch{shown, *request.pin})
                                                   : std::nullopt);

    const Device::Access access(pipeline.device());
    const bool ended_well =
        steps == 0 || (pinned ? step_with_trail(pipeline, steps, mouse, shown, *request.pin)
                              : pipeline.step(steps, mouse));
    inspection_.request = request;
    for (const Side side : {left, right}) inspect_side(pipeline, side, request);

    const Resource& a = pipeline.resources().at(inspection_.sides[left].texture);
    const Resource& b = pipeline.resources().at(shown);
    if (!request.wants_difference || a.shape().size != b.shape().size || !a.absence.empty() ||
        !b.absence.empty()) {
        inspection_.difference.reset();
    } else if (!inspection_.difference || compared_ != std::array{a.revision, b.revision}) {
        inspection_.difference = b.texture->compare(*a.texture);
        compared_ = {a.revision, b.revision};
    }

    const Plan& plan = pipeline.plan();
    inspection_.probe.reset();
    inspection_.sampled =
        pipeline.resources().at(input_key).absence.empty() ? input_key : output_key;
    const Resource& sampled = pipeline.resources().at(inspection_.sampled);
    if (request.probe_bits && sampled.absence.empty() &&
        !has_error(check_sampler(*plan.input.format, plan.sampler))) {
        const auto at = bits_as<Coordinates>(*request.probe_bits);
        inspection_.probe = probe_texture(
            *sampled.texture, !pipeline.device().info().target.is_cpu(), plan.sampler, {&at, 1})[0];
    }
    inspection_.history.reset();
    if (request.pin && request.wants_history)
        inspection_.history = pipeline.history(shown, *request.pin);
    return ended_well;
}

}  // namespace texscope
