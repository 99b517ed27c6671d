#include "pipeline/plan/plan_setup.h"

#include <fmt/format.h>

#include <utility>

#include "check/setup_rules.h"

namespace texscope {
namespace {

Sampler sampler_of(const Settings& settings, const Pass& pass, const Plan& plan,
                   const Signature& signature, const Parameter& parameter, const std::string& key,
                   const Shape& shape) {
    if (const auto own = pass.own_samplers.find(parameter.name); own != pass.own_samplers.end())
        return sampler_on(shape,
                          sampler_from(own->second, *shape.format,
                                       type_for(signature.usage.fetch_types, parameter.name)));
    if (key == plan.reads || (key == plan.writes && plan.can_swap())) return plan.sampler;
    return sampler_on(shape, sampler_for(*shape.format, settings.sampler.fields, signature.usage,
                                         parameter.name));
}

}  // namespace

Setup make_setup(const Settings& settings, const Pass& pass, const Signature& signature,
                 const HeldTextures& textures, Plan& plan) {
    Setup setup{{}, {signature.entry}, {{0, plan.launch}}};
    Launch& launch = setup.launches[0];
    for (const StorageSlot& slot : signature.slots)
        launch.arguments.emplace_back(slot.initial.begin(), slot.initial.end());
    std::map<std::string, ResourceIndex> arrays;
    for (const auto& [key, held] : textures)
        arrays[key] = setup.add(array_resource(key, held.shape()));

    bool input_is_fetched = false;
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        const Binding& binding = plan.bindings[i];
        if (binding.role != Role::table && binding.texture.empty()) continue;
        Reference& reference = launch.references.emplace_back(
            Reference{static_cast<u32>(parameter.slot), static_cast<u32>(parameter.offset)});
        if (binding.role == Role::table) {
            Resource table{ResourceKind::memory, "@" + parameter.name};
            table.memory = {binding.numbers.size() * parameter.element->channel_bytes, 0, 0,
                            parameter.element};
            reference.resource = setup.add(std::move(table));
            continue;
        }
        reference.resource = arrays.at(binding.texture);
        if (parameter.kind == Parameter::Kind::pointer) continue;
        const bool is_texture = parameter.kind == Parameter::Kind::texture;
        const Shape& shape = textures.at(binding.texture).shape();
        Resource object = view_resource(
            is_texture ? ResourceKind::texture : ResourceKind::surface, parameter.name, shape,
            sampler_of(settings, pass, plan, signature, parameter, binding.texture, shape));
        object.view.target = reference.resource;
        // plan_sampler has already checked the shared sampler.
        plan.bindings[i].has_own_sampler = is_texture && pass.own_samplers.contains(parameter.name);
        if (is_texture && binding.texture == plan.reads && !std::exchange(input_is_fetched, true) &&
            binding.has_own_sampler)
            plan.own_input_sampler = object.view.sampler;
        if (binding.has_own_sampler) {
            for (Finding& finding : check_texture(object, &setup.resources[reference.resource])) {
                finding.where = parameter.where;
                finding.message =
                    fmt::format("the sampler of {}: {}", parameter.name, finding.message);
                finding.fix = SettingFix{"Share one sampler", R"({"samplers": null})"};
                plan.findings.push_back(std::move(finding));
            }
        }
        reference.resource = setup.add(std::move(object));
    }
    return setup;
}

const Reference* reference_of(const Launch& launch, const Parameter& parameter) {
    const auto found = std::find_if(
        launch.references.begin(), launch.references.end(), [&](const Reference& reference) {
            return reference.argument == parameter.slot && reference.at == parameter.offset;
        });
    return found != launch.references.end() ? &*found : nullptr;
}

}  // namespace texscope
