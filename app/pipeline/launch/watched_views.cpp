#include "pipeline/launch/watched_views.h"

#include <fmt/format.h>

#include "core/limits.h"
#include "pipeline/plan/plan_setup.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

/// Whether the calls that name `handles` could be given this parameter. A name that is no
/// parameter's, as in a helper function, could be any.
bool could_be_given(const Parameter& parameter, const std::set<std::string>& handles,
                    const Signature& signature) {
    return std::any_of(handles.begin(), handles.end(), [&](const std::string& handle) {
        const auto is_named = [&](const Parameter& other) { return other.name == handle; };
        return is_named(parameter) ||
               std::none_of(signature.parameters.begin(), signature.parameters.end(), is_named);
    });
}

}  // namespace

std::vector<WatchedView> watched_views(const Setup& setup, const Plan& plan,
                                       const Signature& signature, const HeldTextures& textures) {
    const Launch& launch = setup.launches[0];
    const bool has_room = launch.references.size() <= limits::bound_textures;
    std::vector<WatchedView> watched;
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        if (parameter.kind != Kind::texture && parameter.kind != Kind::surface) continue;
        const Resource& object = setup.resources[reference_of(launch, parameter)->resource];
        const Resource& array = setup.storage_of(object);
        const bool is_surface = object.kind == ResourceKind::surface;
        const auto is_on_array = [&](const WatchedView& other) { return other.key == array.name; };
        auto entry = std::find_if(watched.begin(), watched.end(), [&](const WatchedView& other) {
            const bool is_free = (is_surface ? other.surfaces : other.textures).empty();
            return is_on_array(other) &&
                   (is_free || (!has_room && (is_surface || other.sampler == object.view.sampler)));
        });
        if (entry == watched.end()) {
            WatchedView added{array.name, textures.at(array.name).shape(), object.view.sampler};
            added.view =
                static_cast<int>(std::count_if(watched.begin(), watched.end(), is_on_array));
            added.first_entry =
                std::find_if(watched.begin(), watched.end(), is_on_array) - watched.begin();
            entry = watched.insert(watched.end(), std::move(added));
        }
        (is_surface ? entry->surfaces : entry->textures).push_back(&parameter);
        entry->may_be_read = entry->may_be_read || !is_surface ||
                             could_be_given(parameter, signature.usage.read_handles, signature);
        if (!is_surface) entry->sampler = object.view.sampler;
        if (!is_surface) entry->has_own_sampler = plan.bindings[i].has_own_sampler;

        WatchedView& first = watched[entry->first_entry];
        const Role role = plan.bindings[i].role;
        const bool is_result = is_surface && ((role == Role::output && plan.reads != plan.writes) ||
                                              role == Role::scratch);
        first.is_result = first.is_result || is_result;

        first.may_be_written =
            first.may_be_written || is_result || role == Role::inout ||
            (is_surface && role == Role::output) ||
            (is_surface && could_be_given(parameter, signature.usage.written_handles, signature));
    }
    if (watched.size() > limits::bound_textures) {
        throw UsageError(fmt::format("the kernel is bound to {} textures, and the limit is {}",
                                     watched.size(), limits::bound_textures));
    }
    return watched;
}

}  // namespace texscope
