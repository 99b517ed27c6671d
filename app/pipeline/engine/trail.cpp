#include "pipeline/engine/trail.h"

namespace texscope {
namespace {

constexpr std::size_t widest_texel_bytes = 16;

}  // namespace

bool Trail::step_pinned(Pipeline& pipeline, int steps, const Mouse& mouse) {
    Device& device = pipeline.device();
    if (!buffer_) buffer_ = device.make_buffer(length * widest_texel_bytes);
    // The pinned texel is copied on the device after each step, and the copies are read back
    // together.
    const int skipped = std::max(0, steps - static_cast<int>(length));
    int done = 0;
    const auto copy_texel = [&] {
        if (done++ >= skipped)
            pipeline.texture(key_).copy_to(
                buffer_->address() + (done - 1 - skipped) * widest_texel_bytes,
                Region::texel(*pin_));
    };
    if (!pipeline.step(steps, mouse, copy_texel)) return false;
    std::vector<u8> texels((steps - skipped) * widest_texel_bytes);
    device.read(buffer_->address(), texels);
    for (int i = skipped; i < steps; ++i) {
        points_.push_back({pipeline.progress().step - steps + i + 1,
                           load_texel(pipeline.texture(key_).shape().format->layout,
                                      &texels[(i - skipped) * widest_texel_bytes])});
    }
    if (points_.size() > length) points_.erase(points_.begin(), points_.end() - length);
    return true;
}

bool Trail::step(Pipeline& pipeline, int steps, const Mouse& mouse,
                 const InspectionRequest& request) {
    const std::string key = shown_key(pipeline, request, right);
    const Shape& shape = pipeline.texture(key).shape();
    const std::optional<Point> pin =
        request.pin ? stacked_texel(shape, request.cursor, *request.pin) : std::nullopt;
    if (pin != pin_ || key != key_ || shape != shape_ ||
        (!points_.empty() && points_.back().step > pipeline.progress().step))
        points_.clear();
    key_ = key;
    shape_ = shape;
    pin_ = pin;
    const bool is_pinned = pin_.has_value();
    pipeline.watch(is_pinned && request.wants_history ? std::optional(Watch{key, *pin_})
                                                      : std::nullopt);
    if (steps == 0) return true;
    const Device::Access access(pipeline.device());
    return is_pinned ? step_pinned(pipeline, steps, mouse) : pipeline.step(steps, mouse);
}

}  // namespace texscope
