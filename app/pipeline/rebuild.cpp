#include "pipeline/rebuild.h"

#include <filesystem>
#include <functional>

namespace texscope {
namespace {

const Resource* earlier(const Rebuild& rebuild, const std::string& key) {
    const auto found = rebuild.before.find(key);
    return found != rebuild.before.end() ? &found->second : nullptr;
}

/// The earlier texture itself if it will do; else a new one with its texels; else zeros.
Resource carried_over(const Rebuild& rebuild, const Resource* old, const Shape& shape,
                      const std::string& label) {
    if (old == nullptr) return make_resource(rebuild.device, shape, {}, label);
    if (rebuild.same_device && old->shape() == shape) return *old;
    Resource moved =
        make_resource(rebuild.device, shape, reshape(old->texture->download(), shape), old->label);
    moved.file = old->file;
    return moved;
}

/// `wanted` gives the format for a file of this one.
Resource from_file(const Rebuild& rebuild, const std::string& key, const std::string& path,
                   const std::function<const Format*(const Format&)>& wanted) {
    if (const Resource* old = earlier(rebuild, key);
        old != nullptr && old->file == path &&
        wanted(*old->shape().format) == old->shape().format) {
        return carried_over(rebuild, old, old->shape(), {});
    }
    const Source source({path, std::nullopt}, rebuild.log);
    Shape shape = source.file_shape().value_or(rebuild.plan.input);
    shape.format = wanted(*shape.format);
    Resource loaded = make_resource(rebuild.device, shape, source.image(shape, rebuild.log),
                                    std::filesystem::path(path).filename());
    loaded.file = path;
    return loaded;
}

Resource for_parameter(const Rebuild& rebuild, const Parameter& parameter, const Binding& binding) {
    const auto suitable = [&](const Format& format) {
        const bool fits =
            parameter.kind != Parameter::Kind::pointer || element_fits(parameter.element, format);
        return fits || format_for_element(parameter.element) == nullptr
                   ? &format
                   : format_for_element(parameter.element);
    };
    if (binding.role == Role::file)
        return from_file(rebuild, binding.texture, binding.file, suitable);

    Shape shape = rebuild.plan.output;
    const auto written = rebuild.signature->usage.surface_types.find(parameter.name);
    if (written != rebuild.signature->usage.surface_types.end() &&
        !suits_storage(written->second, shape.format->layout) &&
        format_for_element(written->second) != nullptr) {
        shape.format = format_for_element(written->second);
    }
    // Beside the picture, unsigned words are counters rather than packed colours.
    const bool counters =
        parameter.element && pack_type(*parameter.element) == pack_type({Numeric::uint, 1, 4});
    if (parameter.kind == Parameter::Kind::pointer &&
        format_for_element(parameter.element) != nullptr) {
        shape.format = counters ? &format_named("r32ui") : format_for_element(parameter.element);
    }
    const Resource* old = earlier(rebuild, binding.texture);
    const bool keep =
        old != nullptr && old->file.empty() && old->shape() == shape && !rebuild.new_source;
    return carried_over(rebuild, keep ? old : nullptr, shape, parameter.name);
}

}  // namespace

Resource make_resource(Device& device, const Shape& shape, const Image& image, std::string label) {
    require_within_limits(shape);
    Resource resource{device.make_texture(shape), std::move(label), {}};
    if (!image.empty()) resource.texture->upload(image);
    resource.touch();
    return resource;
}

Resources build_resources(const Rebuild& rebuild) {
    const Plan& plan = rebuild.plan;
    require_within_limits(plan.input);
    require_within_limits(plan.output);
    const Resource* input = rebuild.new_source ? nullptr : earlier(rebuild, input_key);
    const Resource* output = rebuild.new_source ? nullptr : earlier(rebuild, output_key);
    Resources built;
    if (input == nullptr || (rebuild.reload_input && input->shape() != plan.input)) {
        built[input_key] =
            make_resource(rebuild.device, plan.input, rebuild.source.image(plan.input, rebuild.log),
                          input != nullptr ? input->label : "A");
    } else {
        built[input_key] = carried_over(rebuild, input, plan.input, {});
    }
    built[output_key] = carried_over(
        rebuild,
        rebuild.output_is_blank && output != nullptr && output->shape() != plan.output ? nullptr
                                                                                       : output,
        plan.output, "B");

    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Binding& binding = plan.bindings[i];
        if (is_parameter_key(binding.texture))
            built[binding.texture] =
                for_parameter(rebuild, rebuild.signature->parameters[i], binding);
    }
    if (!rebuild.settings.reference.empty()) {
        // A file does not say whether its bytes are normalized, so it follows the output in that.
        built[reference_key] = from_file(
            rebuild, reference_key, rebuild.settings.reference, [&](const Format& format) {
                return format.storage_type() == plan.output.format->storage_type() &&
                               format.is_float() == plan.output.format->is_float()
                           ? plan.output.format
                           : &format;
            });
    }
    if (const Resource* held = earlier(rebuild, cpu_result_key);
        held != nullptr && held->shape() == plan.output) {
        built[cpu_result_key] = carried_over(rebuild, held, plan.output, {});
    }
    return built;
}

}  // namespace texscope
