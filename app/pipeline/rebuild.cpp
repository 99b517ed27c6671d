#include "pipeline/rebuild.h"

#include <filesystem>
#include <functional>

namespace texscope {
namespace {

const HeldTexture* earlier(const Rebuild& rebuild, const std::string& key) {
    const auto found = rebuild.before.find(key);
    return found != rebuild.before.end() ? &found->second : nullptr;
}

/// Reuses the earlier texture if its shape fits; else converts its texels; else gives zeros.
HeldTexture carried_over(const Rebuild& rebuild, const HeldTexture* old, const Shape& shape,
                         const std::string& label) {
    if (old == nullptr) return make_held_texture(rebuild.device, shape, {}, label);
    if (rebuild.same_device && old->shape() == shape) return *old;
    HeldTexture moved = make_held_texture(rebuild.device, shape,
                                          reshape(old->texture->download(), shape), old->label);
    moved.file = old->file;
    moved.channels = old->channels;
    moved.contents = old->contents;
    return moved;
}

/// `wanted` gives the format for a file of this one.
HeldTexture from_file(const Rebuild& rebuild, const std::string& key, const std::string& path,
                      const std::function<const Format*(const Format&)>& wanted) {
    if (const HeldTexture* old = earlier(rebuild, key);
        old != nullptr && old->file == path &&
        wanted(*old->shape().format) == old->shape().format) {
        return carried_over(rebuild, old, old->shape(), {});
    }
    const Source source({path, std::nullopt}, rebuild.settings.missing_files.contains(path),
                        rebuild.log);
    Shape shape = source.file_shape().value_or(rebuild.plans.shapes.at(input_key));
    shape.format = wanted(*shape.format);
    HeldTexture loaded = make_held_texture(rebuild.device, shape, source.image(shape, rebuild.log),
                                           std::filesystem::path(path).filename());
    if (source.is_missing()) return loaded;
    loaded.file = path;
    loaded.channels = source.channels();
    loaded.contents = source.contents();
    return loaded;
}

HeldTexture for_parameter(const Rebuild& rebuild, const Plan& plan, const Signature& signature,
                          const Parameter& parameter, const Binding& binding) {
    const auto suitable = [&](const Format& format) {
        const bool fits =
            parameter.kind != Parameter::Kind::pointer || element_fits(parameter.element, format);
        return fits || format_for_element(parameter.element) == nullptr
                   ? &format
                   : format_for_element(parameter.element);
    };
    if (binding.role == Role::file)
        return from_file(rebuild, binding.texture, binding.file, suitable);

    Shape shape = plan.output;
    const auto written = signature.usage.surface_types.find(parameter.name);
    if (written != signature.usage.surface_types.end() &&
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
    const HeldTexture* old = earlier(rebuild, binding.texture);
    const bool keep =
        old != nullptr && old->file.empty() && old->shape() == shape && !rebuild.new_source;
    return carried_over(rebuild, keep ? old : nullptr, shape, parameter.name);
}

HeldTexture from_source(const Rebuild& rebuild, const std::string& key, const std::string& label) {
    const Shape& shape = rebuild.plans.shapes.at(key);
    const Source& source = *rebuild.sources.at(key);
    HeldTexture loaded =
        make_held_texture(rebuild.device, shape, source.image(shape, rebuild.log), label);
    loaded.contents = source.contents();
    return loaded;
}

/// A change of its shape or its source starts it again.
HeldTexture for_resource(const Rebuild& rebuild, const std::string& name,
                         const std::string& label = {}) {
    const Shape& shape = rebuild.plans.shapes.at(name);
    const std::shared_ptr<const Source>& source = rebuild.sources.at(name);
    if (const HeldTexture* old = earlier(rebuild, name);
        old != nullptr && old->shape() == shape && !rebuild.new_source &&
        rebuild.sources_before.contains(name) && rebuild.sources_before.at(name) == source)
        return carried_over(rebuild, old, shape, {});
    return from_source(rebuild, name, label);
}

}  // namespace

HeldTextures build_textures(const Rebuild& rebuild) {
    for (const auto& entry : rebuild.plans.shapes) require_within_limits(entry.second);
    const Shape& input_shape = rebuild.plans.shapes.at(input_key);
    const Shape& output_shape = rebuild.plans.shapes.at(output_key);
    const Shape& result = rebuild.plans.passes[rebuild.settings.last_pass()].output;
    const HeldTexture* input = rebuild.new_source ? nullptr : earlier(rebuild, input_key);
    const HeldTexture* output = rebuild.new_source ? nullptr : earlier(rebuild, output_key);
    HeldTextures built;
    if (input == nullptr || (rebuild.reload_input && input->shape() != input_shape)) {
        built[input_key] = from_source(rebuild, input_key, input != nullptr ? input->label : "A");
    } else {
        built[input_key] = carried_over(rebuild, input, input_shape, {});
    }
    const bool starts_anew =
        output == nullptr || (rebuild.output_is_blank && output->shape() != output_shape);
    built[output_key] =
        rebuild.sources.contains(output_key)
            ? for_resource(rebuild, output_key, starts_anew ? "B" : output->label)
            : carried_over(rebuild, starts_anew ? nullptr : output, output_shape, "B");
    for (const NamedResource& resource : rebuild.settings.resources)
        built[resource.name] = for_resource(rebuild, resource.name);

    for (std::size_t pass = 0; const Plan& plan : rebuild.plans.passes) {
        const Signature* const signature = rebuild.signatures[pass++];
        for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
            const Binding& binding = plan.bindings[i];
            if (is_parameter_key(binding.texture))
                built[binding.texture] =
                    for_parameter(rebuild, plan, *signature, signature->parameters[i], binding);
        }
    }
    if (!rebuild.settings.reference.empty() &&
        !rebuild.settings.missing_files.contains(rebuild.settings.reference)) {
        // A file does not say whether its bytes are normalized, so it follows the output in that.
        built[reference_key] =
            from_file(rebuild, reference_key, rebuild.settings.reference, [&](const Format& own) {
                // Grey is compared with red, green and blue.
                const Format& format =
                    own.channels() == 1 && result.format->channels() == 4
                        ? format_with(own.layout.numeric, 4, own.layout.channel_bytes)
                        : own;
                return format.storage_type() == result.format->storage_type() &&
                               format.is_float() == result.format->is_float()
                           ? result.format
                           : &format;
            });
    }
    if (const HeldTexture* held = earlier(rebuild, cpu_result_key);
        held != nullptr && held->shape() == result) {
        built[cpu_result_key] = carried_over(rebuild, held, result, {});
    }
    return built;
}

}  // namespace texscope
