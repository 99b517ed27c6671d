#include <fmt/format.h>

#include "core/image/patterns.h"
#include "core/json.h"
#include "pipeline/plan/plan.h"
#include "pipeline/plan/values.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

/// The entry for a parameter; a struct's member also answers to its own name.
const std::string* entry_for(const std::map<std::string, std::string>& entries,
                             const Parameter& parameter, std::set<std::string>& used) {
    for (const std::string& name : {parameter.name, std::string(parameter.own_name())}) {
        if (const auto found = entries.find(name); found != entries.end()) {
            used.insert(name);
            return &found->second;
        }
    }
    return nullptr;
}

/// For a handle or a pointer that is bound to a texture by its name.
Role role_on(const std::string& texture, const Parameter& parameter, const Plan& plan) {
    const bool only_reads = parameter.kind == Kind::texture || parameter.is_const;
    if (texture == plan.writes && (texture != plan.reads || !only_reads)) return Role::output;
    return texture == plan.reads ? Role::input : Role::resource;
}

Role chosen_role(const Parameter& parameter, const std::string& text,
                 const std::vector<std::string>& textures, const Plan& plan, Binding& binding) {
    const std::string texture =
        is_one_of(lower_case(text), "input output") ? lower_case(text) : text;
    if (parameter.kind != Kind::value && parameter.kind != Kind::unsupported &&
        std::ranges::count(textures, texture) > 0) {
        binding.texture = texture;
        return role_on(texture, parameter, plan);
    }
    std::vector<std::string_view> names;
    for (const Role role : roles_for(parameter)) {
        if (name_of(role) == lower_case(text)) return role;
        names.push_back(name_of(role));
    }
    if (names.empty())
        throw UsageError(fmt::format("{} is {}, which texscope cannot bind", parameter.name,
                                     parameter.type_name));
    if (parameter.kind == Kind::value) {
        throw UsageError(fmt::format("{} cannot be bound to '{}'; choose from {}, or use --set",
                                     parameter.name, text, fmt::join(names, ", ")));
    }
    names.insert(names.end(), textures.begin() + 2, textures.end());
    std::error_code ignored;
    if (text.find_first_of("./") == std::string::npos && !find_pattern(text) &&
        !std::filesystem::exists(text, ignored))
        throw UsageError(fmt::format(
            "{} cannot be bound to '{}'; choose from {}, a file, or a test pattern: {}",
            parameter.name, text, fmt::join(names, ", "), fmt::join(Names<Pattern>::names, ", ")));
    binding.file = text;
    return Role::file;
}

std::optional<Role> explicit_role(const Settings& settings, const Pass& pass, const Plan& plan,
                                  const Parameter& parameter, Binding& binding,
                                  std::set<std::string>& used) {
    const std::string* value = entry_for(pass.values, parameter, used);
    const std::string* bound = entry_for(pass.bindings, parameter, used);
    if (value != nullptr) {
        binding.numbers = parse_values(parameter, *value);
        return parameter.kind == Kind::pointer ? Role::table : Role::value;
    }
    return bound != nullptr ? std::optional(chosen_role(parameter, *bound, settings.texture_names(),
                                                        plan, binding))
                            : std::nullopt;
}

/// Returns whether the source gives a default.
bool fill_default(const Signature& signature, const Parameter& parameter, Binding& binding) {
    const Annotation& annotation = parameter.annotation;
    binding.numbers = unpack_numbers(&signature.slots[parameter.slot].initial[parameter.offset],
                                     *parameter.element, parameter.numbers());
    if (parameter.has_initializer) return true;
    if (annotation.preset.empty() && annotation.range) {
        binding.numbers.assign(parameter.numbers(),
                               std::clamp(0.0, annotation.range->low, annotation.range->high));
    }
    if (annotation.preset.empty()) return false;
    if (annotation.preset.size() == 1 && parameter.count == 1)
        binding.numbers.assign(parameter.numbers(), annotation.preset[0]);
    std::copy_n(annotation.preset.begin(),
                std::min(annotation.preset.size(), binding.numbers.size()),
                binding.numbers.begin());
    return true;
}

/// Unsigned 64-bit words may be a deliberate way to move several texels at once.
bool is_picture_of_wide_numbers(const Parameter& parameter, const Binding& binding) {
    return !binding.texture.empty() && !is_parameter_key(binding.texture) &&
           parameter.kind == Kind::pointer && parameter.element &&
           parameter.element->channel_bytes == 8 && parameter.element->numeric == Numeric::floating;
}

void note_guesses(const Signature& signature, Plan& plan) {
    std::vector<std::string> guesses;
    const Parameter* lone_output = nullptr;
    bool has_input = false;
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Binding& binding = plan.bindings[i];
        has_input = has_input || binding.role == Role::input || binding.role == Role::inout ||
                    binding.role == Role::file || binding.role == Role::resource;
        if (!binding.guessed || binding.role == Role::value || binding.role == Role::none) continue;
        const Parameter& parameter = signature.parameters[i];
        const bool is_resource = !binding.texture.empty() && !is_parameter_key(binding.texture) &&
                                 binding.texture != name_of(binding.role) &&
                                 binding.role != Role::inout;
        guesses.push_back(fmt::format(
            "{} to {}{}", parameter.name,
            is_resource ? binding.texture : fmt::format("the {}", name_of(binding.role)),
            parameter.is_interleaved
                ? fmt::format(" ({} values a texel)", parameter.element->channels)
                : ""));
        if (binding.role == Role::output) lone_output = &signature.parameters[i];
    }
    if (guesses.empty() || signature.usage.follows_format) return;
    Finding& note = plan.findings.emplace_back(
        Rule::binding_guessed, fmt::format("bound {}", fmt::join(guesses, ", ")),
        "change one with --bind NAME=..., or give it a value with --set", signature.where);
    if (has_input || lone_output == nullptr) return;
    note.hint =
        fmt::format("nothing reads the input; if the kernel works in place, use --bind {}=inout",
                    lone_output->name);
    note.fix = SettingFix{"Work in place", dump_json({{"bind", {{lone_output->name, "inout"}}}})};
}

}  // namespace

void plan_bindings(const Settings& settings, std::size_t index, const Signature& signature,
                   Plan& plan) {
    const Pass& pass = settings.passes[index];
    const std::vector<Parameter>& parameters = signature.parameters;
    plan.bindings.resize(parameters.size());
    std::vector<std::optional<Role>> chosen(parameters.size());
    std::set<std::string> used;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        try {
            chosen[i] = explicit_role(settings, pass, plan, parameters[i], plan.bindings[i], used);
        } catch (const Error& error) {
            plan.usage_error = error.what();
            const Json unset{{parameters[i].name, nullptr}};
            plan.findings
                .emplace_back(Rule::launch_invalid, error.what(), "give it another value",
                              parameters[i].where)
                .fix = SettingFix{"Unset it", dump_json({{"set", unset}, {"bind", unset}})};
        }
    }
    for (const auto* entries : {&pass.values, &pass.bindings}) {
        for (const auto& entry : *entries) {
            if (!used.contains(entry.first)) plan.unused_names.push_back(entry.first);
        }
    }

    for (const auto& entry : pass.own_samplers) {
        if (std::ranges::count(parameters, entry.first, &Parameter::name) == 0)
            plan.findings.emplace_back(
                Rule::parameter_unset,
                fmt::format("there is a sampler for '{}', and {} has no parameter of that name",
                            entry.first, signature.entry),
                "correct the name under \"samplers\"", signature.where);
    }

    const std::vector<Role> roles =
        guess_roles(signature, chosen, plan.input.depth > 1 || plan.output.depth > 1);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const Parameter& parameter = parameters[i];
        Binding& binding = plan.bindings[i];
        binding.role = roles[i];
        binding.guessed = !chosen[i];
        if (binding.role == Role::input) binding.texture = plan.reads;
        if (binding.role == Role::output || binding.role == Role::inout)
            binding.texture = plan.writes;
        if (binding.role == Role::scratch || binding.role == Role::file)
            binding.texture = fmt::format(
                "@{}{}", settings.passes.size() > 1 ? fmt::format("{}.", index + 1) : "",
                parameter.name);
        if (binding.role == Role::none) {
            plan.findings.emplace_back(
                Rule::parameter_unset,
                fmt::format("{} is {}, which texscope cannot fill in; it is all zeros",
                            parameter.name, parameter.type_name),
                "use numbers, vectors, handles, pointers, or plain structs of those",
                parameter.where);
        } else if (binding.role == Role::table && binding.guessed) {
            binding.numbers = {0};
            plan.findings.emplace_back(
                Rule::parameter_unset,
                fmt::format("{} looks like a table, and is all zeros", parameter.name),
                fmt::format("use --set {0}=1,2,1 or --set {0}=@FILE; or --bind {0}=input",
                            parameter.name),
                parameter.where);
        } else if (binding.role == Role::value && !binding.numbers.empty() &&
                   binding.numbers.size() < parameter.numbers()) {
            plan.findings.emplace_back(
                Rule::parameter_unset,
                fmt::format("{} was given {} of its {} numbers; the rest are 0", parameter.name,
                            binding.numbers.size(), parameter.numbers()),
                "give them all if the kernel reads them all", parameter.where);
        } else if (is_picture_of_wide_numbers(parameter, binding)) {
            plan.findings.emplace_back(
                Rule::launch_invalid,
                fmt::format("{} is {}, and no texture format has 64-bit channels", parameter.name,
                            parameter.type_name),
                "use float for the picture, through a macro or a template argument if the file has "
                "one",
                parameter.where);
        } else if (binding.role == Role::value && binding.numbers.empty() &&
                   !parameter.has_initializer && !parameter.annotation.unclear_number.empty()) {
            fill_default(signature, parameter, binding);
            plan.findings.emplace_back(
                Rule::launch_invalid,
                fmt::format(
                    "the default of {} is '{}' in its comment, which is not one plain number",
                    parameter.name, parameter.annotation.unclear_number),
                fmt::format(
                    "write decimals with a point and thousands without a mark, or use --set {}=...",
                    parameter.name),
                parameter.where);
        } else if (binding.role == Role::value && binding.numbers.empty() &&
                   !fill_default(signature, parameter, binding)) {
            binding.is_unset = true;
            plan.findings
                .emplace_back(
                    Rule::parameter_unset,
                    fmt::format("{} has no value, and is {}", parameter.name, binding.numbers[0]),
                    fmt::format(
                        "use --set {}=..., or give a default in a comment on its line: // {}",
                        parameter.name,
                        parameter.element->numeric == Numeric::floating ? "0..1 = 0.5"
                                                                        : "0..10 = 3"),
                    parameter.where)
                .parameter = parameter.name;
        }
    }
    note_guesses(signature, plan);
}

}  // namespace texscope
