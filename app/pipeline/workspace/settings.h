// Everything that the user chooses, as one plain value. What is unset is worked out in the Plan.
#pragma once

#include <map>
#include <set>

#include "compile/request.h"
#include "core/sampler/sampler_rules.h"
#include "device/device.h"
#include "io/raw.h"

namespace texscope {

/// `automatic` is linear where the format and read mode allow it.
enum class FilterChoice { point, linear, automatic };

template <>
struct Names<FilterChoice> {
    static constexpr std::string_view what = "filter";
    static constexpr std::array<std::string_view, 3> names{"point", "linear", "auto"};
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
    /// A built-in's wishes, which yield to the two above and to a file's own.
    Size pattern_size{512, 512};
    const Format* pattern_format = nullptr;
    std::optional<Size> output_size;
    const Format* output_format = nullptr;
    std::string reference;  // a file to compare the output with

    FilterChoice filter = FilterChoice::point;
    std::optional<ReadMode> read_mode;
    Address address_x = Address::clamp;
    Address address_y = Address::clamp;
    bool normalized = false;
    std::array<u32, 4> border_bits{};  // floats; as bits, so that a NaN equals itself

    KernelChoice kernel;
    /// With unsaved edits: a digest of the text that they started from, to notice others' changes.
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

/// `current` with another kernel and, for a built-in, its presets. What concerns the machine stays,
/// and so does a picture of the user's, unless the built-in needs an input of its own.
Settings with_kernel(const Settings& current, const std::string& source);

}  // namespace texscope
