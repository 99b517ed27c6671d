#include "instrument/passes/checked_access.h"

#include "instrument/analysis/values.h"

namespace texscope::instrument {

std::string address_of(const PassContext& context, Code& code, const ptx::Operand& base) {
    const auto borrowed = context.borrowed_variables.find(base.text);
    if (borrowed == context.borrowed_variables.end()) return code.wide(base);
    return code.value(8, "add.s64",
                      {code.root_field(8, borrowed->second, offsetof(RootRecord, address)),
                       std::to_string(base.offset)});
}

CheckedAccess::CheckedAccess(const PassContext& context, u32 index)
    : site(context.kernel.sites[index]),
      function(context.functions[site.function_index]),
      instruction(function.flow.at(site.statement)),
      access(decode_access(function.flow, instruction).value()),
      number(std::to_string(index)),
      code(function, function.edits[site.statement].before),
      context_(context),
      index_(index),
      run_(function.label()),
      done_(function.label()) {
    code.skip_unless_guard(instruction, done_);
    if (context.kernel.traits.relies_on_convergence)
        code.line("activemask.b32 {}", lanes_ = function.temporary(4));
    if (context.kernel.traits.needs_block_records() && !context.kernel.traits.is_library &&
        site.writes() && site.role != SiteRole::shared)
        code.call("texscope_before_write", {{number}});
}

void CheckedAccess::require(std::string_view comparison, std::string_view a, std::string_view b) {
    const std::size_t dot = comparison.find('.');
    passes_ = passes_.empty() ? code.value(0, fmt::format("setp.{}", comparison), {a, b})
                              : code.value(0,
                                           fmt::format("setp.{}.and{}", comparison.substr(0, dot),
                                                       comparison.substr(dot)),
                                           {a, b, passes_});
}

void CheckedAccess::require_below(std::string_view value, std::string_view limit) {
    require("lt.f32", code.value(4, "abs.f32", {value}), limit);
}

void CheckedAccess::require_aligned(const std::string& low_word) {
    if (site.bytes > 1)
        require("eq.u32", code.value(4, "and.b32", {low_word, std::to_string(site.bytes - 1)}),
                "0");
}

std::string CheckedAccess::value_before_store() {
    std::string widest;
    for (const ptx::Operand& value : access.values) {
        const auto wide = value_before_narrowing(function.flow, value, access.element_bytes);
        if (!wide) continue;
        const std::string word = function.flow.register_bytes(wide->text) == 2
                                     ? code.value(4, "cvt.s32.s16", {wide->text})
                                     : code.word(*wide);
        widest = widest.empty() ? word : code.value(4, "max.u32", {widest, word});
    }
    return widest;
}

void CheckedAccess::require_plain_value() {
    const ValueKind kind = site.traits.value;
    if (kind == ValueKind::other) return;
    if (is_cut(kind))
        return require("lt.u32", value_before_store(),
                       std::to_string(1 << 8 * access.element_bytes));
    const std::vector<Code::Argument> words = code.packed(access);
    // The high word of a double that is not finite is no finite float either.
    for (u32 i = kind == ValueKind::doubles ? 1 : 0; 4 * i < site.bytes;
         i += kind == ValueKind::doubles ? 2 : 1) {
        if (kind != ValueKind::halves) {
            require_below(words[i].value, "0f7F800000");
            continue;
        }
        const std::string exponents = code.value(4, "and.b32", {words[i].value, "0x7c007c00"});
        const std::string carried = code.value(4, "add.u32", {exponents, "0x04000400"});
        require("eq.u32", code.value(4, "and.b32", {carried, "0x80008000"}), "0");
    }
}

std::pair<std::string, std::string> CheckedAccess::load_approval() {
    const std::string approvals = code.state_field(8, offsetof(CheckState, approvals));
    std::pair halves{function.temporary(8), function.temporary(8)};
    code.line("ld.global.ca.v2.b64 {{{}, {}}}, [{}+{}]", halves.first, halves.second, approvals,
              index_ * sizeof(Approval));
    return halves;
}

std::string CheckedAccess::address() { return address_of(context_, code, access.subject); }

void CheckedAccess::end_test() {
    if (!passes_.empty()) code.line("@{} bra {}", passes_, run_);
}

void CheckedAccess::end_test(const std::string& tracked, const std::string& offset) {
    const std::string failed = code.new_label();
    code.line("@!{} bra {}", passes_, failed);
    code.line("@{} bra {}", code.value(0, "setp.eq.u32", {tracked, "0"}), run_);
    std::vector<Code::Argument> arguments{{number}, {tracked}, {offset, 8}};
    for (Code::Argument& word : code.packed(access)) arguments.push_back(std::move(word));
    code.call("texscope_track_store", arguments);
    code.line("bra {}", run_);
    code.place(failed);
}

std::vector<Code::Argument> CheckedAccess::stored_value() {
    if (!site.writes()) return std::vector<Code::Argument>(4, {"0"});
    std::vector<Code::Argument> words = code.packed(access);
    if (is_cut(site.traits.value)) words[3].value = value_before_store();
    return words;
}

void CheckedAccess::finish(const std::string& is_allowed) {
    const auto reconverge = [&] {
        if (!lanes_.empty()) code.line("bar.warp.sync {}", lanes_);
    };
    if (!is_allowed.empty()) code.line("@{} bra {}", is_allowed, run_);
    for (const std::string& name : instruction.written_names()) {
        const int bytes = function.flow.register_bytes(name);
        if (bytes == 1) code.line("cvt.u8.u32 {}, 0", name);
        if (bytes != 1 && name != "_")
            code.line("mov.{} {}, 0", bytes == 0 ? "pred" : fmt::format("b{}", 8 * bytes), name);
    }
    reconverge();
    code.line("bra {}", done_);
    code.place(run_);
    reconverge();
    FunctionEdits::Edit& edit = function.edits[site.statement];
    Code(function, edit.after).place(done_);
    edit.splits_block = true;
}

}  // namespace texscope::instrument
