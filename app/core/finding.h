// Findings, and the table of rules that raise them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry.h"
#include "core/portable.h"
#include "core/text.h"

namespace texscope {

enum class Severity { note, warning, error };

template <>
struct Names<Severity> {
    static constexpr std::string_view what = "severity";
    static constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
};

/// Ordered with causes before their consequences; findings are shown in this order.
enum class Rule {
    texture_reference_removed,
    compile_error,
    sampler_invalid,
    launch_invalid,
    kernel_crashed,
    kernel_timeout,
    assertion_failed,
    parameter_unset,
    pointer_invalid,
    surface_dimension_mismatch,
    surface_x_not_in_bytes,
    surface_type_mismatch,
    surface_out_of_bounds,
    buffer_out_of_bounds,
    misaligned_access,
    row_padding,
    variable_out_of_bounds,
    shared_out_of_bounds,
    barrier_skipped,
    shared_race,
    fetch_type_mismatch,
    write_conflict,
    read_write_hazard,
    fetch_coordinate_invalid,
    fetch_out_of_range,
    uninitialized_read,
    fetch_coordinate_scale,
    fetch_missing_half_texel,
    mip_level_unreachable,
    address_mode_ignored,
    non_finite_value,
    value_wraps,
    texels_unwritten,

    devices_differ,
    binding_guessed,
    header_missing,
    compile_warning,
    // In traced programs only.
    no_kernel_image,
    interop_no_context,
    interop_wrong_gpu,
    interop_format,
    mapped_as_wrong_kind,
    import_mismatch,
    interop_missing_wait,
    map_state,
    stale_registration,
    use_after_unmap,
    cuda_call_failed,
    write_to_read_only,
    surface_flag_missing,
    handle_destroyed,
    handle_leaked,
    copy_partial_rows,
    surface_unchanged,
    kernel_unchecked,
};

/// Whether a finding of this rule means that the kernel did not run to its end.
constexpr bool stops_kernel(Rule rule) { return rule <= Rule::kernel_timeout; }

struct RuleInfo {
    Rule rule;
    std::string_view id;
    Severity severity;  // a single finding may have a lower severity
    std::string_view fires_when;
};

std::span<const RuleInfo> all_rules();
const RuleInfo& rule_info(Rule rule);
/// Throws UsageError listing the valid ids.
Rule rule_with_id(std::string_view id);

/// A line of the user's source. Line 0 means the file as a whole; an empty file, no place at all.
struct SourceLine {
    std::string file;
    int line = 0;
    bool operator==(const SourceLine&) const = default;
};

struct ThreadPlace {
    Dim3 block;
    Dim3 thread;
    bool operator==(const ThreadPlace&) const = default;
};

/// A change of settings that fixes a finding.
struct SettingFix {
    std::string label;
    std::string settings_json;
};

struct Finding {
    Finding(Rule raised_by, std::string what, std::string advice = {}, SourceLine at = {})
        : rule(raised_by),
          severity(rule_info(raised_by).severity),
          message(std::move(what)),
          hint(std::move(advice)),
          where(std::move(at)) {}

    Rule rule;
    Severity severity;
    std::string message;
    std::string hint;
    SourceLine where;
    /// Further lines that have the same cause.
    std::vector<SourceLine> other_lines;
    std::optional<Point> texel;
    u64 slice = 0;  // the slice, layer or face of `texel`; `level` is its mipmap level
    int level = 0;
    std::string texture;  // the name of the texture that `texel` is in
    std::optional<ThreadPlace> first_thread;
    /// In a capture: the 0-based indices of the first call with this finding, and of its resource.
    std::optional<u32> call;
    std::optional<u32> resource;  /// For a mistake in a traced kernel: the line of that call.
    SourceLine launched_at;
    /// In a capture: the indices of the hits that it stands for, which have its texels.
    std::vector<u32> hits;
    /// In a list of passes: the 0-based index of its own.
    std::optional<u32> pass;
    /// The parameter that it is about, or that it follows from.
    std::string parameter;
    u64 count = 1;
    bool is_count_limited = false;  // counting stopped, and there may be more
    u64 launches = 1;               // the number of launches that `count` covers
    std::optional<Rule> caused_by;
    std::optional<SettingFix> fix;
};

bool has_error(const std::vector<Finding>& findings);

/// "thread (1, 0) of block (0, 0)".
std::string to_string(const ThreadPlace& place);
/// "first at thread ..., then 1,217 more"; empty if there is nothing of the kind to say.
std::string describe_occurrence(const Finding& finding);
/// "also on lines 12, 13"; empty if there are none.
std::string describe_other_lines(const Finding& finding);
/// In a compiler's style, on several lines.
std::string to_string(const Finding& finding);

}  // namespace texscope
