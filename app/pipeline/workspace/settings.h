// Everything that the user chooses, as one plain value. What is unset is worked out in the Plan.
#pragma once

#include <map>
#include <set>

#include "compile/request.h"
#include "core/sampler/sampler_rules.h"
#include "device/device.h"
#include "io/raw.h"

namespace texscope {

/// The sampler that textures share, and who decided its fields.
struct SamplerChoice {
    enum Field : u8 { filter = 1, address = 2, normalized = 4, read_mode = 8, border = 16 };

    static constexpr u8 all_fields = 31;

    /// Its read mode counts only if that is chosen; otherwise it follows the kernel and the format.
    Sampler fields;
    /// A linear filter gives way to a point filter for a format that cannot have one.
    bool filter_is_auto = false;
    /// The Fields that the user has set, as opposed to a default or a built-in's preset.
    u8 chosen = 0;
    bool operator==(const SamplerChoice&) const = default;

    bool has_chosen(Field field) const { return (chosen & field) != 0; }
};

struct InputSource {
    std::string name = "uv-grid";  // a pattern or a path
    std::optional<RawLayout> raw;
    bool operator==(const InputSource&) const = default;
};

struct Settings {
    std::string device = "auto";
    Transport transport = Transport::automatic;

    InputSource input;
    std::optional<Size> size;
    const Format* format = nullptr;
    /// A built-in's preset for test patterns. `size`, `format` and a file's own shape override it.
    Size pattern_size{512, 512};
    const Format* pattern_format = nullptr;
    std::optional<Size> output_size;
    const Format* output_format = nullptr;
    std::string reference;  // a file to compare the output with

    /// Files that a workspace names and that are gone. Zeros stand in for them, so that it opens.
    std::set<std::string> missing_files;

    SamplerChoice sampler;
    /// By parameter name: the samplers of textures that do not use `sampler`.
    std::map<std::string, Sampler> own_samplers;

    KernelChoice kernel;
    /// With unsaved edits: the SHA-256 of the text that they started from, to notice others'
    /// changes.
    std::string edited_from;
    std::optional<Size> block;
    std::optional<Size> grid;
    int shared_bytes = 0;
    /// How much of a row each thread covers, for the default grid; 0 is one texel.
    int thread_bytes = 0;
    /// By parameter name: numbers separated by commas, or @FILE.
    std::map<std::string, std::string> values;
    /// By parameter name: the name of a Role, or a path.
    std::map<std::string, std::string> bindings;

    bool swap_each_step = false;
    int steps_per_frame = 1;
    bool checks = true;
    bool pause_on_error = false;
    std::set<Rule> allowed;
    double timeout_seconds = 5;

    bool operator==(const Settings&) const = default;
};

/// Changes the settings that a JSON object names, and returns the keys that are not settings.
/// Null unsets one. Throws UsageError naming the key, and then leaves `settings` as they were.
std::vector<std::string> apply_settings_json(Settings& settings, std::string_view json);
/// The settings that differ from the defaults.
std::string settings_json(const Settings& settings);

/// A workspace does not say which of a sampler's fields were a built-in's presets: those that equal
/// them are taken to be.
void unchoose_presets(Settings& settings);

/// Whether the unsaved edits started from this text.
bool edits_start_from(const Settings& settings, std::string_view text);

/// `current` with another kernel and, for a built-in, its presets. What concerns the machine stays,
/// as does what the user chose of the sampler, and their input unless the built-in needs its own.
Settings with_kernel(const Settings& current, const std::string& source);

}  // namespace texscope
