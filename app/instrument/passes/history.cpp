#include "instrument/passes/checked_access.h"
#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

constexpr const char* traced_predicate = "%texscope_traced";

void record_site(const PassContext& context, u32 index) {
    const KernelSite& site = context.kernel.sites[index];
    FunctionEdits& function = context.functions[site.function_index];
    const ptx::Instruction& instruction = function.flow.at(site.statement);
    const Access access = decode_access(function.flow, instruction).value();
    FunctionEdits::Edit& edit = function.edits[site.statement];

    // The access may overwrite its own operands, so they are copied before anything else is done.
    std::string copies;
    Code before(function, copies);
    std::vector<Code::Argument> arguments{
        {std::to_string(index)},
        {address_of(context, before, access.subject), 8},
        {"0"},
        {"0"},
        {"0"},
        {"0"},
        {access.level_choice == LevelChoice::gradient ? "0x7fffffff" : "0"}};
    for (std::size_t axis = 0; axis < access.coordinates.size(); ++axis)
        arguments[2 + axis].value = before.word(access.coordinates[axis]);
    if (access.layer) arguments[5].value = before.word(*access.layer);
    if (access.level_choice == LevelChoice::given)
        arguments[6].value = before.word(access.level[0]);
    edit.before.insert(0, copies);

    Code after(function, edit.after);
    const std::string done = after.new_label();
    after.line("@!{} bra {}", traced_predicate, done);
    after.skip_unless_guard(instruction, done);
    for (Code::Argument& word : after.packed(access)) arguments.push_back(std::move(word));
    after.call("texscope_trace_access", arguments);
    after.place(done);
}

}  // namespace

void record_history(const PassContext& context) {
    if (!context.options.records_history) return;
    for (FunctionEdits& function : context.functions) {
        Code entry(function, function.at_entry);
        entry.line(".reg .pred {}", traced_predicate);
        entry.line("mov.pred {}, {}", traced_predicate, entry.ask("texscope_is_traced", {}));
    }
    for (u32 index = 0; index < context.kernel.sites.size(); ++index) {
        const SiteRole role = context.kernel.sites[index].role;
        if (role == SiteRole::global || role == SiteRole::fetch || role == SiteRole::surface)
            record_site(context, index);
    }
}

}  // namespace texscope::instrument
