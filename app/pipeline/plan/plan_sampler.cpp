#include <fmt/format.h>

#include "check/setup_rules.h"
#include "core/json.h"
#include "pipeline/plan/plan.h"

namespace texscope {
namespace {

ReadMode read_mode_for(const Format& format, const std::optional<TexelLayout>& fetched) {
    if (!fetched || !why_refused(format, ReadMode::normalized).empty())
        return natural_read_mode(format);
    return fetched->numeric == Numeric::floating ? ReadMode::normalized : ReadMode::element;
}

}  // namespace

Sampler sampler_for(const Format& format, Sampler wanted, const Usage& usage,
                    const std::string& parameter) {
    wanted.read_mode = read_mode_for(format, type_for(usage.fetch_types, parameter));
    if (!why_refused(format, wanted.read_mode, wanted.filter).empty())
        wanted.filter = Filter::point;
    return wanted;
}

Sampler sampler_from(const SamplerChoice& choice, const Format& format,
                     const std::optional<TexelLayout>& fetched) {
    Sampler sampler = choice.fields;
    if (!choice.has_chosen(SamplerChoice::read_mode))
        sampler.read_mode = read_mode_for(format, fetched);
    if (choice.filter_is_auto && !why_refused(format, sampler.read_mode, sampler.filter).empty())
        sampler.filter = Filter::point;
    return sampler;
}

std::string_view why_always_normalized(const Shape& shape) {
    if (is_cube(shape.geometry)) return "a cubemap is read by direction";
    return shape.levels > 1 ? "a mipmapped texture always has normalized coordinates" : "";
}

Sampler sampler_on(const Shape& shape, Sampler wanted) {
    wanted.most_level = std::fmin(wanted.most_level, static_cast<float>(shape.levels - 1));
    wanted.least_level = std::fmin(wanted.least_level, wanted.most_level);
    wanted.normalized = wanted.normalized || !why_always_normalized(shape).empty();
    wanted.seamless_cubemap = wanted.seamless_cubemap && is_cube(shape.geometry);
    if (shape.levels == 1 || !fetches_floats(shape.format->layout, wanted.read_mode))
        wanted.mipmap_filter = Filter::point;
    if (shape.geometry == Geometry::linear_memory) wanted = {.read_mode = wanted.read_mode};
    return wanted;
}

void plan_sampler(const SamplerChoice& choice, const std::optional<TexelLayout>& fetched,
                  Plan& plan) {
    Sampler& sampler = plan.sampler = sampler_from(choice, *plan.input.format, fetched);
    if (!sampler.normalized && choice.has_chosen(SamplerChoice::normalized) &&
        plan.input.levels > 1 && !is_cube(plan.input.geometry))
        plan.findings.emplace_back(Rule::binding_guessed,
                                   fmt::format("the sampler does not count texels as asked: {}",
                                               why_always_normalized(plan.input)),
                                   "divide by the size, or use one level");
    sampler = sampler_on(plan.input, sampler);
    const Resource texture =
        view_resource(ResourceKind::texture, "the sampler", plan.input, sampler);
    const Resource input = array_resource(plan.reads, plan.input);
    for (Finding& finding : check_texture(texture, &input))
        plan.findings.push_back(std::move(finding));
}

void note_sampler_guess(const SamplerChoice& choice, const Signature& signature, Plan& plan) {
    const bool fetches = std::any_of(
        signature.parameters.begin(), signature.parameters.end(),
        [](const Parameter& parameter) { return parameter.kind == Parameter::Kind::texture; });
    if (!fetches || signature.usage.follows_format) return;
    const HostSampler& host = signature.usage.host_sampler;
    Json fix = Json::object();
    std::vector<std::string> settings;
    std::string options;
    const auto suggest = [&](const char* key, const Json& value, std::string words,
                             std::string_view option) {
        fix[key] = value;
        settings.push_back(std::move(words));
        options += option;
    };
    if (host.linear && !choice.has_chosen(SamplerChoice::filter))
        suggest("filter", "auto", "a linear filter", " --filter linear");
    if (host.normalized && !choice.has_chosen(SamplerChoice::normalized))
        suggest("normalized", true, "normalized coordinates", " --normalized");
    // Without normalized coordinates, wrap and mirror are the clamp that is the default.
    if (host.address && !choice.has_chosen(SamplerChoice::address) &&
        (host.normalized || host.address == Address::border)) {
        const std::string mode(name_of(*host.address));
        suggest("address", mode, "the address mode " + mode, " --address " + mode);
    }
    if (choice.chosen != 0 && settings.empty()) return;
    const Sampler& sampler = plan.sampler;
    Finding& note = plan.findings.emplace_back(
        Rule::binding_guessed,
        fmt::format("the sampler is {}a guess: {}, {}, {} coordinates",
                    choice.chosen != 0 ? "partly " : "", name_of(sampler.filter),
                    name_of(sampler.address_x), sampler.normalized ? "normalized" : "texel"),
        "choose your program's with --filter, --address and --normalized", signature.where);
    if (settings.empty()) return;
    note.message += fmt::format("; the file's host code sets {}", fmt::join(settings, " and "));
    note.hint = "if that is this kernel's sampler, use" + options;
    note.fix = SettingFix{"Use the file's", dump_json(fix)};
}

}  // namespace texscope
