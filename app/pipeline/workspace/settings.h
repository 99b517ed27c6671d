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
    enum Field : u16 {
        filter = 1,
        address = 2,
        normalized = 4,
        read_mode = 8,
        border = 16,
        mipmap_filter = 32,
        level_bias = 64,
        seamless = 128,
        level_range = 256,
        anisotropy = 512,
        exact_trilinear = 1024
    };

    static constexpr u16 all_fields = 2047;
    /// Unlike CUDA's, the default lets a fetch reach every level.
    static constexpr float beyond_all_levels = 32;

    /// Its read mode counts only if that is chosen; otherwise it follows the kernel and the format.
    Sampler fields{.most_level = beyond_all_levels};
    /// A linear filter gives way to a point filter for a format that cannot have one.
    bool filter_is_auto = false;
    /// The Fields that the user has set, as opposed to a default or a built-in's preset.
    u16 chosen = 0;
    bool operator==(const SamplerChoice&) const = default;

    bool has_chosen(Field field) const { return (chosen & field) != 0; }
};

// Textures are known by what they are for, or by a NamedResource's name.
inline const std::string input_key = "input";
inline const std::string output_key = "output";
inline const std::string reference_key = "reference";
inline const std::string cpu_result_key = "cpu";

struct InputSource {
    std::string name = "uv-grid";  // a pattern or a path
    std::optional<RawLayout> raw;
    std::string array;  // of an .npz file that has several
    /// Follows from the kind that was chosen, and is no setting of its own.
    bool prefers_slices = false;
    bool operator==(const InputSource&) const = default;
};

/// What makes a texture more than one picture.
struct KindChoice {
    std::optional<Geometry> geometry;
    std::optional<int> depth;
    std::optional<int> levels;  // 0 for all that its size allows
    bool operator==(const KindChoice&) const = default;
};

/// A texture beside the input and the output. What is unset is its file's, or else the input's.
struct NamedResource {
    std::string name;
    InputSource input{"zero"};
    std::optional<Size> size;
    /// Without a size: the input's is divided by this, and rounded up.
    int divisor = 1;
    const Format* format = nullptr;
    KindChoice kind;
    bool operator==(const NamedResource&) const = default;
};

/// One kernel, with all that it is given.
struct Pass {
    KernelChoice kernel;
    /// With unsaved edits: the SHA-256 of the text that they started from, to notice others'
    /// changes.
    std::string edited_from;
    std::optional<Dim3> block;
    std::optional<Dim3> grid;
    int shared_bytes = 0;
    /// How much of a row each thread covers, for the default grid; 0 is one texel.
    int thread_bytes = 0;
    /// By parameter name: numbers separated by commas, or @FILE.
    std::map<std::string, std::string> values;
    /// By parameter name: the name of a Role or of a texture, or a path.
    std::map<std::string, std::string> bindings;
    /// By parameter name: the samplers of textures that do not use Settings::sampler.
    std::map<std::string, SamplerChoice> own_samplers;

    std::string name;  // empty to go by the kernel's
    bool enabled = true;
    int repeat = 1;
    /// The textures that guessed bindings, sizes and the default grid refer to.
    std::string reads = input_key;
    std::string writes = output_key;
    /// Two textures that exchange their names after each launch, or none.
    std::vector<std::string> swap;
    bool operator==(const Pass&) const = default;

    std::string title() const;
};

struct Settings {
    std::string device = "auto";
    Transport transport = Transport::automatic;

    InputSource input;
    std::optional<Size> size;
    const Format* format = nullptr;
    KindChoice kind;
    /// A built-in's preset for test patterns. `size`, `format` and a file's own shape override it.
    Size pattern_size{512, 512};
    int pattern_depth = 1;
    const Format* pattern_format = nullptr;
    std::optional<Size> output_size;
    const Format* output_format = nullptr;
    KindChoice output_kind;
    /// What the output holds after a reset: a file or a pattern, or zeros if this is empty.
    std::string output_start;
    std::vector<NamedResource> resources;
    std::string reference;  // a file to compare the output with

    /// Files that a workspace names and that are gone. Zeros stand in for them, so that it opens.
    std::set<std::string> missing_files;

    SamplerChoice sampler;

    /// A step runs these in order. There is at least one.
    std::vector<Pass> passes{1};
    /// The one that is edited: the keys of a pass apply to it when they stand among the settings.
    std::size_t selected_pass = 0;
    /// Each step pauses after the selected pass. Those after it run when the next step begins.
    bool stops_after_selected = false;

    bool swap_each_step = false;
    int steps_per_frame = 1;
    bool checks = true;
    bool pause_on_error = false;
    std::set<Rule> allowed;
    double timeout_seconds = 5;

    bool operator==(const Settings&) const = default;

    Pass& pass() { return passes[selected_pass]; }
    const Pass& pass() const { return passes[selected_pass]; }
    /// Whether it is more than one launch from the input to the output.
    bool has_pass_list() const;
    /// The last pass that a step runs before it pauses; the selected one if all are disabled.
    std::size_t last_pass() const;
    /// The input, the output and the resources.
    std::vector<std::string> texture_names() const;
};

/// Changes the settings that a JSON object names, and returns the keys that are not settings.
/// Null unsets one. Throws UsageError naming the key, and then leaves `settings` as they were.
std::vector<std::string> apply_settings_json(Settings& settings, std::string_view json);
/// The settings that differ from the defaults.
std::string settings_json(const Settings& settings);

/// Throws UsageError unless a new resource can have this name.
void require_free_name(const Settings& settings, const std::string& name);
/// Throws UsageError for a name of a texture that does not exist, or is there twice.
void require_known_textures(const Settings& settings);
/// Also where passes name it. With an empty `to` it is removed, and they get the input or the
/// output.
void rename_resource(Settings& settings, const std::string& from, const std::string& to);
/// Gives the selected pass's unsaved edits to the other passes of its file.
void share_edits(Settings& settings);

/// A workspace does not say which of a sampler's fields were a built-in's presets: those that equal
/// them are taken to be.
void unchoose_presets(Settings& settings);

/// Whether the unsaved edits started from this text.
bool edits_start_from(const Settings& settings, std::string_view text);

/// `current` with another kernel and, for a built-in, its presets. Of a list of passes, only the
/// selected one changes. Otherwise what concerns the machine stays, as does what the user chose of
/// the sampler, and their input unless the built-in needs its own.
Settings with_kernel(const Settings& current, const std::string& source);

}  // namespace texscope
