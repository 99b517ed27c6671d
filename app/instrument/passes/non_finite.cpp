// Zero times a finite number is zero, and times any other it is NaN. So one multiply-add for each
// value that is read keeps track, with no branch.
#include <algorithm>

#include "instrument/analysis/sites.h"
#include "instrument/analysis/values.h"
#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

bool reads_input(const Dataflow& flow, const ptx::Instruction& instruction) {
    if (instruction.is("cvt")) {
        const ptx::Instruction* const made =
            flow.only_definition(flow.source_of(instruction.operands.back()));
        return instruction.type() == "f32" && instruction.has("f16") &&
               (made == nullptr || !made->is("cvt add sub mul fma"));
    }
    if (instruction.space() == "param") return argument_read_by(flow, instruction).has_value();
    return instruction.is("ld ldu tex tld4 suld atom") &&
           !ptx::is_among(instruction.space(), "shared local");
}

void absorb(Code& code, const Dataflow& flow, const ptx::Instruction& instruction) {
    const std::string guard = instruction.guard ? "@" + to_string(*instruction.guard) + " " : "";
    for (const std::string& name : instruction.written_names()) {
        const int used_bytes = float_use_bytes(flow, name);
        const int bytes = flow.register_bytes(name);
        if (used_bytes == 0 || bytes < 4 || bytes > 8) continue;
        std::vector<std::string> floats{name};
        if (bytes == 8) {
            floats = {code.value(4, "mov.b32", {"0"}), code.value(4, "mov.b32", {"0"})};
            code.line("mov.b64 {{{}, {}}}, {}", floats[0], floats[1], name);
            if (used_bytes == 8) floats.erase(floats.begin());
        } else {
            floats[0] = code.value(4, "mov.b32", {name});
        }
        for (const std::string& value : floats)
            code.line("{0}fma.rn.f32 {1}, {2}, 0f00000000, {1}", guard, taint_register, value);
    }
}

void share_taint(FunctionEdits& function, std::string& text) {
    Code code(function, text);
    const std::string done = code.new_label();
    code.line("@{} bra {}", code.value(0, "setp.num.f32", {taint_register, taint_register}), done);
    code.call("texscope_share_taint", {});
    code.place(done);
}

void track_in(FunctionEdits& function) {
    const Dataflow& flow = function.flow;
    const std::vector<ptx::Statement>& body = flow.function().body;
    // Using a value waits for its load, so that is put off until the last load of a group.
    std::vector<std::size_t> waiting;
    std::size_t last_load = 0;
    bool has_reads = false;
    const auto absorb_waiting = [&] {
        Code code(function, function.edits[last_load].after);
        for (const std::size_t read : waiting) absorb(code, flow, flow.at(read));
        waiting.clear();
    };
    for (std::size_t i = 0; i < body.size(); ++i) {
        const bool is_read = body[i].is_instruction() && reads_input(flow, flow.at(i));
        if (body[i].kind == ptx::Statement::Kind::label ||
            body[i].is("st sust red bra brx ret exit call bar barrier shfl"))
            absorb_waiting();
        if (is_read) waiting.push_back(last_load = i);
        has_reads = has_reads || is_read;
    }
    for (std::size_t i = 0; has_reads && i < body.size(); ++i) {
        const bool starts_call = body[i].text == "{";
        if (starts_call || is_block_barrier(flow.at(i)) || is_warp_operation(flow.at(i)) ||
            (body[i].is("ret") && !flow.function().is_kernel)) {
            share_taint(function, function.edits[i].before);
            function.edits[i].splits_block = true;
        }
    }
}

}  // namespace

void track_non_finite_reads(const PassContext& context) {
    const std::vector<KernelSite>& sites = context.kernel.sites;
    const bool stores_floats = std::any_of(sites.begin(), sites.end(), [](const KernelSite& site) {
        return site.role != SiteRole::shared && site.traits.value != ValueKind::other &&
               !is_cut(site.traits.value);
    });
    for (FunctionEdits& function : context.functions) {
        Code(function, function.at_entry).line(".reg .b32 {0}; mov.b32 {0}, 0", taint_register);
        if (stores_floats && !function.edits.empty()) track_in(function);
    }
}

}  // namespace texscope::instrument
