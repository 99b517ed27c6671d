#include "core/finding.h"

#include <fmt/format.h>

namespace texscope {
namespace {

constexpr RuleInfo rules[] = {
    {Rule::texture_reference_removed, "texture-reference-removed", Severity::error,
     "the kernel uses a texture or surface reference, which CUDA 12 removed"},
    {Rule::compile_error, "compile-error", Severity::error,
     "the kernel does not compile, or uses something that the device cannot run"},
    {Rule::sampler_invalid, "sampler-invalid", Severity::error,
     "CUDA refuses this sampler for this format"},
    {Rule::launch_invalid, "launch-invalid", Severity::error,
     "the kernel cannot be launched with these arguments, block or shared memory"},
    {Rule::kernel_crashed, "kernel-crashed", Severity::error,
     "a kernel faults or traps, or would at an address that is in no allocation"},
    {Rule::kernel_timeout, "kernel-timeout", Severity::error, "a launch runs past its time limit"},
    {Rule::assertion_failed, "assertion-failed", Severity::error, "an assert in the kernel fails"},
    {Rule::parameter_unset, "parameter-unset", Severity::note,
     "a parameter or constant has no value and no default; worse if its 0 causes another finding"},
    {Rule::pointer_invalid, "pointer-invalid", Severity::error,
     "an access goes through a pointer that is null, freed, or to host memory"},
    {Rule::surface_dimension_mismatch, "surface-dimension-mismatch", Severity::error,
     "the access has other dimensions than the array"},
    {Rule::surface_x_not_in_bytes, "surface-x-not-in-bytes", Severity::error,
     "x is no multiple of the access size"},
    {Rule::surface_type_mismatch, "surface-type-mismatch", Severity::error,
     "the access type is not the texel's; unsigned words that cover whole texels are deliberate"},
    {Rule::surface_out_of_bounds, "surface-out-of-bounds", Severity::error,
     "an access leaves the array in trap mode; the explicit modes are deliberate"},
    {Rule::buffer_out_of_bounds, "buffer-out-of-bounds", Severity::error,
     "an access through a pointer leaves its allocation"},
    {Rule::misaligned_access, "misaligned-access", Severity::error,
     "an address is no multiple of the access size"},
    {Rule::row_padding, "row-padding", Severity::warning,
     "pitched rows are taken as packed, or padding that nothing wrote is used in a result"},
    {Rule::variable_out_of_bounds, "variable-out-of-bounds", Severity::error,
     "an index leaves a __constant__ or __device__ array, or a thread's local arrays"},
    {Rule::shared_out_of_bounds, "shared-out-of-bounds", Severity::error,
     "an index leaves a __shared__ array"},
    {Rule::barrier_skipped, "barrier-skipped", Severity::warning,
     "part of a block goes past a barrier; if it only returns early, a note"},
    {Rule::shared_race, "shared-race", Severity::error,
     "a thread writes shared memory that another reads or writes, with no barrier between"},
    {Rule::fetch_type_mismatch, "fetch-type-mismatch", Severity::error,
     "a fetch does not match the format, read mode or dimensions"},
    {Rule::write_conflict, "write-conflict", Severity::error,
     "two threads write one texel; the same value is a note"},
    {Rule::read_write_hazard, "read-write-hazard", Severity::error,
     "a thread reads a texel that another writes in that launch, with no barrier between"},
    {Rule::fetch_coordinate_invalid, "fetch-coordinate-invalid", Severity::warning,
     "a coordinate is NaN, infinite, or a negative number that wrapped as unsigned"},
    {Rule::fetch_out_of_range, "fetch-out-of-range", Severity::warning,
     "an index is past a linear texture's range, or past the last layer"},
    {Rule::uninitialized_read, "uninitialized-read", Severity::warning,
     "texels or shared memory are read that nothing wrote; a mere copy of partly written data is a "
     "note"},
    {Rule::fetch_coordinate_scale, "fetch-coordinate-scale", Severity::warning,
     "a line's coordinates are in texels where 0 to 1 is wanted, or the reverse"},
    {Rule::fetch_missing_half_texel, "fetch-missing-half-texel", Severity::warning,
     "all of a line's linear fetches land between texels, along one axis or all; in a downsample "
     "it is a note"},
    {Rule::mip_level_unreachable, "mip-level-unreachable", Severity::warning,
     "a fetch asks for a level beyond maxMipmapLevelClamp; if that was set, a note"},
    {Rule::address_mode_ignored, "address-mode-ignored", Severity::warning,
     "wrap or mirror is chosen without normalized coordinates"},
    {Rule::non_finite_value, "non-finite-value", Severity::warning,
     "NaN or infinity is made and written; one passed on from the input is a note"},
    {Rule::value_wraps, "value-wraps", Severity::note,
     "a sum or product does not fit the 8 or 16 bits that it is stored in"},
    {Rule::texels_unwritten, "texels-unwritten", Severity::warning,
     "a launch leaves output texels unwritten; an even untouched border is a note"},

    {Rule::devices_differ, "devices-differ", Severity::warning,
     "a comparison with the CPU finds texels that differ"},

    {Rule::binding_guessed, "binding-guessed", Severity::note,
     "texscope guessed a binding, the kernel, its sampler, its launch or an include folder"},
    {Rule::header_missing, "header-missing", Severity::note,
     "a header is not found, and no condition in the kernel's code depends on it"},
    {Rule::compile_warning, "compile-warning", Severity::note,
     "the compiler warns of a missing return, an unset variable, or a constant index or shift out "
     "of range"},
    {Rule::no_kernel_image, "no-kernel-image", Severity::error,
     "a traced program has no code for this GPU"},
    {Rule::interop_no_context, "interop-no-context", Severity::error,
     "no GL context is current on the thread that calls interop"},
    {Rule::interop_wrong_gpu, "interop-wrong-gpu", Severity::error,
     "GL or Vulkan is not on the CUDA device; a warning if nothing but the question failed"},
    {Rule::interop_format, "interop-format", Severity::error,
     "a GL format does not register; a warning if it maps with more channels than it has"},
    {Rule::mapped_as_wrong_kind, "mapped-as-wrong-kind", Severity::error,
     "a pointer is asked of an image, or an array of a buffer"},
    {Rule::import_mismatch, "import-mismatch", Severity::error,
     "imported memory is given another size, format or dedication than Vulkan gave it"},
    {Rule::interop_missing_wait, "interop-missing-wait", Severity::warning,
     "CUDA and Vulkan take turns on imported memory, and one never waits for the other"},
    {Rule::map_state, "map-state", Severity::error,
     "map twice; unmap, or ask for the array, unmapped; unregister while mapped"},
    {Rule::stale_registration, "stale-registration", Severity::error,
     "the GL texture or buffer was resized or deleted while registered, or GL refused to resize "
     "it"},
    {Rule::use_after_unmap, "use-after-unmap", Severity::error,
     "a launch or copy uses what is unmapped; a warning if the argument may be no handle"},
    {Rule::cuda_call_failed, "cuda-call-failed", Severity::error,
     "a failing call without a rule of its own; polling, probing and retrying are not failures"},
    {Rule::write_to_read_only, "write-to-read-only", Severity::warning,
     "what is mapped read-only is written, or may be"},
    {Rule::surface_flag_missing, "surface-flag-missing", Severity::warning,
     "a surface's array was not made or registered for surfaces"},
    {Rule::handle_destroyed, "handle-destroyed", Severity::warning,
     "a kernel gets a destroyed object, one whose texels are freed, one of the other kind, or "
     "none"},
    {Rule::handle_leaked, "handle-leaked", Severity::warning,
     "16 or more objects or registrations of one thing are never destroyed"},
    {Rule::copy_partial_rows, "copy-partial-rows", Severity::warning,
     "a copy's width looks like texels, not bytes"},
    {Rule::surface_unchanged, "surface-unchanged", Severity::warning,
     "no launch ever changed a surface's texels, and it does not look like an input"},
    {Rule::kernel_unchecked, "kernel-unchecked", Severity::note,
     "a traced kernel ran without some or all of its checks"},
};

}  // namespace

std::span<const RuleInfo> all_rules() { return rules; }

const RuleInfo& rule_info(Rule rule) { return rules[static_cast<std::size_t>(rule)]; }

Rule rule_with_id(std::string_view id) {
    std::vector<std::string_view> ids;
    for (const RuleInfo& info : rules) ids.push_back(info.id);
    return rules[index_of_name(ids, id, "finding id")].rule;
}

bool has_error(const std::vector<Finding>& findings) {
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& finding) { return finding.severity == Severity::error; });
}

std::string to_string(const ThreadPlace& place) {
    const bool is_deep = place.thread.z > 0 || place.block.z > 0;
    const auto text = [&](Dim3 at) {
        return fmt::format("({}, {}{})", at.x, at.y, is_deep ? fmt::format(", {}", at.z) : "");
    };
    return fmt::format("thread {} of block {}", text(place.thread), text(place.block));
}

std::string describe_occurrence(const Finding& finding) {
    std::vector<std::string> parts;
    if (finding.call) parts.push_back("call " + with_commas(*finding.call + 1));
    if (const SourceLine& launch = finding.launched_at; finding.call && launch.line > 0)
        parts.back() +=
            fmt::format(" ({}:{})", launch.file.substr(launch.file.rfind('/') + 1), launch.line);
    if (finding.first_thread) parts.push_back(to_string(*finding.first_thread));
    if (finding.texel)
        parts.push_back(fmt::format("texel ({}, {})", finding.texel->x, finding.texel->y));
    if (finding.slice > 0) parts.push_back(fmt::format("slice {}", finding.slice));
    if (finding.level > 0) parts.push_back(fmt::format("level {}", finding.level));
    if (parts.empty()) return {};
    if (finding.count <= 1) return fmt::format("at {}", fmt::join(parts, ", "));
    return fmt::format("first at {}, then {}{} more{}", fmt::join(parts, ", "),
                       finding.is_count_limited ? "at least " : "", with_commas(finding.count - 1),
                       finding.launches <= 1
                           ? ""
                           : (finding.call || finding.pass
                                  ? fmt::format(" in {} launches", with_commas(finding.launches))
                                  : " in " + count_of(finding.launches, "step")));
}

std::string describe_other_lines(const Finding& finding) {
    std::vector<std::string> lines;
    for (const SourceLine& other : finding.other_lines) {
        const std::string file = other.file == finding.where.file
                                     ? ""
                                     : other.file.substr(other.file.rfind('/') + 1) + ":";
        lines.push_back(file + std::to_string(other.line));
    }
    return lines.empty() ? ""
                         : fmt::format("also on line{} {}", lines.size() > 1 ? "s" : "",
                                       fmt::join(lines, ", "));
}

std::string to_string(const Finding& finding) {
    const std::string_view indent = finding.caused_by ? "    " : "  ";
    std::string text = finding.caused_by ? "  as a result, " : "";
    if (!finding.where.file.empty()) {
        // A line break in a name could pass for the start of another finding.
        text += fmt::format("{}", fmt::join(split(finding.where.file, '\n'), "\\x0a"));
        text += finding.where.line > 0 ? fmt::format(":{}: ", finding.where.line) : ": ";
    }
    text += fmt::format("{}: {} [{}]", name_of(finding.severity), finding.message,
                        rule_info(finding.rule).id);
    for (const std::string& line :
         {describe_occurrence(finding), describe_other_lines(finding), finding.hint}) {
        if (!line.empty()) text += fmt::format("\n{}{}", indent, line);
    }
    return printable(text);
}

}  // namespace texscope
