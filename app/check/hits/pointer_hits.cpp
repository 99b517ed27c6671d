#include "check/hits/evidence.h"
#include "core/json.h"

namespace texscope {
namespace {

/// "element 3,150 of 3,150", in units of the access.
std::string element_text(const Evidence& e, u64 bytes) {
    const i64 step = std::max<i64>(e.site.bytes, 1);
    const i64 offset = e.hit.first.offset;
    const u64 distance = offset < 0 ? 0 - static_cast<u64>(offset) : offset;
    const std::string index =
        offset < 0 ? "-" + with_commas((distance + step - 1) / step) : with_commas(distance / step);
    return fmt::format("index {} of {}", index, count_of(bytes / step, "element"));
}

std::string side_text(const Evidence& e) {
    return e.hit.first.offset < 0 ? "before the start of" : "past the end of";
}

Finding stray(const Evidence& e) {
    const HitSubject& subject = e.subject;
    const bool is_named_twice =
        !subject.argument_name.empty() && subject.argument_name != subject.name;
    Finding finding(
        Rule::buffer_out_of_bounds,
        fmt::format("{} goes {} {}, at {}{}", e.access(), side_text(e),
                    is_named_twice ? fmt::format("{} ({})", subject.argument_name, subject.name)
                                   : subject.name,
                    element_text(e, subject.bytes),
                    e.hit.check == hits::Check::stray_into_other && !subject.other_name.empty()
                        ? ", which is in " + subject.other_name
                        : ""),
        e.hit.first.offset < 0
            ? "check the index, which goes below zero; clamp it at the first row and column"
            : "check the index, and that threads beyond the picture return before this line: if (x "
              ">= width || y >= height) return;");
    if (subject.pitch > subject.row_bytes)
        finding.hint =
            "check the index; the pitch counts bytes, so a row starts at (char*)pointer + y * "
            "pitch";
    if (subject.better_format != nullptr && subject.format != nullptr &&
        !subject.format_setting.empty()) {
        const std::string_view name = subject.better_format->name;
        finding.hint =
            fmt::format("the pointer's type does not suit {}; try --{} {}", subject.format->name,
                        subject.format_setting == "format" ? "format" : "output-format", name);
        finding.fix =
            SettingFix{fmt::format("Use {}", name), dump_json({{subject.format_setting, name}})};
    }
    return finding;
}

Finding bad_address(const Evidence& e) {
    const std::string start = fmt::format("{} goes to address {:#x}", e.access(), e.wide_detail());
    if (!e.hit.pointer) {
        return {Rule::kernel_crashed,
                start +
                    ", which is in no allocation; it was skipped, and unchecked it ends the CUDA "
                    "context",
                "look for a pointer that is null, not set, or to host memory; a struct that is "
                "copied to the device keeps its host pointers"};
    }
    if (*e.hit.pointer == 0)
        return {Rule::pointer_invalid,
                fmt::format("{}, as {} is null", start, e.subject.argument_name),
                "check that its allocation worked, and came before the launch"};
    return {Rule::pointer_invalid,
            fmt::format("{}, as {} is {:#x}, which is not device memory", start,
                        e.subject.argument_name, *e.hit.pointer),
            "a kernel needs memory from cudaMalloc; copy host data there with cudaMemcpy. A "
            "cudaArray_t is no pointer"};
}

Finding in_padding(const Evidence& e) {
    const u64 pitch = std::max<u64>(e.subject.pitch, 1);
    return {Rule::row_padding,
            fmt::format("{} goes to byte {} of row {} of {}, whose rows have {} and then padding "
                        "up to the pitch of {}",
                        e.access(), e.hit.first.offset % pitch, e.hit.first.offset / pitch,
                        e.subject.name, count_of(e.subject.row_bytes, "byte"), with_commas(pitch)),
            "a row starts at (char*)pointer + y * pitch, and x must stay below the width"};
}

Finding outside_variable(const Evidence& e, bool is_shared) {
    const std::string name = e.site.variable.empty() ? "the block's shared memory"
                                                     : (contains(e.site.variable, " ")
                                                            ? "the thread's " + e.site.variable
                                                            : "'" + e.site.variable + "'");
    return {is_shared ? Rule::shared_out_of_bounds : Rule::variable_out_of_bounds,
            fmt::format("{} goes {} {}, at {}", e.access(), side_text(e), name,
                        element_text(e, e.detail(2))),
            is_shared ? "check the index against the array's size and the block's; an extern array "
                        "has the size that the launch gives it, in bytes"
                      : "check the index against the array's size"};
}

}  // namespace

std::optional<Finding> explain_pointer_hit(const Evidence& e) {
    switch (e.hit.check) {
        case hits::Check::stray:
        case hits::Check::stray_into_other: return stray(e);
        case hits::Check::bad_address: return bad_address(e);
        case hits::Check::freed_memory:
            return Finding(
                Rule::pointer_invalid,
                fmt::format("{} goes to {}, {}", e.access(), e.subject.name, e.subject.fate),
                "free memory only after the last launch that uses it");
        case hits::Check::misaligned:
            return Finding(
                Rule::misaligned_access,
                fmt::format("{} goes to byte {} of {}, which is no multiple of {}; unchecked, this "
                            "ends the CUDA context",
                            e.access(), e.hit.first.offset, e.subject.name, e.site.bytes),
                "a pointer that is cast to a wider type must be aligned to it; move single "
                "elements, or pad the rows");
        case hits::Check::padding:
        case hits::Check::unwritten_padding: return in_padding(e);
        case hits::Check::outside_variable: return outside_variable(e, false);
        case hits::Check::shared_outside: return outside_variable(e, true);
        default: return std::nullopt;
    }
}

}  // namespace texscope
