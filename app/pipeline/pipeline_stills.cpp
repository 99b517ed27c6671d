// The Pipeline as a holder of stills, so that they are inspected and presented like any textures.
#include "device/cpu/cpu_device.h"
#include "pipeline/pipeline.h"
#include "pipeline/rebuild.h"

namespace texscope {

void Pipeline::show(Stills stills) {
    if (!device_) device_ = make_cpu_device();
    resources_.clear();
    const Shape nothing{&format_named("rgba8"), {1, 1}};
    const Image& any = stills.images[stills.images[0].empty() ? 1 : 0];
    plan_.input = plan_.output = any.empty() ? nothing : any.shape();
    plan_.sampler = stills.sampler;
    for (std::size_t side = 0; side < 2; ++side) {
        const char* const label = side == 0 ? "before" : "after";
        Image& image = stills.images[side];
        Resource& resource = resources_[side == 0 ? input_key : output_key];
        try {
            if (!image.empty()) resource = make_resource(*device_, image.shape(), image, label);
        } catch (const SystemError& error) {
            stills.absences[side] = std::string("Cannot show this snapshot\n") + error.what();
        }
        if (!resource.texture) {
            resource = make_resource(*device_, {plan_.input.format, {1, 1}}, {}, label);
            resource.absence = stills.absences[side];
        }
        image = {};
    }
    stills_ = std::move(stills);
}

}  // namespace texscope
