#include "check/hits/evidence.h"
#include "core/json.h"

namespace texscope {
namespace {

std::string access_type_name(const Evidence& e) {
    return e.site.is_type_exact && e.site.type ? type_name(*e.site.type)
                                               : e.subject.format->storage_type();
}

Finding x_not_in_bytes(const Evidence& e) {
    const Format& format = *e.subject.format;
    const bool is_texel = static_cast<int>(e.site.bytes) == format.texel_bytes();
    const std::string what =
        is_texel ? fmt::format("an {} texel", format.name)
                 : (e.site.is_type_exact ? "one " + access_type_name(e) : "the value");
    return {Rule::surface_x_not_in_bytes,
            fmt::format("{} got x = {}, but x counts bytes and {} has {}", e.site.function,
                        e.whole(0), what, e.site.bytes),
            is_texel || e.site.is_type_exact
                ? fmt::format("write x * sizeof({})", access_type_name(e))
                : fmt::format("write x * {}", e.site.bytes)};
}

Finding outside_surface(const Evidence& e) {
    const Dim3 block = e.launch.shape.block;
    const Extent size = e.subject.size;
    const Size slice{static_cast<int>(size.width), static_cast<int>(std::max<u64>(size.height, 1))};
    const i64 x = e.whole(0) / e.subject.format->texel_bytes();
    const i64 y = e.whole(1);
    const bool is_just_outside = x >= -i64{block.x} && y >= -i64{block.y} &&
                                 x < slice.width + i64{block.x} && y < slice.height + i64{block.y};
    std::string hint = "check the coordinates: x counts bytes, and y counts rows";
    if (!slice.contains(e.own_texel())) {
        hint = "return early with: if (x >= width || y >= height) return;";
    } else if (is_just_outside) {
        hint +=
            "; to reach past the edge on purpose, pass cudaBoundaryModeClamp or "
            "cudaBoundaryModeZero";
    }
    return {
        Rule::surface_out_of_bounds,
        fmt::format("{} goes to byte {} of row {}{}, outside {}, which has {} of {} ({} {}); "
                    "unchecked, this ends the CUDA context",
                    e.site.function, e.whole(0), y,
                    size.depth > 0 ? fmt::format(" of slice {}", e.whole(2)) : "", e.subject.name,
                    count_of(slice.height, "row"), count_of(e.subject.row_bytes, "byte"),
                    to_string(size), e.subject.format->name),
        hint};
}

Finding surface_type(const Evidence& e, TexelLayout type) {
    const Format& format = *e.subject.format;
    const bool halves = format.is_float() && format.layout.channel_bytes == 2;
    Finding finding(
        Rule::surface_type_mismatch,
        fmt::format("{} moves {} ({}), but an {} texel is {} ({}), and surfaces never convert",
                    e.site.function, type_name(type), count_of(type.bytes(), "byte"), format.name,
                    format.storage_type(), count_of(format.texel_bytes(), "byte")),
        fmt::format("access it as {}{}", format.storage_type(),
                    halves ? ", with __half_as_ushort(__float2half(v)) for each channel" : ""));
    if (e.subject.better_format != nullptr && !e.subject.format_setting.empty()) {
        const std::string_view name = e.subject.better_format->name;
        finding.fix =
            SettingFix{fmt::format("Use {}", name), dump_json({{e.subject.format_setting, name}})};
    }
    return finding;
}

Finding surface_dimension(const Evidence& e) {
    constexpr const char* stems[] = {
        "", "1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap", "CubemapLayered", ""};
    const bool is_one_row = e.subject.geometry == Geometry::plane && e.subject.size.height == 1;
    const bool is_made =
        (contains(e.site.function, "2D") || contains(e.site.function, "Cubemap")) &&
        coordinates_of(e.subject.geometry) >= 2;
    return {
        Rule::surface_dimension_mismatch,
        fmt::format("{} goes to {}, where {}{}", e.site.function, e.shape_text(),
                    is_made ? "that is undefined, and reaches only the first slice if it works"
                            : "the GPU silently drops it",
                    is_one_row || e.subject.geometry == Geometry::line
                        ? ": an array is 1D only with height 0, not 1"
                        : ""),
        fmt::format("use surf{}{}{}", stems[static_cast<int>(e.subject.geometry)],
                    e.site.kind == AccessKind::read ? "read" : "write",
                    e.subject.geometry == Geometry::plane ? ", with y = 0 for the first row" : "")};
}

}  // namespace

std::optional<Finding> explain_surface_hit(const Evidence& e) {
    if (e.subject.format == nullptr) return std::nullopt;
    switch (e.hit.check) {
        case hits::Check::surface_misaligned: return x_not_in_bytes(e);
        case hits::Check::surface_outside: return outside_surface(e);
        case hits::Check::surface_type:
            return e.site.type ? std::optional(surface_type(e, *e.site.type)) : std::nullopt;
        case hits::Check::surface_dimension: return surface_dimension(e);
        default: return std::nullopt;
    }
}

}  // namespace texscope
