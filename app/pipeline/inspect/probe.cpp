#include "pipeline/inspect/probe.h"

#include <fmt/format.h>

#include <cmath>

#include "core/image/value_text.h"
#include "core/sampler/gradients/footprint.h"
#include "core/sampler/texture_explain.h"
#include "core/sampler/texture_sum.h"
#include "core/sampler/texture_unit.h"
#include "pipeline/inspect/probe_steps.h"

namespace texscope {
namespace {

std::vector<Tap> read_taps(TexelReader& texels, const Sampler& sampler, const FetchTaps& found) {
    std::vector<Tap> taps;
    for (const SliceTaps& slice : std::span(found.slices).first(found.count)) {
        for (int i = 0; i < found.taps_in_slice; ++i) {
            Tap& tap = taps.emplace_back();
            if (slice.place[i].x != border_tap) tap.texel = slice.place[i];
            tap.unwrapped = {slice.taps.x.unwrapped + (i & 1), slice.taps.y.unwrapped + (i >> 1)};
            tap.weight = std::ldexp(slice.taps.weight[i], -found.halvings);
            tap.has_depth = texels.shape().depth > 1;
            tap.stored = tap.texel ? texels.stored_at(*tap.texel)
                                   : border_texel(texels.shape().format->layout, sampler);
        }
    }
    return taps;
}

void sort_into_slices(const std::vector<Tap>& taps, int taps_in_slice, FetchBits& stored) {
    for (int i = 0; i < std::ssize(taps); ++i)
        stored[i / taps_in_slice][i % taps_in_slice] = taps[i].stored;
}

void model_footprints(TexelReader& texels, Probe& probe) {
    const TexelLayout layout = probe.shape.format->layout;
    const FetchTaps found = locate_fetch(texel_array(probe.shape), probe.sampler, probe.at);
    probe.taps = read_taps(texels, probe.sampler, found);
    FetchBits stored{};
    sort_into_slices(probe.taps, found.taps_in_slice, stored);
    probe.model = blend_fetch(layout, probe.sampler, found, stored);
    for (int c = 0; c < layout.channels; ++c)
        probe.channel_steps.push_back(
            found.count == 1
                ? explain_blend(layout, probe.sampler, found.slices[0].taps, stored[0], c)
                : explain_sum(probe, c));
}

void model_samples(TexelReader& texels, const GradientFootprint& area, Probe& probe) {
    const TexelLayout layout = probe.shape.format->layout;
    FootprintSum sum(layout, probe.sampler.read_mode);
    for (const FetchTaps& group :
         locate_samples(texel_array(probe.shape), probe.sampler, probe.at, area)) {
        const std::vector<Tap> taps = read_taps(texels, probe.sampler, group);
        FetchBits stored{};
        sort_into_slices(taps, group.taps_in_slice, stored);
        sum.add(std::span(group.slices, group.count), stored, group.halvings);
        for (const Tap& tap : taps) {
            const auto same = std::ranges::find(probe.taps, tap.texel, &Tap::texel);
            if (same != probe.taps.end()) {
                same->weight += tap.weight;
            } else if (tap.weight > 0) {
                probe.taps.push_back(tap);
            }
        }
    }
    probe.model = sum.result();
    for (int c = 0; c < layout.channels; ++c) probe.channel_steps.push_back(explain_sum(probe, c));
}

void model_gradients(TexelReader& texels, Probe& probe) {
    const TexelArray array = texel_array(probe.shape);
    const GradientFootprint area = footprint_of_gradients(
        array, effective_sampler(array, probe.sampler), probe.at, gradients_of(probe.form));
    probe.at.level = static_cast<float>(area.level) / 256;
    area.stretch == 0 ? model_footprints(texels, probe) : model_samples(texels, area, probe);
}

void model_gather(TexelReader& texels, Probe& probe) {
    const TexelLayout layout = probe.shape.format->layout;
    const int channel = probe.form.channel;
    const std::vector<Tap> taps = taps_of(texels, probe.sampler, probe.at, true);
    for (int i = 0; i < 4; ++i) {
        const Words& stored = probe.taps.emplace_back(taps[gather_order[i]]).stored;
        if (channel < layout.channels)
            probe.model.word[i] =
                gathered_channel(layout, probe.sampler.read_mode, stored.word[channel], channel);
        probe.channel_steps.push_back(explain_gathered(probe, i));
    }
}

}  // namespace

std::vector<Tap> taps_of(TexelReader& texels, const Sampler& sampler, Coordinates at,
                         bool gathers) {
    Sampler used = sampler;
    if (gathers) used.filter = Filter::linear, used.least_level = used.most_level = 0;
    std::vector<Tap> taps =
        read_taps(texels, sampler, locate_fetch(texel_array(texels.shape()), used, at));
    for (Tap& tap : taps) tap.weight = gathers ? 256 : tap.weight;
    return taps;
}

TexelLayout Probe::result_layout() const {
    TexelLayout layout = fetched_layout(shape.format->layout, sampler.read_mode);
    if (form.kind == FetchForm::Kind::gather) layout.channels = 4;
    return layout;
}

std::vector<Probe> probe_texture(Texture& texture, bool on_gpu, const Sampler& sampler,
                                 std::span<const Coordinates> at, const FetchForm& form) {
    const std::vector<Words> hardware =
        on_gpu && !at.empty() ? texture.sample(sampler, at, form) : std::vector<Words>();
    TexelReader texels(texture);
    std::vector<Probe> probes;
    for (const Coordinates& place : at) {
        Probe probe{place, texture.shape(), sampler, form};
        switch (form.kind) {
            case FetchForm::Kind::plain: model_footprints(texels, probe); break;
            case FetchForm::Kind::gradients: model_gradients(texels, probe); break;
            case FetchForm::Kind::gather: model_gather(texels, probe); break;
        }
        if (on_gpu) probe.hardware = hardware[probes.size()];
        explain_place(probe);
        probes.push_back(std::move(probe));
    }
    return probes;
}

std::vector<std::string> tap_weight_texts(std::span<const Tap> taps) {
    const bool are_whole = std::ranges::all_of(
        taps, [](const Tap& tap) { return tap.weight == std::floor(tap.weight); });
    std::vector<std::string> texts;
    for (const Tap& tap : taps)
        texts.push_back(
            fmt::format("{:>{}.{}f}/256", tap.weight, are_whole ? 3 : 6, are_whole ? 0 : 2));
    return texts;
}

std::string tap_place_text(const Tap& tap) {
    if (!tap.texel) return "border";
    const TexelPlace& place = *tap.texel;
    return fmt::format("({}, {}{}){}", place.x, place.y,
                       tap.has_depth ? fmt::format(", {}", place.z) : "",
                       place.level > 0 ? fmt::format(" of level {}", place.level) : "");
}

}  // namespace texscope
