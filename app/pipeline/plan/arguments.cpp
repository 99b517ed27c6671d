#include "pipeline/plan/arguments.h"

namespace texscope {
namespace {

const Parameter* pointer_to(const Plan& plan, const Signature& signature,
                            const std::string& texture) {
    return parameter_for(plan, signature, texture, Parameter::Kind::pointer);
}

double pitch(const Plan& plan, const Signature& signature, bool of_input, bool in_bytes) {
    // A kernel's only pitch describes whichever of input and output is passed as a pointer.
    of_input = of_input || (pointer_to(plan, signature, plan.writes) == nullptr &&
                            pointer_to(plan, signature, plan.reads) != nullptr);
    const Parameter* pointer = pointer_to(plan, signature, of_input ? plan.reads : plan.writes);
    const Shape& shape = of_input ? plan.input : plan.output;
    const auto texel = static_cast<double>(pointer_texel_bytes(pointer, *shape.format));
    double element = texel;
    if (pointer != nullptr && pointer->element)
        element =
            pointer->is_interleaved ? pointer->element->channel_bytes : pointer->element->bytes();
    return shape.size.width * texel / (in_bytes ? 1 : element);
}

}  // namespace

std::size_t pointer_texel_bytes(const Parameter* pointer, const Format& format) {
    const bool three_of_four = pointer != nullptr && pointer->element &&
                               pointer->element->channels == 3 && format.channels() == 4 &&
                               pointer->element->channel_bytes == format.layout.channel_bytes;
    return three_of_four ? pointer->element->bytes() : format.texel_bytes();
}

u64 element_count(const Plan& plan, const Signature& signature) {
    const Parameter* pointer = pointer_to(plan, signature, plan.writes);
    const bool walks_channels =
        std::any_of(plan.bindings.begin(), plan.bindings.end(),
                    [](const Binding& binding) { return binding.role == Role::channels; });
    if (pointer == nullptr || !pointer->element || walks_channels)
        return plan.output.stacked().area();
    return std::max<u64>(1, plan.output.stacked().area() *
                                pointer_texel_bytes(pointer, *plan.output.format) /
                                pointer->element->bytes());
}

std::vector<double> numbers_for(const Plan& plan, const Signature& signature, std::size_t index,
                                const Moment& moment) {
    const Binding& binding = plan.bindings[index];
    const auto one = [](auto number) { return std::vector<double>{static_cast<double>(number)}; };
    const auto several = [&](std::vector<double> numbers) {
        numbers.resize(signature.parameters[index].numbers());
        return numbers;
    };
    const Size size = plan.output.size;
    switch (binding.role) {
        case Role::width: return one(size.width);
        case Role::height: return one(size.height);
        case Role::size:
            return several({one(size.width)[0], one(size.height)[0], one(plan.output.depth)[0]});
        case Role::input_width: return one(plan.input.size.width);
        case Role::input_height: return one(plan.input.size.height);
        case Role::depth: return one(plan.output.depth);
        case Role::input_depth: return one(plan.input.depth);
        case Role::count: return one(element_count(plan, signature));
        case Role::channels: return one(plan.input.format->channels());
        case Role::pitch_bytes: return one(pitch(plan, signature, false, true));
        case Role::pitch_elements: return one(pitch(plan, signature, false, false));
        case Role::input_pitch_bytes: return one(pitch(plan, signature, true, true));
        case Role::input_pitch_elements: return one(pitch(plan, signature, true, false));
        case Role::frame: return one(moment.step);
        case Role::time: return one(static_cast<double>(moment.step) / steps_per_second);
        case Role::mouse:
            return several({moment.mouse.x, moment.mouse.y, moment.mouse.pressed ? 1.0 : 0.0});
        case Role::mouse_x: return one(moment.mouse.x);
        case Role::mouse_y: return one(moment.mouse.y);
        default: return binding.numbers;
    }
}

}  // namespace texscope
