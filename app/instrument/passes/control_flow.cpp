#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

constexpr const char* rounds_register = "%texscope_rounds";
/// A loop looks at the clock once in this many rounds.
constexpr u32 rounds_between_polls = 4096;

/// Runs `write` on the code that goes with an instruction, under the instruction's guard.
template <class Write>
void add_guarded(FunctionEdits& function, std::size_t statement, bool is_after,
                 const Write& write) {
    FunctionEdits::Edit& edit = function.edits[statement];
    Code code(function, is_after ? edit.after : edit.before);
    const std::string done = code.new_label();
    code.skip_unless_guard(function.flow.at(statement), done);
    write(code, done);
    code.place(done);
    edit.splits_block = true;
}

void end_thread_if(const PassContext& context, Code& code, const std::string& condition,
                   const std::string& otherwise) {
    code.line("@!{} bra {}", condition, otherwise);
    if (context.kernel.traits.needs_block_records()) code.call("texscope_leave_block", {});
    code.line("exit");
}

/// A call's arguments must stay with it, so code for a call goes in front of their block.
std::size_t start_of_call(const Dataflow& flow, std::size_t statement) {
    for (std::size_t i = statement; flow.at(statement).is("call") && i-- > 0;) {
        const ptx::Statement& earlier = flow.function().body[i];
        if (earlier.text == "{") return i;
        if (earlier.kind == ptx::Statement::Kind::label || earlier.text == "}" ||
            earlier.is("call bra"))
            break;
    }
    return statement;
}

void check_site(const PassContext& context, u32 index) {
    const KernelSite& site = context.kernel.sites[index];
    FunctionEdits& function = context.functions[site.function_index];
    const Code::Argument number{std::to_string(index)};
    add_guarded(
        function, start_of_call(function.flow, site.statement), site.role == SiteRole::barrier,
        [&](Code& code, const std::string& done) {
            if (site.role == SiteRole::barrier)
                return code.call("texscope_after_barrier", {number});
            if (site.role == SiteRole::fault) {
                const Check check =
                    function.flow.at(site.statement).is("trap") ? Check::trap : Check::assertion;
                return end_thread_if(context, code,
                                     code.ask("texscope_before_fault",
                                              {number, {std::to_string(static_cast<int>(check))}}),
                                     done);
            }
            code.line("add.u32 {0}, {0}, {1}", rounds_register,
                      (u64{1} << 32) / rounds_between_polls);
            code.line("@{} bra {}", code.value(0, "setp.ne.u32", {rounds_register, "0"}), done);
            end_thread_if(context, code, code.ask("texscope_check_time", {number}), done);
        });
}

/// Tells the host that the checked kernel is the one that ran.
void note_start(Code& code) {
    const std::string column = code.value(4, "mov.u32", {"%ctaid.x"});
    const std::string is_first = code.value(
        0, "setp.eq.u32",
        {code.value(4, "or.b32", {column, code.value(4, "mov.u32", {"%ctaid.y"})}), "0"});
    code.line("@{} st.global.u32 [{}+{}], 1", is_first,
              code.state_field(8, offsetof(CheckState, counters)),
              offsetof(LaunchCounters, has_run));
}

}  // namespace

void check_control_flow(const PassContext& context) {
    for (u32 index = 0; index < context.kernel.sites.size(); ++index) {
        if (!context.kernel.sites[index].is_access()) check_site(context, index);
    }
    const bool has_records = context.kernel.traits.needs_block_records();
    for (FunctionEdits& function : context.functions) {
        const bool is_kernel = function.flow.function().is_kernel;
        Code entry(function, function.at_entry);
        entry.line(".reg .b32 {0}; mov.b32 {0}, 0", rounds_register);
        if (is_kernel) note_start(entry);
        if (is_kernel && has_records) entry.call("texscope_enter_block", {});
        for (std::size_t i = 0; has_records && i < function.edits.size(); ++i) {
            if (function.flow.at(i).is(is_kernel ? "exit ret" : "exit"))
                add_guarded(function, i, false, [](Code& code, const std::string& /*done*/) {
                    code.call("texscope_leave_block", {});
                });
        }
    }
}

}  // namespace texscope::instrument
