// What holds a list of passes and its resources together.
#include <fmt/format.h>

#include "compile/builtins.h"
#include "core/image/patterns.h"
#include "pipeline/plan/roles.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

std::string Pass::title() const {
    if (!name.empty()) return name;
    return kernel.entry.empty() ? std::filesystem::path(kernel.source).stem().string()
                                : kernel.entry;
}

bool Settings::has_pass_list() const {
    const Pass& first = passes[0];
    return passes.size() > 1 || !first.enabled || first.repeat > 1 || !first.swap.empty() ||
           first.reads != input_key || first.writes != output_key;
}

std::size_t Settings::last_pass() const {
    for (std::size_t index = passes.size(); !stops_after_selected && index-- > 0;) {
        if (passes[index].enabled) return index;
    }
    return selected_pass;
}

std::vector<std::string> Settings::texture_names() const {
    std::vector<std::string> names{input_key, output_key};
    for (const NamedResource& resource : resources) names.push_back(resource.name);
    return names;
}

void require_free_name(const Settings& settings, const std::string& name) {
    // A binding can also be a role, a test pattern or a path.
    if (name.empty() || name.find_first_of("./@,=#") != std::string::npos ||
        name != printable(name) || name != trim(name))
        throw UsageError(
            fmt::format("'{}' cannot name a resource; use letters, digits, - and _", name));
    if (std::ranges::count(Names<Role>::names, lower_case(name)) > 0 || find_pattern(name) ||
        name == reference_key || name == cpu_result_key)
        throw UsageError(fmt::format(
            "'{}' cannot name a resource, as it already means something in a binding", name));
    if (std::ranges::count(settings.resources, name, &NamedResource::name) > 0)
        throw UsageError(fmt::format("there are two resources named '{}'", name));
}

void require_known_textures(const Settings& settings) {
    const std::vector<std::string> known = settings.texture_names();
    for (const Pass& pass : settings.passes) {
        std::vector<std::string> named = pass.swap;
        named.insert(named.end(), {pass.reads, pass.writes});
        for (const std::string& name : named) {
            if (std::ranges::count(known, name) == 0)
                throw UsageError(
                    fmt::format("the pass {} names the texture '{}', and there are only {}",
                                pass.title(), name, fmt::join(known, ", ")));
        }
    }
}

void rename_resource(Settings& settings, const std::string& from, const std::string& to) {
    if (from == to) return;
    if (!to.empty()) require_free_name(settings, to);
    std::ranges::find(settings.resources, from, &NamedResource::name)->name = to;
    std::erase_if(settings.resources,
                  [](const NamedResource& resource) { return resource.name.empty(); });
    for (Pass& pass : settings.passes) {
        if (pass.reads == from) pass.reads = to.empty() ? input_key : to;
        if (pass.writes == from) pass.writes = to.empty() ? output_key : to;
        std::ranges::replace(pass.swap, from, to);
        if (std::ranges::count(pass.swap, "") > 0) pass.swap.clear();
        for (auto& entry : pass.bindings) entry.second = entry.second == from ? to : entry.second;
        std::erase_if(pass.bindings, [](const auto& entry) { return entry.second.empty(); });
    }
}

void share_edits(Settings& settings) {
    const Pass& edited = settings.pass();
    for (Pass& pass : settings.passes) {
        if (&pass == &edited || pass.kernel.source != edited.kernel.source) continue;
        pass.kernel.edited_text = edited.kernel.edited_text;
        pass.kernel.edited_header = edited.kernel.edited_header;
        pass.edited_from = edited.edited_from;
    }
}

}  // namespace texscope
