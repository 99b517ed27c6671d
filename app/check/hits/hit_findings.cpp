#include "check/hits/evidence.h"
#include "core/image/value_text.h"

namespace texscope {
namespace {

using hits::Check;

i64 floor_divide(i64 value, i64 divisor) { return value / divisor - (value % divisor < 0 ? 1 : 0); }

Finding bad_object(const Evidence& e) {
    const bool is_fetch = e.site.kind < AccessKind::read;
    const std::string start = e.site.function + " got ";
    const std::string source =
        e.subject.argument_name.empty() ? "" : " as " + e.subject.argument_name;
    const auto finding = [](Rule rule, std::string what, std::string advice) {
        Finding made(rule, std::move(what), std::move(advice));
        made.severity = Severity::error;
        return made;
    };
    if (e.hit.check == Check::no_object) {
        return finding(
            Rule::handle_destroyed,
            fmt::format("{}{}{}, which is no {} object", start, e.wide_detail(), source,
                        is_fetch ? "texture" : "surface"),
            "create the object, check that this worked, and pass the handle that it gave");
    }
    const std::string object =
        start + (e.subject.view_name.empty() ? "an object" : e.subject.view_name) + source;
    if (e.hit.check == Check::wrong_object) {
        return finding(
            Rule::handle_destroyed,
            fmt::format("{}, which is a {} object", object, is_fetch ? "surface" : "texture"),
            "both kinds of handle are plain integers, so the compiler lets them be mixed up; check "
            "the order of the arguments");
    }
    if (e.hit.check == Check::unmapped) {
        return finding(
            Rule::use_after_unmap,
            fmt::format("{}, but {} and belongs to GL",
                        e.site.kind >= AccessKind::load ? e.access() + " goes to " + e.subject.name
                                                        : object,
                        e.subject.fate),
            "do all work on it between the map and the unmap");
    }
    return finding(
        Rule::handle_destroyed, fmt::format("{}, {}", object, e.subject.fate),
        "destroy an object, and free its texels, only after the last launch that uses it");
}

Finding non_finite(const Evidence& e) {
    const int bytes = e.whole(2);
    const u32 exponent = bytes == 2 ? 0x7c00U : (bytes == 4 ? 0x7f800000U : 0x7ff00000U);
    const u32 sign = bytes == 2 ? 0x8000U : 0x80000000U;
    const std::string value =
        bytes == 8
            ? ((e.detail(1) & ~sign) != exponent ? "NaN" : "infinity")
            : value_text({Numeric::floating, 1, static_cast<u8>(bytes == 2 ? 2 : 4)}, e.detail(1));
    const bool is_surface = e.site.kind == AccessKind::write && e.subject.format != nullptr;
    const std::string what = is_surface
                                 ? fmt::format("{} writes {} to channel {}", e.site.function, value,
                                               "RGBA"[e.detail(0) % e.subject.format->channels()])
                                 : fmt::format("{} is stored in {}", value, e.subject.name);
    if (e.hit.check == Check::kept_non_finite) {
        return as_note(
            {Rule::non_finite_value, what + ", passed on from what it read",
             "the NaN or infinity was made earlier; the overlays show where it is in the input"});
    }
    return {Rule::non_finite_value, what + ", and this thread read no such value",
            bytes == 2
                ? "look for a division by zero, a root or logarithm of a negative, or a value "
                  "above 65504, the largest half"
                : "look on this line and before it for a division by zero, or a root, power or "
                  "logarithm of a negative"};
}

Finding unwritten(const Evidence& e) {
    const bool is_pointer = e.site.kind >= AccessKind::load;
    return {Rule::uninitialized_read,
            fmt::format(
                "{} reads {} of {} that no copy, fill or kernel has written{}", e.access(),
                is_pointer ? fmt::format("byte {}", with_commas(e.hit.first.offset)) : "a texel",
                e.subject.name, e.hit.is_mild ? ", and only copies it" : ""),
            is_pointer ? "cudaMalloc does not clear memory; fill it first, or check the size of "
                         "the copy into it"
                       : "check the extent of the copy into it, and that the kernel that writes it "
                         "covers all of it"};
}

std::optional<Finding> explain_common_hit(const Evidence& e) {
    if (e.hit.check <= Check::unmapped) return bad_object(e);
    switch (e.hit.check) {
        case Check::unwritten: return unwritten(e);
        case Check::made_non_finite:
        case Check::kept_non_finite: return non_finite(e);
        case Check::wraps:
            return Finding(
                Rule::value_wraps,
                fmt::format("{} is stored in {} bits, where it wraps to {}", e.whole(0),
                            e.detail(1) == 16 ? 16 : 8,
                            e.detail(0) & (e.detail(1) != 16 ? 0xffU : 0xffffU)),
                fmt::format("unless that is meant, clamp it first: min(max(value, 0), {})",
                            e.detail(1) != 16 ? 255 : 65535));
        case Check::assertion:
            return Finding(Rule::assertion_failed, "the condition of this assert is false",
                           "outside the workbench, a failed assert ends the CUDA context");
        default: return std::nullopt;
    }
}

/// Where x has the wrong factor, it is the thread's own texel that was meant.
void place_at_texel(const Evidence& e, Finding& finding) {
    const bool has_coordinates =
        e.hit.check >= Check::surface_misaligned && e.hit.check <= Check::surface_dimension;
    std::optional<std::array<i64, 3>> texel = e.subject.texel_at(e.hit.first.offset);
    if (!texel || e.hit.first.storage == hits::none) return;
    if (has_coordinates)
        texel = {floor_divide(e.whole(0), static_cast<i64>(e.subject.texel_bytes)), e.whole(1),
                 e.whole(2)};
    if (e.hit.check == Check::surface_misaligned) {
        const int own = e.own_texel().x;
        (*texel)[0] = own > 0 && e.whole(0) > 0 && e.whole(0) % own == 0 ? own : e.whole(0);
    }
    const auto narrowed = [](i64 value) {
        return static_cast<int>(std::clamp<i64>(value, -(1 << 30), 1 << 30));
    };
    finding.texel = {narrowed((*texel)[0]), narrowed((*texel)[1])};
    finding.slice = std::max<i64>((*texel)[2], 0);
    finding.level = static_cast<int>(e.hit.first.level);
}

}  // namespace

std::string type_name(TexelLayout type) {
    return cuda_type_name(type.numeric, type.channels, type.channel_bytes);
}

Finding as_note(Finding finding) {
    finding.severity = Severity::note;
    return finding;
}

ThreadPlace thread_place(u64 thread, const LaunchShape& launch) {
    const u64 threads = launch.block.volume();
    return {launch.grid.position_of(thread / threads), launch.block.position_of(thread % threads)};
}

std::optional<std::array<i64, 3>> HitSubject::texel_at(i64 offset) const {
    if (texel_bytes == 0 || pitch == 0) return std::nullopt;
    offset -= static_cast<i64>(first_byte);
    if (size.height == 0 && size.depth == 0)
        return std::array<i64, 3>{floor_divide(offset, static_cast<i64>(texel_bytes)), 0, 0};
    const i64 row = floor_divide(offset, static_cast<i64>(pitch));
    const auto height = static_cast<i64>(std::max<u64>(size.height, 1));
    const i64 slice =
        std::clamp<i64>(row / height, 0, static_cast<i64>(std::max<u64>(size.depth, 1)) - 1);
    return std::array{(offset - row * static_cast<i64>(pitch)) / static_cast<i64>(texel_bytes),
                      row - slice * height, slice};
}

std::string Evidence::access() const {
    if (site.kind < AccessKind::load) return site.function;
    return fmt::format(
        "{} of {}", site.kind == AccessKind::atomic ? "an atomic operation" : "a " + site.function,
        count_of(site.bytes, "byte"));
}

std::string Evidence::other_party() const {
    const std::string who =
        hit.first.other_thread == hits::unknown_thread || hit.first.other_thread == hit.first.thread
            ? "another thread"
            : to_string(thread_place(hit.first.other_thread, launch.shape));
    const Site* const other = other_site();
    return other != nullptr && other->where.line > 0
               ? fmt::format("{}, on line {}", who, other->where.line)
               : who;
}

std::string Evidence::shape_text() const {
    constexpr const char* kinds[] = {"memory",     "a 1D array",         "a 2D array",
                                     "a 3D array", "a layered 1D array", "a layered 2D array",
                                     "a cubemap",  "a layered cubemap",  "linear memory"};
    return fmt::format("{} ({})", kinds[static_cast<int>(subject.geometry)],
                       to_string(subject.size));
}

Point Evidence::own_texel() const {
    const ThreadPlace by = thread_place(hit.first.thread, launch.shape);
    return {static_cast<int>(by.block.x * launch.shape.block.x + by.thread.x),
            static_cast<int>(by.block.y * launch.shape.block.y + by.thread.y)};
}

std::optional<Finding> explain_hit(const HitLaunch& launch, const Hit& hit,
                                   const HitSubject& subject) {
    const Site& site = launch.sites[hit.site];
    const Evidence evidence{launch, hit, site, subject};
    std::optional<Finding> finding;
    for (const auto family : {explain_surface_hit, explain_fetch_hit, explain_pointer_hit,
                              explain_ordering_hit, explain_common_hit}) {
        if (!finding) finding = family(evidence);
    }
    if (!finding) return finding;
    if (hit.is_mild) finding->severity = Severity::note;
    finding->where = site.where;
    const auto add_line = [&](const SourceLine& line) {
        if (line.line > 0 && line != site.where &&
            std::count(finding->other_lines.begin(), finding->other_lines.end(), line) == 0)
            finding->other_lines.push_back(line);
    };
    if (evidence.other_site() != nullptr && hit.check >= Check::shared_conflict && !hit.is_mild)
        add_line(evidence.other_site()->where);
    add_line(site.called_from);
    finding->first_thread = thread_place(hit.first.thread, launch.shape);
    finding->count = hit.count;
    finding->is_count_limited = hits::is_count_limited(hit.check) && hit.count >= hits::count_limit;
    finding->launches = launch.launches;
    place_at_texel(evidence, *finding);
    return finding;
}

/// One setting, or one line elsewhere, brings some mistakes about on many lines. Others are mended
/// line by line.
Cause cause_of(const Finding& finding, const std::string& kernel) {
    constexpr Rule shared[] = {Rule::fetch_coordinate_scale, Rule::fetch_missing_half_texel,
                               Rule::fetch_type_mismatch,    Rule::surface_type_mismatch,
                               Rule::surface_out_of_bounds,  Rule::mip_level_unreachable,
                               Rule::uninitialized_read,     Rule::row_padding,
                               Rule::handle_destroyed,       Rule::use_after_unmap,
                               Rule::pointer_invalid,        Rule::shared_race};
    const bool is_shared =
        std::count(std::begin(shared), std::end(shared), finding.rule) > 0 ||
        (finding.rule == Rule::non_finite_value && finding.severity == Severity::note);
    return {finding.rule,
            fmt::format("{} {} {} {}", kernel, name_of(finding.severity), finding.hint,
                        is_shared ? "" : finding.where.file),
            is_shared ? -1 : finding.where.line};
}

}  // namespace texscope
