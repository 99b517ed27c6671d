// What the checks inside the program's kernels found, and which kernels had none.
#include <fmt/format.h>
#include <regex>

#include "trace/capture/describe.h"
#include "trace/capture/symbol.h"
#include "trace/rules/hit_subjects.h"

namespace texscope::trace {
namespace {

constexpr std::size_t most_kernels_named = 6;
constexpr const char* lineinfo_advice =
    " (to have the line, add -lineinfo to the compiler's flags)";

/// A kernel that takes long and then ends has made no mistake.
std::optional<Finding> unfinished_kernel(const Capture& capture, const RecordedHit& hit) {
    const Call& call = capture.calls[hit.call];
    if (call.checked || call.details().fault != 0) return std::nullopt;
    Finding finding(
        Rule::kernel_timeout,
        capture.ending ? "this loop was still running when the program ended"
                       : "this loop is still running",
        "check that its condition comes to an end for every thread, also those beyond the picture",
        capture.checked_code[hit.code].sites[hit.site].where);
    finding.first_thread = thread_place(hit.first.thread, hit.shape);
    if (!capture.ending || capture.ending->signal == 0)
        finding.severity = capture.ending ? Severity::warning : Severity::note;
    return finding;
}

/// A reference that is not bound has the handle 0.
void blame_unbound_references(const Capture& capture, const RecordedHit& hit, Finding& finding) {
    const Call& call = capture.calls[hit.call];
    if (hit.check != hits::Check::no_object || !call.launch) return;
    std::vector<std::string> names;
    for (const RecordedVariable& variable : call.launch->variables) {
        if (variable.is_reference && variable.bytes == std::string(sizeof(u64), '\0'))
            names.push_back(demangle_variable(variable.symbol));
    }
    if (names.empty()) return;
    finding.message =
        fmt::format("a reference is used that is not bound: {}", fmt::join(names, " or "));
    finding.hint =
        "bind it before the launch, and check that this worked; each source file has its own "
        "references";
}

/// The rules speak C++.
void put_into_python(std::string& text) {
    static const std::pair<std::regex, const char*> spellings[] = {
        {std::regex(R"(__syncthreads\(\))"), "cuda.syncthreads()"},
        {std::regex(R"(if \(x >= width \|\| y >= height\) return;)"),
         "if x >= width or y >= height: return"},
        {std::regex(R"('_cudapy_smem\w*')"), "a shared array"},
        {std::regex("-lineinfo to the compiler's flags"), "lineinfo=True to cuda.jit"}};
    for (const auto& [cpp, python] : spellings) text = std::regex_replace(text, cpp, python);
}

/// By code, line and rule: the storage that was hit first.
using FirstSubjects = std::map<std::tuple<u32, int, Rule>, u32>;

/// `indices` are those of one site's hits of one check.
void add_finding(Checker& checker, const std::vector<u32>& indices, FirstSubjects& first_subjects) {
    const Capture& capture = checker.capture;
    const RecordedHit& first = capture.hits[indices[0]];
    const CheckedCode& code = capture.checked_code[first.code];
    Hit all = first;
    all.seen = code.seen[first.site];
    for (const u32 index : std::span(indices).subspan(1)) all.count += capture.hits[index].count;
    std::optional<Finding> finding = first.check == hits::Check::long_loop
                                         ? unfinished_kernel(capture, capture.hits[indices.back()])
                                         : explain_hit({code.sites, first.shape, indices.size()},
                                                       all, subject_of(checker, first));
    if (!finding) return;
    blame_unbound_references(capture, first, *finding);
    const Kernel& kernel = capture.kernels[code.kernel];
    // Lines have one cause only if they hit the same storage. One line may hit another in each
    // launch.
    const u32 subject =
        first_subjects
            .try_emplace({first.code, finding->where.line, finding->rule}, first.first.storage)
            .first->second;
    const Cause cause = cause_of(*finding, fmt::format("{} {}", kernel.name, subject));
    finding->message = fmt::format("in {}, {}", short_kernel_name(kernel), finding->message);
    finding->call =
        first.check == hits::Check::long_loop ? capture.hits[indices.back()].call : first.call;
    if (const std::optional<u32> launch = capture.calls[*finding->call].place)
        finding->launched_at = capture.places[*launch].line;
    if (finding->where.file.empty()) {
        const std::optional<u32> caller = capture.calls[first.call].place;
        finding->where = kernel.place.line.file.empty() && caller ? capture.places[*caller].line
                                                                  : kernel.place.line;
        if (!code.has_lines) finding->hint += lineinfo_advice;
    }
    if (first.first.view != hits::none) finding->resource = first.first.view;
    if (first.first.storage != hits::none) finding->resource = first.first.storage;
    if (finding->texel) finding->texture = resource_name(capture, first.first.storage);
    if (is_numba_symbol(kernel.symbol)) {
        put_into_python(finding->message);
        put_into_python(finding->hint);
    }
    finding->hits = indices;
    finding->fix.reset();
    checker.findings.add(cause, std::move(*finding));
}

std::string listed(const std::vector<std::string>& names) {
    const std::size_t shown = std::min(names.size(), most_kernels_named);
    return fmt::format(
        "{}{}", fmt::join(names.begin(), names.begin() + static_cast<i64>(shown), ", "),
        shown < names.size() ? fmt::format(" and {} more", with_commas(names.size() - shown)) : "");
}

void note_unchecked_kernels(Checker& checker) {
    const Capture& capture = checker.capture;
    if (capture.unchecked.empty()) return;
    std::map<std::pair<bool, std::string>, std::vector<std::string>> kernels;
    std::set<std::string> remedies;
    for (const UncheckedKernel& one : capture.unchecked) {
        std::vector<std::string>& names = kernels[{one.is_partly_checked, one.why}];
        const std::string name = short_kernel_name(capture.kernels[one.kernel]);
        if (std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
        if (!one.remedy.empty()) remedies.insert(one.remedy);
    }
    std::vector<std::string> clauses;
    for (const auto& [reason, names] : kernels)
        clauses.push_back(fmt::format("{} {}, as {}", listed(names),
                                      reason.first ? "had only some checks" : "ran unchecked",
                                      reason.second));
    checker.raise(Rule::kernel_unchecked, capture.unchecked[0].call, {}, [&] {
        return Finding(
            Rule::kernel_unchecked, fmt::format("{}", fmt::join(clauses, "; ")),
            remedies.empty()
                ? "mistakes inside these kernels are not seen; their calls and texels are"
                : fmt::format("{}", fmt::join(remedies, "; ")));
    });
}

}  // namespace

void place_crash(const Capture& capture, CallIndex call, Finding& finding) {
    for (const RecordedHit& hit : capture.hits) {
        if (hit.call != call || hit.check < hits::Check::assertion ||
            hit.check == hits::Check::long_loop)
            continue;
        const CheckedCode& code = capture.checked_code[hit.code];
        finding.where = code.sites[hit.site].where;
        finding.first_thread = thread_place(hit.first.thread, hit.shape);
        finding.hint = hit.check == hits::Check::unknown_memory
                           ? "this is the last line that went to memory that no recorded call "
                             "allocated; look for a pointer that is freed or not set"
                           : "the kernel stopped itself here, with an assert or a trap";
        if (!code.has_lines) finding.hint += lineinfo_advice;
    }
}

void check_kernels(Checker& checker) {
    const Capture& capture = checker.capture;
    using Key = std::tuple<u32, u32, hits::Check, bool, u32>;
    std::map<Key, std::size_t> known;
    std::vector<std::vector<u32>> groups;
    for (u32 index = 0; index < capture.hits.size(); ++index) {
        const RecordedHit& hit = capture.hits[index];
        const auto [entry, is_new] = known.try_emplace(
            {hit.code, hit.site, hit.check, hit.is_mild, hit.first.view}, groups.size());
        (is_new ? groups.emplace_back() : groups[entry->second]).push_back(index);
    }
    // Of the lines with one cause, the first that ran into it stands for all.
    const auto order = [&](const std::vector<u32>& group) {
        const RecordedHit& hit = capture.hits[group[0]];
        return std::pair(hit.call, capture.checked_code[hit.code].sites[hit.site].where.line);
    };
    std::stable_sort(groups.begin(), groups.end(),
                     [&](const auto& a, const auto& b) { return order(a) < order(b); });
    FirstSubjects first_subjects;
    for (const std::vector<u32>& group : groups) add_finding(checker, group, first_subjects);
    note_unchecked_kernels(checker);
}

}  // namespace texscope::trace
