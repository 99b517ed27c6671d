#include <cmath>

#include "check/hits/evidence.h"
#include "core/json.h"
#include "core/sampler/sampler_rules.h"

namespace texscope {
namespace {

int axes_of(const Evidence& e) { return coordinates_of(e.subject.geometry); }

std::string coordinates_text(const Evidence& e) {
    std::vector<std::string> at;
    for (int axis = 0; axis < axes_of(e); ++axis) {
        // The shortest digits that name a large float end in zeros that it does not have.
        const float value = e.real(axis);
        at.push_back(std::abs(value) > 1e7F && std::abs(value) < 1e15F
                         ? fmt::format("{:.0f}", value)
                         : fmt::format("{}", value));
    }
    return fmt::format("({})", fmt::join(at, ", "));
}

Finding with_sampler_fix(const Evidence& e, Finding finding, SettingFix fix) {
    if (e.subject.has_shared_sampler) finding.fix = std::move(fix);
    return finding;
}

Finding fetch_type_mismatch(const Evidence& e, TexelLayout used) {
    const Format& format = *e.subject.format;
    const ReadMode mode = e.subject.sampler.read_mode;
    TexelLayout right = fetch_type_of(format.layout, mode);
    if (e.site.kind == AccessKind::gather) right.channels = 4;
    const std::string call =
        e.site.is_type_exact
            ? fmt::format("{}<{}> fetches", e.site.function, type_name(used))
            : fmt::format("{} fetches {}", e.site.function,
                          used.numeric == Numeric::floating ? "floats" : "integers");
    Finding finding(
        Rule::fetch_type_mismatch,
        fmt::format("{} from {} read as {}, which gives {}", call, format.name,
                    mode == ReadMode::element ? "elements" : "normalized floats", type_name(right)),
        fmt::format("write {}<{}>", e.site.function, type_name(right)));
    if ((used.numeric == Numeric::floating) != (right.numeric == Numeric::floating)) {
        finding.message += right.numeric == Numeric::floating
                               ? ": the bits of a float are taken for an integer"
                               : ": the bits of an integer are taken for a float";
        const ReadMode other = mode == ReadMode::element ? ReadMode::normalized : ReadMode::element;
        if (!why_refused(format, ReadMode::normalized).empty()) return finding;
        finding.hint += fmt::format(", or use the read mode '{}'", name_of(other));
        if (e.subject.format_setting != "format") return finding;
        return with_sampler_fix(e, finding,
                                {fmt::format("Read as {}", name_of(other)),
                                 dump_json({{"read_mode", name_of(other)}})});
    }
    const bool holds_all =
        used.numeric == right.numeric
            ? used.channel_bytes >= right.channel_bytes
            : used.numeric == Numeric::sint && used.channel_bytes > right.channel_bytes;
    const bool hopes_for_packed =
        used.channels < right.channels && used.channel_bytes > right.channel_bytes;
    if (used.channels > right.channels) {
        finding.message += ": the missing channels are 0, alpha too";
    } else if (holds_all && !hopes_for_packed) {
        finding.message += ": the channels that it takes are right";
        return as_note(finding);
    } else {
        finding.message += hopes_for_packed ? ": channels are not packed into one word"
                                            : ": values are cut short or change sign";
    }
    return finding;
}

Finding fetch_dimension(const Evidence& e) {
    constexpr const char* functions[] = {"",
                                         "tex1D",
                                         "tex2D",
                                         "tex3D",
                                         "tex1DLayered",
                                         "tex2DLayered",
                                         "texCubemap",
                                         "texCubemapLayered",
                                         "tex1Dfetch"};
    return {Rule::fetch_type_mismatch,
            fmt::format("{} fetches from {}, which gives undefined values", e.site.function,
                        e.shape_text()),
            fmt::format("use {}, or take the texels through a pointer",
                        functions[static_cast<int>(e.subject.geometry)])};
}

std::optional<Finding> missing_half_texel(const Evidence& e) {
    const Extent size = e.subject.size;
    std::vector<char> missed;
    u32 axes = 0;
    for (int axis = 0; const u64 side : {size.width, size.height, size.depth}) {
        if (axis < axes_of(e) && side > 1) axes |= 1U << axis;
        ++axis;
    }
    const bool is_all = (axes & e.hit.seen) == 0;
    const u32 on_corners = axes & ~e.hit.seen & (is_all ? axes : e.site.whole_axes);
    if (on_corners == 0) return std::nullopt;
    for (int axis = 0; axis < 3; ++axis) {
        if ((on_corners >> axis & 1) != 0) missed.push_back("xyz"[axis]);
    }
    constexpr const char* counts[] = {"two", "four", "eight"};
    const std::string start =
        fmt::format("every linear fetch of this line lands {}, as at {}",
                    is_all ? "on a texel corner"
                           : fmt::format("between two texels in {}", fmt::join(missed, " and ")),
                    coordinates_text(e));
    // Halving a picture fetches at odd coordinates only. A grid may be far larger than its result.
    u64 fetches = e.launch.shape.grid.volume() * e.launch.shape.block.volume();
    if (e.real(0) > 0 && e.hit.count < hits::count_limit)
        fetches = std::min<u64>(fetches, e.hit.count / e.launch.launches);
    const bool is_downsample = e.launch.output
                                   ? static_cast<u64>(e.launch.output->width) < size.width ||
                                         static_cast<u64>(e.launch.output->height) < size.height
                                   : (e.hit.seen / hits::seen_even_corner & on_corners) == 0 ||
                                         3 * fetches < size.texels();
    if (is_downsample) {
        return as_note(
            {Rule::fetch_missing_half_texel,
             fmt::format("{}, and averages {} texels", start, counts[missed.size() - 1]),
             "in a downsample that is usually meant; a single texel's centre is at x + 0.5f"});
    }
    std::vector<std::string> centres;
    for (const char axis : missed) centres.push_back(fmt::format("{} + 0.5f", axis));
    constexpr const char* sides[] = {"width", "height", "depth"};
    return Finding(
        Rule::fetch_missing_half_texel,
        fmt::format("{}, so it averages {} texels and shifts the picture by half of one", start,
                    counts[missed.size() - 1]),
        e.subject.sampler.normalized
            ? fmt::format("a texel's centre is at ({}) / {}", centres[0], sides[missed[0] - 'x'])
            : fmt::format(
                  "a texel's centre is at {}{}", fmt::join(centres, ", "),
                  is_all ? ""
                         : "; if the average is meant, as on a staggered grid, --allow this rule"));
}

std::optional<Finding> texels_for_unit(const Evidence& e) {
    const Sampler& sampler = e.subject.sampler;
    // Tiling and perspective reach far too, but only on a small texture or with few of their
    // fetches.
    const bool repeats = sampler.address_x == Address::wrap || sampler.address_x == Address::mirror;
    u64 threads = e.launch.shape.grid.volume() * e.launch.shape.block.volume();
    if (e.launch.output) threads = std::min<u64>(threads, e.launch.output->area());
    const bool could_be_tiling = repeats && (e.hit.seen & hits::seen_off_half_grid) != 0 &&
                                 std::min(e.subject.size.width, e.subject.size.height) < 32;
    if (could_be_tiling || e.hit.count * 5 < threads * e.launch.launches) return std::nullopt;
    return with_sampler_fix(
        e,
        {Rule::fetch_coordinate_scale,
         fmt::format("{} got {}, which looks like texels, but the sampler has normalized "
                     "coordinates, where 0 to 1 spans the texture",
                     e.site.function, coordinates_text(e)),
         "divide by the size, as in (x + 0.5f) / width, or, without mipmaps, turn "
         "normalizedCoords off"},
        {"Use texel coordinates", R"({"normalized": false})"});
}

std::optional<Finding> unit_for_texels(const Evidence& e) {
    if ((e.hit.seen & hits::seen_beyond_unit) != 0 ||
        (e.hit.seen & hits::seen_off_half_grid) == 0 ||
        std::max(e.subject.size.width, e.subject.size.height) < 8 || e.hit.count < 8)
        return std::nullopt;
    return with_sampler_fix(
        e,
        {Rule::fetch_coordinate_scale,
         fmt::format("this line's coordinates stay near 0 to 1, as at {}, but the sampler counts "
                     "texels, so it sees only a corner of the {} texture",
                     coordinates_text(e), to_string(e.subject.size)),
         "turn normalizedCoords on, or multiply by the size"},
        {"Normalize coordinates", R"({"normalized": true})"});
}

Finding invalid_coordinate(const Evidence& e) {
    const std::string start = fmt::format("{} got {}", e.site.function, coordinates_text(e));
    if (!std::isfinite(e.real(0)) || !std::isfinite(e.real(1)) || !std::isfinite(e.real(2))) {
        return {
            Rule::fetch_coordinate_invalid, start + ", and so fetches from an edge of the texture",
            "look for a division by zero in the coordinate, or for NaN in what it is made from"};
    }
    return {
        Rule::fetch_coordinate_invalid,
        start + ", which is billions of texels away: a negative number that wrapped as unsigned",
        "threadIdx and blockIdx are unsigned; keep the position in an int before subtracting from "
        "it"};
}

Finding out_of_range(const Evidence& e) {
    if (e.subject.geometry == Geometry::linear_memory) {
        return {Rule::fetch_out_of_range,
                fmt::format("{} got index {}, outside the {} of its texture, and returns 0",
                            e.site.function, e.whole(3), count_of(e.subject.size.width, "element")),
                "check the index, and that sizeInBytes counts bytes; linear memory has no address "
                "mode"};
    }
    return {Rule::fetch_out_of_range,
            fmt::format(
                "{} got layer {}, but {} has {}", e.site.function, e.whole(3), e.subject.name,
                count_of(e.subject.size.depth / (is_cube(e.subject.geometry) ? 6 : 1), "layer")),
            "layers count from 0, and the address mode does not apply to them"};
}

Finding unreached_level(const Evidence& e) {
    const float limit = e.subject.sampler.most_level;
    const Finding finding(
        Rule::mip_level_unreachable,
        fmt::format(
            "{} asks for level {:.3g}, but maxMipmapLevelClamp is {}, so it reads level {} of {}",
            e.site.function, e.real(3), limit, limit, e.subject.name),
        fmt::format("set maxMipmapLevelClamp to {}, the last level; a zeroed descriptor has 0",
                    e.subject.levels - 1));
    return limit == 0 ? finding : as_note(finding);
}

}  // namespace

std::optional<Finding> explain_fetch_hit(const Evidence& e) {
    if (e.subject.format == nullptr) return std::nullopt;
    switch (e.hit.check) {
        case hits::Check::fetch_type:
            return e.site.type ? std::optional(fetch_type_mismatch(e, *e.site.type)) : std::nullopt;
        case hits::Check::fetch_dimension: return fetch_dimension(e);
        case hits::Check::corner: return missing_half_texel(e);
        case hits::Check::far_coordinate: return texels_for_unit(e);
        case hits::Check::unit_coordinate: return unit_for_texels(e);
        case hits::Check::bad_coordinate: return invalid_coordinate(e);
        case hits::Check::fetch_outside: return out_of_range(e);
        case hits::Check::level_unreached: return unreached_level(e);
        default: return std::nullopt;
    }
}

}  // namespace texscope
