#include "ui/debug/debug_texels.h"

#include <utility>

#include "device/cpu/cpu_device.h"
#include "gl/context.h"

namespace texscope::ui {

DebugTexels::DebugTexels()
    : device_(make_cpu_device()), presenter_(current_gl_facts().max_texture_side) {
    for (const Side side : {left, right})
        show(
            side, "none", [] { return Image(); }, " ");
}

bool DebugTexels::show(Side side, const std::string& name, const std::function<Image()>& make,
                       const std::string& absence) {
    HeldTexture& held = textures_[side == left ? input_key : output_key];
    if (held.label == name) return false;
    const Image image = make();
    held = make_held_texture(
        *device_, image.empty() ? Shape{&format_named("r8"), {1, 1}} : image.shape(), image, name);
    held.contents = {Contents::Kind::loaded, name};
    if (image.empty()) held.absence = absence;
    if (side == right) marks_ = {};
    request_.reset();
    return true;
}

void DebugTexels::set_sampler(const Sampler& sampler) {
    if (std::exchange(sampler_, sampler) != sampler) request_.reset();
}

void DebugTexels::mark_unreached(const Image& reached) {
    marks_ = reached;
    for (u8& mark : marks_.bytes()) mark = mark != 0 ? 0 : mark_unwritten;
    if (std::ranges::count(marks_.bytes(), mark_unwritten) == 0) marks_ = {};
}

Image DebugTexels::read_marks(const std::string& key, const Region& region) {
    if (key != output_key || marks_.empty() || region.empty()) return {};
    Image merged({&marks_.format(), region.taken()});
    merge_marks(marks_.bytes().data(), marks_.size().width, region, merged.bytes().data());
    return merged;
}

std::shared_ptr<const Inspection> DebugTexels::inspect(const InspectionRequest& request) {
    if (std::exchange(request_, request) == request) return nullptr;
    inspector_.inspect(*this, request);
    presenter_.present(*this, inspector_.inspection());
    return std::make_shared<Inspection>(inspector_.inspection());
}

}  // namespace texscope::ui
