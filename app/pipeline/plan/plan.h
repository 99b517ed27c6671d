// Settings, with every blank filled in from the input and the kernel's signature.
#pragma once

#include "pipeline/plan/roles.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

/// A parameter's own texture is "@" and its name; among several passes, "@2.name".
inline bool is_parameter_key(std::string_view key) { return key.starts_with('@'); }

/// A key as the user sees it.
inline std::string texture_name(const std::string& key) {
    return key.substr(is_parameter_key(key) ? 1 : 0);
}

struct Binding {
    Role role = Role::none;
    bool guessed = false;
    bool has_own_sampler = false;
    bool is_unset = false;        // a value that nobody gave
    std::string texture;          // the key, for a handle or pointer that is not a table
    std::string file;             // for Role::file
    std::vector<double> numbers;  // for a value or a table
};

/// By the texture's key.
using Shapes = std::map<std::string, Shape>;

/// Of one pass. Its input and its output are the textures that it reads and writes.
struct Plan {
    std::string reads = input_key;
    std::string writes = output_key;
    Shape input;
    Shape output;
    /// The common one.
    Sampler sampler;
    /// That of the first texture parameter on the input, if it has its own.
    std::optional<Sampler> own_input_sampler;
    std::vector<Binding> bindings;  // one for each of the signature's parameters
    LaunchShape launch;
    std::vector<Finding> findings;
    /// Values and bindings that are for no parameter of this kernel.
    std::vector<std::string> unused_names;
    /// Why a value or binding is not accepted; it is among the findings too.
    std::string usage_error;

    bool can_swap() const { return input == output; }
    bool works_in_place() const {
        return std::any_of(bindings.begin(), bindings.end(),
                           [](const Binding& binding) { return binding.role == Role::inout; });
    }
};

struct Plans {
    /// Of the input, the output and the resources.
    Shapes shapes;
    std::vector<Plan> passes;
    /// For each pass: the macros of texscope.cuh.
    std::vector<std::vector<std::string>> format_defines;
};

/// `files` has the own shape of each texture that starts from a file. A pass's signature is null
/// until its kernel has been compiled. Throws UsageError.
Plans make_plans(const Settings& settings, const Shapes& files,
                 std::span<const Signature* const> signatures);

/// As far as the settings and the files tell, before any guess from a kernel.
Shapes plan_shapes(const Settings& settings, const Shapes& files);
/// Adds the resources, which follow the input.
void add_resource_shapes(const Settings& settings, const Shapes& files, Shapes& shapes);

/// The macros of texscope.cuh for this plan.
std::vector<std::string> format_defines(const Plan& plan);

/// The format that plain memory of this element type most likely holds; null if there is none.
const Format* format_for_element(const std::optional<TexelLayout>& element);
/// Whether a pointer to `element` walks the texels of `format`, one or one channel at a time.
bool element_fits(const std::optional<TexelLayout>& element, const Format& format);
/// The type that is used with this parameter, or else with any handle.
std::optional<TexelLayout> type_for(const std::map<std::string, TexelLayout>& types,
                                    const std::string& parameter);
/// `wanted`, changed as far as CUDA needs for a further input of this format.
Sampler sampler_for(const Format& format, Sampler wanted, const Usage& usage,
                    const std::string& parameter);
/// With what the choice leaves open settled for this format and fetch type.
Sampler sampler_from(const SamplerChoice& choice, const Format& format,
                     const std::optional<TexelLayout>& fetched);
/// With what this kind of texture fixes: mipmaps and cubemaps are normalized, linear memory is not
/// filtered.
Sampler sampler_on(const Shape& shape, Sampler wanted);
/// Empty if a fetch from such a texture can count texels.
std::string_view why_always_normalized(const Shape& shape);

// The parts of make_plans.
void plan_sampler(const SamplerChoice& choice, const std::optional<TexelLayout>& fetched,
                  Plan& plan);
void note_sampler_guess(const SamplerChoice& choice, const Signature& signature, Plan& plan);
void plan_bindings(const Settings& settings, std::size_t index, const Signature& signature,
                   Plan& plan);
void plan_launch(const Pass& chosen, const Signature& signature, Plan& plan);
/// The first parameter of this kind that refers to the texture; null if there is none.
const Parameter* parameter_for(const Plan& plan, const Signature& signature,
                               const std::string& texture, Parameter::Kind kind);

}  // namespace texscope
