#include "pipeline/workspace/settings.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "core/digest.h"

namespace texscope {
namespace {

/// Empty for a file.
SamplerChoice preset_sampler(const std::string& source) {
    Settings preset;
    if (const Builtin* builtin = find_builtin(source))
        apply_settings_json(preset, builtin->preset_json);
    return preset.sampler;
}

/// `base` with the fields that are among `fields` taken from `other`.
SamplerChoice with_fields_of(SamplerChoice base, const SamplerChoice& other, u16 fields) {
    Sampler& to = base.fields;
    const Sampler& from = other.fields;
    if ((fields & SamplerChoice::filter) != 0)
        to.filter = from.filter, base.filter_is_auto = other.filter_is_auto;
    if ((fields & SamplerChoice::address) != 0)
        to.address_x = from.address_x, to.address_y = from.address_y, to.address_z = from.address_z;
    if ((fields & SamplerChoice::normalized) != 0) to.normalized = from.normalized;
    if ((fields & SamplerChoice::read_mode) != 0) to.read_mode = from.read_mode;
    if ((fields & SamplerChoice::border) != 0) std::copy_n(from.border, 4, to.border);
    if ((fields & SamplerChoice::mipmap_filter) != 0) to.mipmap_filter = from.mipmap_filter;
    if ((fields & SamplerChoice::level_bias) != 0) to.level_bias = from.level_bias;
    if ((fields & SamplerChoice::seamless) != 0) to.seamless_cubemap = from.seamless_cubemap;
    if ((fields & SamplerChoice::anisotropy) != 0) to.anisotropy = from.anisotropy;
    if ((fields & SamplerChoice::exact_trilinear) != 0) to.exact_trilinear = from.exact_trilinear;
    if ((fields & SamplerChoice::level_range) != 0)
        to.least_level = from.least_level, to.most_level = from.most_level;
    return base;
}

}  // namespace

void unchoose_presets(Settings& settings) {
    if (settings.has_pass_list()) return;
    SamplerChoice& choice = settings.sampler;
    const SamplerChoice preset = preset_sampler(settings.pass().kernel.source);
    for (const u16 field :
         {SamplerChoice::filter, SamplerChoice::address, SamplerChoice::normalized}) {
        if ((preset.chosen & field) != 0 && with_fields_of(choice, preset, field) == choice)
            choice.chosen = static_cast<u16>(choice.chosen & ~field);
    }
}

bool edits_start_from(const Settings& settings, std::string_view text) {
    // Release 0.1 wrote 32 digits, of which the last 16 are the standard library's hash.
    if (settings.pass().edited_from.size() == 32)
        return settings.pass().edited_from.ends_with(
            fmt::format("{:016x}", std::hash<std::string_view>{}(text)));
    return settings.pass().edited_from == sha256(text);
}

Settings with_kernel(const Settings& current, const std::string& source) {
    Settings next;
    if (current.has_pass_list() || !current.resources.empty()) {
        next = current;
        Pass fresh = with_kernel({}, source).pass();
        fresh.reads = current.pass().reads;
        fresh.writes = current.pass().writes;
        fresh.swap = current.pass().swap;
        fresh.repeat = current.pass().repeat;
        // Unsaved edits belong to the file.
        const auto other = std::ranges::find(current.passes, fresh.kernel.source,
                                             [](const Pass& pass) { return pass.kernel.source; });
        if (other != current.passes.end())
            fresh.kernel = other->kernel, fresh.edited_from = other->edited_from;
        next.pass() = std::move(fresh);
        return next;
    }
    next.device = current.device;
    next.transport = current.transport;
    next.checks = current.checks;
    next.pause_on_error = current.pause_on_error;
    next.timeout_seconds = current.timeout_seconds;
    next.pass().kernel.source = source;
    if (const Builtin* builtin = find_builtin(source)) {
        next.pass().kernel.source = builtin->name;
        apply_settings_json(next, builtin->preset_json);
    } else if (find_builtin(current.pass().kernel.source) == nullptr) {
        next.size = current.size;
        next.format = current.format;
        next.kind = current.kind;
    }
    next.sampler = with_fields_of(next.sampler, current.sampler, current.sampler.chosen);
    next.sampler.chosen = current.sampler.chosen;
    Settings preset;
    if (const Builtin* builtin = find_builtin(current.pass().kernel.source))
        apply_settings_json(preset, builtin->preset_json);
    // A built-in that shows the default pattern is a filter, and works on any picture.
    if (current.input != preset.input && next.input == InputSource()) {
        next.input = current.input;
        if (current.missing_files.contains(next.input.name)) next.missing_files = {next.input.name};
    }
    return next;
}

}  // namespace texscope
