#include "pipeline/inspect/probe_steps.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "core/image/value_text.h"
#include "core/sampler/gradients/anisotropy.h"
#include "core/sampler/texture_explain.h"
#include "core/sampler/texture_level.h"

namespace texscope {
namespace {

std::string describe_row(std::span<const RowSample> row) {
    if (row.size() == 1) return fmt::format("one in level {}", row[0].level);
    std::vector<double> weights;
    for (const RowSample& sample : row)
        weights.push_back(std::ldexp(sample.weight, -sample.halvings));
    const auto step = [&](int axis) { return (row[1].offset[axis] - row[0].offset[axis]) / 128.0; };
    return fmt::format("{} in level {}, ({:.3g}, {:.3g}) texels apart, weighted {}", row.size(),
                       row[0].level, step(0), step(1), fmt::join(weights, ", "));
}

/// `chosen` is in 256ths.
std::string explain_level(const Sampler& sampler, float asked, int chosen) {
    std::string text = asked <= -128 ? "the finest" : fmt::to_string(asked);
    if (sampler.level_bias != 0) text += fmt::format(" with a bias of {}", sampler.level_bias);
    if (const float biased = asked + sampler.level_bias;
        biased < sampler.least_level || biased > sampler.most_level)
        text +=
            fmt::format(", clamped to between {} and {},", sampler.least_level, sampler.most_level);
    text += fmt::format(" becomes {}", chosen >> 8);
    if ((chosen & 255) != 0)
        text +=
            fmt::format(" + {}/256; the lines below are for level {}", chosen & 255, chosen >> 8);
    return text;
}

void explain_gradients(Probe& probe) {
    const TexelArray array = texel_array(probe.shape);
    const Sampler sampler = effective_sampler(array, probe.sampler);
    const GradientFootprint area =
        footprint_of_gradients(array, sampler, probe.at, gradients_of(probe.form));
    const auto say = [&](std::string line) {
        probe.axis_steps.emplace_back("gradients", std::move(line));
    };
    const double width = std::exp2(area.level / 256.0);
    if (width < 0x1p-100) return say("none, which asks for the finest level");
    if (area.direction == std::array{0, 0})
        return say(fmt::format("a pixel covers {:.4g} texels, and log2 of that is {}", width,
                               probe.at.level));
    say(fmt::format(
        "with anisotropy, a pixel is {:.4g} texels wide, and log2 of that is {}; {}", width,
        probe.at.level,
        area.stretch == 0
            ? "one sample covers its length"
            : fmt::format("its length is worth {:.4g} samples, which are taken in pairs",
                          std::exp2(area.stretch / 256.0))));
    if (area.stretch == 0) return;
    const std::vector<RowSample> samples = samples_along(area, sampler, array.levels);
    const auto coarser = std::ranges::find(samples, samples[0].level + 1, &RowSample::level);
    probe.axis_steps.emplace_back(
        "samples",
        fmt::format("{}{}; they lie around the place below",
                    describe_row({samples.begin(), coarser}),
                    coarser == samples.end() ? "" : "; " + describe_row({coarser, samples.end()})));
}

}  // namespace

void explain_place(Probe& probe) {
    const Shape& shape = probe.shape;
    Sampler sampler = probe.sampler;
    Coordinates at = probe.at;
    // A gather takes the texels of a linear fetch, whatever the filter.
    if (probe.form.kind == FetchForm::Kind::gather) sampler.filter = Filter::linear;
    if (probe.form.kind == FetchForm::Kind::gradients) explain_gradients(probe);
    const auto say = [&](std::string about, std::string line) {
        probe.axis_steps.emplace_back(std::move(about), std::move(line));
    };
    if (shape.geometry == Geometry::linear_memory)
        return say("index",
                   fmt::format("{} of {}{}", at.layer, count_of(shape.size.area(), "texel"),
                               probe.taps.empty() ? ": outside, which reads as 0" : ""));
    const int level = shape.levels > 1 ? level_in_256ths(sampler, shape.levels, at.level) : 0;
    if (shape.levels > 1 && most_samples(sampler) > 1 && !sampler.exact_trilinear &&
        sampler.mipmap_filter == Filter::linear)
        say("trilinear",
            "with anisotropy, levels blend only around the middle between them, unless "
            "disableTrilinearOptimization is set");
    if (shape.levels > 1) say("level", explain_level(sampler, at.level, level));
    if (const int layers = shape.depth / (is_cube(shape.geometry) ? 6 : 1);
        is_layered(shape.geometry))
        say("layer",
            fmt::format("{} of {}{}", at.layer, layers,
                        at.layer < 0 || at.layer >= layers ? ": outside, so the last" : ""));
    if (is_cube(shape.geometry)) {
        say("face",
            fmt::format("{}, along the direction's longest part", face_name(project_on_cube(at))));
        if (sampler.seamless_cubemap && sampler.filter == Filter::linear) {
            sampler.address_x = sampler.address_y = Address::clamp;
            const int face = probe.taps[0].texel->z;
            if (std::ranges::any_of(probe.taps,
                                    [&](const Tap& tap) { return tap.texel->z != face; }))
                say("seam",
                    "the footprint crosses an edge, so instead of the clamp below, the taps beyond "
                    "it "
                    "come from the next face");
        }
    }
    const Shape own = shape.level(level >> 8);
    const auto bits = [&](int axis) {
        return texel_array(shape).coordinate_bits_at(level >> 8, axis);
    };
    say("x", explain_axis(sampler, sampler.address_x, own.size.width, at.x, bits(0)));
    if (coordinates_of(shape.geometry) > 1)
        say("y", explain_axis(sampler, sampler.address_y, own.size.height, at.y, bits(1)));
    else if (sampler.address_y == Address::border && sampler.filter == Filter::linear)
        say("y", "a 1D fetch is made at y = 0, where the border on y takes half of the weight");
    if (shape.geometry == Geometry::volume)
        say("z", explain_axis(sampler, sampler.address_z, own.depth, at.z, bits(2)));
}

std::string explain_sum(const Probe& probe, int channel) {
    const TexelLayout layout = probe.shape.format->layout;
    std::vector<std::string> terms;
    for (const Tap& tap : probe.taps) {
        if (tap.weight > 0)
            terms.push_back(
                fmt::format("{}*{}", tap.weight, value_text(layout, tap.stored.word[channel], 6)));
    }
    return fmt::format("({}) / 256 becomes {} (0x{:08x})",
                       terms.empty() ? "0" : fmt::to_string(fmt::join(terms, " + ")),
                       value_text(probe.result_layout(), probe.model.word[channel], 9),
                       probe.model.word[channel]);
}

std::string explain_gathered(const Probe& probe, int component) {
    const TexelLayout layout = probe.shape.format->layout;
    if (probe.form.channel >= layout.channels)
        return "the format lacks this channel: it reads as 0";
    const Tap& tap = probe.taps[component];
    return fmt::format("{} of {} is {} (0x{:08x})", "RGBA"[probe.form.channel], tap_place_text(tap),
                       value_text(probe.result_layout(), probe.model.word[component], 9),
                       probe.model.word[component]);
}

}  // namespace texscope
