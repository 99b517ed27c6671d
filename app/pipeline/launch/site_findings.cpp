#include <fmt/format.h>

#include "check/finding_list.h"
#include "core/image/value_text.h"
#include "core/json.h"
#include "pipeline/launch/check_findings.h"

namespace texscope {
namespace {

std::string type_name(TexelLayout type) {
    return cuda_type_name(type.numeric, type.channels, type.channel_bytes);
}

/// The hits of one check at one site.
struct Evidence {
    const CheckContext& context;
    const CallSite& site;
    const Hits& hits;
    u32 seen;
    const WatchedView& texture;

    const Format& format() const { return *texture.shape.format; }
    Size size() const { return texture.shape.size; }
    TexelLayout type() const { return unpack_type(hits.first.detail[0]); }
    int x() const { return static_cast<int>(hits.first.detail[1]); }
    int y() const { return static_cast<int>(hits.first.detail[2]); }
    std::string coordinates() const {
        return fmt::format("({}, {})", bits_as<float>(hits.first.detail[1]),
                           bits_as<float>(hits.first.detail[2]));
    }
    std::string other_thread() const {
        return to_string(thread_place(hits.first.detail[0], context.plan.launch));
    }
    int other_line() const {
        return hits.first.detail[1] < context.program.sites.size()
                   ? context.program.sites[hits.first.detail[1]].where.line
                   : 0;
    }
};

Finding milder(Finding finding) {
    finding.severity = Severity::note;
    return finding;
}

Point own_texel(u32 thread, const LaunchShape& launch) {
    const ThreadPlace by = thread_place(thread, launch);
    return {static_cast<int>(by.block.x * launch.block.x + by.thread.x),
            static_cast<int>(by.block.y * launch.block.y + by.thread.y)};
}

/// Whether one setting, or one line elsewhere, brings it about on many lines. Other mistakes are
/// mended line by line.
bool has_shared_cause(const Finding& finding) {
    return finding.rule == Rule::fetch_coordinate_scale ||
           finding.rule == Rule::fetch_missing_half_texel ||
           finding.rule == Rule::fetch_type_mismatch ||
           finding.rule == Rule::surface_type_mismatch ||
           finding.rule == Rule::surface_out_of_bounds ||
           (finding.rule == Rule::non_finite_value && finding.severity == Severity::note);
}

/// Where x has the wrong factor, it is the thread's own texel that was meant.
Point meant_texel(Check check, const Hits& hits, const LaunchShape& launch) {
    const Point given{hits.first.x, hits.first.y};
    const int own_x = own_texel(hits.first.thread, launch).x;
    const bool has_factor =
        check == Check::misaligned && own_x > 0 && given.x > 0 && given.x % own_x == 0;
    return has_factor ? Point{own_x, given.y} : given;
}

Finding misaligned(const Evidence& e) {
    const std::string what = e.type().bytes() == e.format().texel_bytes()
                                 ? fmt::format("an {} texel", e.format().name)
                                 : "one " + type_name(e.type());
    return {Rule::surface_x_not_in_bytes,
            fmt::format("{} got x = {}, but x counts bytes and {} has {}", e.site.function, e.x(),
                        what, e.type().bytes()),
            fmt::format("write x * sizeof({})", type_name(e.type()))};
}

Finding out_of_bounds(const Evidence& e) {
    const Dim3 sides = e.context.plan.launch.block;
    const Size block{static_cast<int>(sides.x), static_cast<int>(sides.y)};
    const Point texel{e.hits.first.x, e.hits.first.y};
    const bool thread_is_outside =
        !e.size().contains(own_texel(e.hits.first.thread, e.context.plan.launch));
    const bool just_outside = texel.x >= -block.width && texel.y >= -block.height &&
                              texel.x < e.size().width + block.width &&
                              texel.y < e.size().height + block.height;
    std::string hint = "check the coordinates: x counts bytes, and y counts rows";
    if (thread_is_outside) {
        hint = "return early with: if (x >= width || y >= height) return;";
    } else if (just_outside) {
        hint +=
            "; to reach past the edge on purpose, pass cudaBoundaryModeClamp or "
            "cudaBoundaryModeZero";
    }
    return {
        Rule::surface_out_of_bounds,
        fmt::format("{} goes to byte {} of row {}, outside {}, which has {} of {} ({}); unchecked, "
                    "this ends the CUDA context",
                    e.site.function, e.x(), e.y(), texture_phrase(e.texture.key),
                    count_of(e.size().height, "row"), count_of(e.texture.shape.row_bytes(), "byte"),
                    to_string(e.texture.shape)),
        hint};
}

Finding surface_type(const Evidence& e) {
    const bool halves = e.format().is_float() && e.format().layout.channel_bytes == 2;
    Finding finding(
        Rule::surface_type_mismatch,
        fmt::format("{} moves {} ({}), but an {} texel is {} ({}), and surfaces never convert",
                    e.site.function, type_name(e.type()), count_of(e.type().bytes(), "byte"),
                    e.format().name, e.format().storage_type(),
                    count_of(e.format().texel_bytes(), "byte")),
        fmt::format("access it as {}{}", e.format().storage_type(),
                    halves ? ", with __half_as_ushort(__float2half(v)) for each channel" : ""));
    if (const Format* format = format_for_element(e.type());
        format != nullptr && !is_parameter_key(e.texture.key)) {
        finding.fix = SettingFix{
            fmt::format("Use {}", format->name),
            dump_json({{e.texture.key == input_key ? "format" : "output_format", format->name}})};
    }
    return finding;
}

Finding fetch_type_mismatch(const Evidence& e) {
    const ReadMode mode = e.texture.sampler.read_mode;
    TexelLayout right = fetch_type_of(e.format().layout, mode);
    const TexelLayout used = e.type();
    if (e.site.function == "tex2Dgather") right.channels = 4;
    const std::string start =
        fmt::format("{}<{}> fetches from {} read as {}, which gives {}", e.site.function,
                    type_name(used), e.format().name,
                    mode == ReadMode::element ? "elements" : "normalized floats", type_name(right));
    Finding finding(Rule::fetch_type_mismatch, start,
                    fmt::format("write {}<{}>", e.site.function, type_name(right)));
    if ((used.numeric == Numeric::floating) != (right.numeric == Numeric::floating)) {
        finding.message += right.numeric == Numeric::floating
                               ? ": the bits of a float are taken for an integer"
                               : ": the bits of an integer are taken for a float";
        const ReadMode other = mode == ReadMode::element ? ReadMode::normalized : ReadMode::element;
        if (!why_refused(e.format(), ReadMode::normalized).empty() || e.texture.key != input_key)
            return finding;
        finding.hint += fmt::format(", or use the read mode '{}'", name_of(other));
        finding.fix = SettingFix{fmt::format("Read as {}", name_of(other)),
                                 dump_json({{"read_mode", name_of(other)}})};
        return finding;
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
        return milder(finding);
    } else {
        finding.message += hopes_for_packed ? ": channels are not packed into one word"
                                            : ": values are cut short or change sign";
    }
    return finding;
}

std::optional<Finding> corner(const Evidence& e) {
    const Plan& plan = e.context.plan;
    if ((e.seen & seen_off_corner) != 0 || e.size().area() == 1) return std::nullopt;
    const Finding finding(
        Rule::fetch_missing_half_texel,
        fmt::format("every linear fetch of this line lands on a texel corner, as at {}, so it "
                    "averages four texels and shifts the picture by half of one",
                    e.coordinates()),
        e.texture.sampler.normalized ? "a texel's centre is at (x + 0.5f) / width"
                                     : "a texel's centre is at x + 0.5f, y + 0.5f");
    const bool downsample =
        plan.output.size.width < e.size().width || plan.output.size.height < e.size().height;
    if (!downsample) return finding;
    return milder(
        {Rule::fetch_missing_half_texel,
         fmt::format("every linear fetch of this line lands on a texel corner, as at {}, and "
                     "averages four texels",
                     e.coordinates()),
         "in a downsample that is usually meant; a single texel's centre is at x + 0.5f"});
}

std::optional<Finding> far_coordinate(const Evidence& e) {
    const Sampler& sampler = e.texture.sampler;
    const LaunchShape& launch = e.context.plan.launch;
    // Tiling and perspective reach far too, but only on a small texture or with few of their
    // fetches.
    const bool repeats = sampler.address_x == Address::wrap || sampler.address_x == Address::mirror;
    const u64 threads = std::min<u64>(launch.grid.volume() * launch.block.volume(),
                                      e.context.plan.output.size.area());
    const bool could_be_tiling = repeats && (e.seen & seen_off_half_grid) != 0 &&
                                 std::min(e.size().width, e.size().height) < 32;
    if (could_be_tiling || e.hits.count * 5 < threads * e.context.launches) return std::nullopt;
    Finding finding(Rule::fetch_coordinate_scale,
                    fmt::format("{} got {}, which looks like texels, but the sampler has "
                                "normalized coordinates, where 0 to 1 spans the texture",
                                e.site.function, e.coordinates()),
                    "divide by the size, as in (x + 0.5f) / width, or turn normalizedCoords off");
    finding.fix = SettingFix{"Use texel coordinates", R"({"normalized": false})"};
    return finding;
}

std::optional<Finding> unit_coordinate(const Evidence& e) {
    if ((e.seen & seen_beyond_unit) != 0 || (e.seen & seen_off_half_grid) == 0 ||
        std::max(e.size().width, e.size().height) < 8 || e.hits.count < 8)
        return std::nullopt;
    Finding finding(Rule::fetch_coordinate_scale,
                    fmt::format("this line's coordinates stay near 0 to 1, as at {}, but the "
                                "sampler counts texels, so it sees only a corner of the {} texture",
                                e.coordinates(), to_string(e.size())),
                    "turn normalizedCoords on, or multiply by the size");
    finding.fix = SettingFix{"Normalize coordinates", R"({"normalized": true})"};
    return finding;
}

Finding non_finite(const Evidence& e, bool made) {
    const std::string what = fmt::format("{} writes {} to channel {}", e.site.function,
                                         value_text(e.format().layout, e.hits.first.detail[1]),
                                         "RGBA"[e.hits.first.detail[0] % 4]);
    if (made) {
        return {Rule::non_finite_value, what + ", and this thread read no such value",
                e.format().layout.channel_bytes == 2
                    ? "look for a division by zero, a root or logarithm of a negative, or a value "
                      "above 65504, the largest half"
                    : "look for a division by zero, or a root, power or logarithm of a negative"};
    }
    return milder(
        {Rule::non_finite_value, what + ", passed on from what it read",
         "the NaN or infinity was made earlier; the overlays show where it is in the input"});
}

std::optional<Finding> explain(Check check, const Evidence& e) {
    switch (check) {
        case Check::misaligned: return misaligned(e);
        case Check::out_of_bounds: return out_of_bounds(e);
        case Check::surface_type: return surface_type(e);
        case Check::surface_dimension:
            return Finding(
                Rule::surface_dimension_mismatch,
                fmt::format(
                    "{} goes to a 2D array ({}), where the GPU silently drops it{}",
                    e.site.function, to_string(e.size()),
                    e.size().height == 1 ? ": an array is 1D only with height 0, not 1" : ""),
                fmt::format("use surf2D{}, with y = 0 for the first row",
                            e.site.function.ends_with("read") ? "read" : "write"));
        case Check::conflict:
            return Finding(Rule::write_conflict,
                           fmt::format("two threads write different values to one texel, and "
                                       "either may win; the other is {}, on line {}",
                                       e.other_thread(), e.other_line()),
                           "give each thread its own texel: gather from the input instead of "
                           "scattering to the output");
        case Check::same_value:
            return milder(
                {Rule::write_conflict,
                 fmt::format(
                     "two threads write the same value to one texel; the other is {}, on line {}",
                     e.other_thread(), e.other_line()),
                 "the result is right, but the work is done twice"});
        case Check::hazard:
            return Finding(
                Rule::read_write_hazard,
                fmt::format("{} reads a texel that {} writes in the same launch, on line {}, so it "
                            "may get the old value or the new",
                            e.site.function,
                            e.hits.first.detail[0] == e.hits.first.thread ? "another thread"
                                                                          : e.other_thread(),
                            e.other_line()),
                "read from one texture and write to another, and swap them between launches");
        case Check::fetch_type: return fetch_type_mismatch(e);
        case Check::fetch_dimension:
            return Finding(
                Rule::fetch_type_mismatch,
                fmt::format("{} fetches from a 2D array ({}), which gives undefined values",
                            e.site.function, to_string(e.size())),
                "use tex2D, or take the texels through a pointer");
        case Check::corner: return corner(e);
        case Check::far_coordinate: return far_coordinate(e);
        case Check::unit_coordinate: return unit_coordinate(e);
        case Check::made_non_finite: return non_finite(e, true);
        case Check::kept_non_finite: return non_finite(e, false);
        default: return std::nullopt;
    }
}

}  // namespace

std::vector<Finding> site_findings(const CheckContext& context,
                                   const std::vector<SiteRecord>& sites) {
    FindingList findings;
    for (std::size_t site = 0; site < sites.size(); ++site) {
        for (int number = 0; number < static_cast<int>(Check::count); ++number) {
            const auto check = static_cast<Check>(number);
            const Hits& hits = sites[site].hits[number];
            const auto texture = static_cast<std::size_t>(hits.first.texture);
            if (hits.count == 0) continue;
            if (check == Check::same_value &&
                sites[site].hits[static_cast<int>(Check::conflict)].count > 0)
                continue;
            std::optional<Finding> finding;
            if (check == Check::assertion) {
                finding.emplace(Rule::assertion_failed, "the condition of this assert is false",
                                "texscope goes on; a real assert ends the CUDA context");
            } else if (texture < context.watched.size()) {
                finding = explain(check, {context, context.program.sites[site], hits,
                                          sites[site].seen, context.watched[texture]});
                if (finding) finding->texel = meant_texel(check, hits, context.plan.launch);
                if (finding) finding->texture = context.watched[texture].key;
                // A fix changes the shared sampler.
                if (finding && context.watched[texture].has_own_sampler) finding->fix.reset();
            }
            if (!finding) continue;
            finding->where = context.program.sites[site].where;
            finding->first_thread = thread_place(hits.first.thread, context.plan.launch);
            finding->count = hits.count;
            finding->launches = context.launches;
            const Cause cause{finding->rule,
                              finding->hint + std::string(name_of(finding->severity)),
                              has_shared_cause(*finding) ? -1 : static_cast<int>(site)};
            findings.add(cause, std::move(*finding));
        }
    }
    return std::move(findings).take();
}

}  // namespace texscope
