#include <fmt/format.h>

#include "pipeline/launch/check_findings.h"

namespace texscope {
namespace {

/// The kernel's first write if it has any, else the kernel itself.
SourceLine line_to_blame(const CheckContext& context) {
    for (const Site& site : context.sites) {
        if ((site.kind == AccessKind::write ||
             (site.kind == AccessKind::store && site.variable.empty())) &&
            site.where.line > 0)
            return site.where;
    }
    return context.program.signature.where;
}

}  // namespace

std::string texture_phrase(const std::string& key) {
    return key == input_key || key == output_key ? "the " + key
                                                 : fmt::format("'{}'", texture_name(key));
}

std::optional<Finding> coverage_finding(const CheckContext& context, const std::string& key,
                                        const Shape& shape, const Coverage& coverage,
                                        u32 launches) {
    const Size size = shape.stacked();
    if (coverage.unwritten == 0 || launches == 0) return std::nullopt;
    const u64 unwritten = (coverage.unwritten + launches - 1) / launches;
    const LaunchShape& launch = context.plan.launch;
    Finding finding(
        Rule::texels_unwritten,
        fmt::format("{} of the {} of {} {} not written", with_commas(unwritten),
                    count_of(size.area(), "texel"), texture_phrase(key),
                    unwritten == 1 ? "is" : "are"),
        "they keep what they held before; check the bounds test, the index and every early return",
        line_to_blame(context));
    finding.count = unwritten;
    finding.texture = key;
    finding.texel = point_at(static_cast<i64>(coverage.first_unwritten), size.width);
    finding.slice = finding.texel->y / shape.size.height;
    finding.texel->y %= shape.size.height;
    if (const i64 reached = i64{launch.grid.z} * launch.block.z;
        shape.depth > reached && coverage.bottom < reached * shape.size.height)
        finding.hint = fmt::format(
            "it has {}, and the launch reaches {} along z; use blockIdx.z, or loop over them",
            count_of(shape.depth, "slice"), reached);
    if (coverage.right < 0 || shape.depth > 1) return finding;

    const Size written{coverage.right - coverage.left + 1, coverage.bottom - coverage.top + 1};
    if (coverage.unwritten != (size.area() - written.area()) * launches) return finding;
    if (coverage.left == size.width - 1 - coverage.right &&
        coverage.top == size.height - 1 - coverage.bottom) {
        finding.severity = Severity::note;
        finding.message = fmt::format(
            "an even border of {} is not written: {} at each side and {} at top and bottom",
            texture_phrase(key), count_of(coverage.left, "column"), count_of(coverage.top, "row"));
        finding.hint = "that is usual for a stencil; the border keeps what it held before";
    } else if ((written.width < size.width &&
                written.width == i64{launch.grid.x} * launch.block.x) ||
               (written.height < size.height &&
                written.height == i64{launch.grid.y} * launch.block.y)) {
        finding.hint = fmt::format(
            "a grid of {} blocks of {} reaches only {}; round up: (width + block.x - 1) / block.x",
            to_string(launch.grid), to_string(launch.block), to_string(written));
        finding.fix = SettingFix{"Cover the output", R"({"grid": null})"};
    } else {
        finding.hint = fmt::format(
            "only columns {} to {} of rows {} to {} are written; check the bounds test and the "
            "index",
            coverage.left, coverage.right, coverage.top, coverage.bottom);
    }
    return finding;
}

void add_pitch_advice(const CheckContext& context, const std::string& key, Finding& finding) {
    const Signature& signature = context.program.signature;
    const Parameter* const pointer =
        key.empty() ? nullptr
                    : parameter_for(context.plan, signature, key, Parameter::Kind::pointer);
    for (std::size_t i = 0; pointer != nullptr && i < context.plan.bindings.size(); ++i) {
        const Binding& binding = context.plan.bindings[i];
        if (binding.role != Role::pitch_bytes || !binding.guessed) continue;
        finding.hint = fmt::format(
            "check the index and the bounds test; {0} was taken to count bytes, and --bind "
            "{0}=pitch-elements changes that",
            signature.parameters[i].name);
        if (&signature.parameters[i] > pointer) break;  // a pitch follows its pointer
    }
}

void throw_if_stopped(std::span<const Site> sites, const std::vector<Hit>& hits) {
    for (const Hit& hit : hits) {
        const SourceLine& where = sites[hit.site].where;
        if (hit.check == hits::Check::long_loop)
            throw KernelFault(KernelFault::Kind::timed_out, {}, where);
        if (hit.check == hits::Check::trap)
            throw KernelFault(KernelFault::Kind::crashed,
                              "the kernel reached a trap, which unchecked ends the CUDA context",
                              where);
    }
}

Finding fault_finding(const KernelFault& fault, const SourceLine& fallback, double limit_seconds) {
    const SourceLine& where = fault.where.line > 0 ? fault.where : fallback;
    if (fault.kind == KernelFault::Kind::refused)
        return {Rule::launch_invalid, fault.what(), "choose another --block or --shared", where};
    if (fault.kind == KernelFault::Kind::timed_out) {
        return {Rule::kernel_timeout,
                fmt::format("the launch was stopped at its limit of {} s", limit_seconds),
                "look for a loop that never ends, or raise the limit: --timeout, or Time limit "
                "under Checks",
                where};
    }
    if (fault.where.line > 0)
        return {Rule::kernel_crashed, fault.what(), "find out why this line is reached", where};
    const std::string_view what = fault.what();
    const bool bad_address = what.find("address") != std::string_view::npos ||
                             what.find("GPU:") != std::string_view::npos;
    return {Rule::kernel_crashed, fault.what(),
            bad_address ? "a fault does not tell its line, so this is the kernel's first, or a "
                          "recursive call; look "
                          "for a bad pointer or index, a block or shared size that the kernel does "
                          "not expect, or endless recursion"
                        : "the line is the kernel's first, as a fault does not tell its own",
            where};
}

}  // namespace texscope
