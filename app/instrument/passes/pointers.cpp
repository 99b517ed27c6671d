#include <bit>

#include "instrument/passes/checked_access.h"
#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

void check_global(const PassContext& context, CheckedAccess& checked) {
    Code& code = checked.code;
    const KernelSite& site = checked.site;
    const std::string address = checked.address();
    const std::optional<u32> root = site.origin.only_root();
    std::string offset;
    std::string tracked;
    if (root) {
        const std::size_t limits =
            site.writes() ? offsetof(RootRecord, write_limits) : offsetof(RootRecord, read_limits);
        if (site.writes()) tracked = code.root_field(4, *root, offsetof(RootRecord, tracked));
        offset = code.value(8, "sub.u64",
                            {address, code.root_field(8, *root, offsetof(RootRecord, base))});
        checked.require(
            "lt.u64", offset,
            code.root_field(8, *root, limits + sizeof(u64) * std::countr_zero(site.bytes)));
        if (context.options.has_padded_memory) {
            const std::string inverse =
                code.root_field(8, *root, offsetof(RootRecord, pitch_inverse));
            checked.require("lt.u64", code.value(8, "mul.lo.u64", {offset, inverse}),
                            code.root_field(8, *root, offsetof(RootRecord, row_end)));
        }
    } else {
        auto [base, limit] = checked.load_approval();
        if (site.writes()) {
            tracked =
                code.value(4, "cvt.u32.u64",
                           {code.value(8, "shr.u64", {limit, std::to_string(tracked_shift)})});
            limit =
                code.value(8, "and.b64", {limit, std::to_string((u64{1} << tracked_shift) - 1)});
        }
        offset = code.value(8, "sub.u64", {address, base});
        checked.require("lt.u64", offset, limit);
    }
    checked.require_aligned(code.value(4, "cvt.u32.u64", {address}));
    checked.require_plain_value();
    site.writes() ? checked.end_test(tracked, offset) : checked.end_test();

    std::vector<Code::Argument> arguments{
        {checked.number},
        {root ? code.root_field(4, *root, offsetof(RootRecord, storage)) : "-1"},
        {address, 8}};
    for (Code::Argument& word : checked.stored_value()) arguments.push_back(std::move(word));
    arguments.push_back({taint_register});
    checked.finish(code.ask("texscope_check_pointer", arguments));
}

/// The variable that the address is derived from, if this function can name it.
const Root* variable_of(const PassContext& context, const KernelSite& site) {
    const Root* const root =
        site.origin.only_root() ? &context.kernel.roots[*site.origin.only_root()] : nullptr;
    return root != nullptr && !root->is_argument() &&
                   root->owner.value_or(site.function_index) == site.function_index
               ? root
               : nullptr;
}

std::string address_in_space(CheckedAccess& checked, std::string_view space) {
    const std::string address = checked.address();
    return checked.site.traits.is_generic
               ? checked.code.value(8, fmt::format("cvta.to.{}.u64", space), {address})
               : address;
}

void check_shared(const PassContext& context, CheckedAccess& checked) {
    Code& code = checked.code;
    std::vector<Code::Argument> arguments{
        {checked.number},
        {code.value(4, "cvt.u32.u64", {address_in_space(checked, "shared")})},
        {"0"},
        {"-1"}};
    if (const Root* variable = variable_of(context, checked.site);
        variable != nullptr && variable->space == "shared") {
        arguments[2].value = code.value(4, "mov.u32", {variable->variable});
        arguments[3].value = code.value(
            4, "mov.u32",
            {variable->bytes > 0 ? std::to_string(variable->bytes) : "%dynamic_smem_size"});
    }
    for (Code::Argument& word : checked.stored_value()) arguments.push_back(std::move(word));
    checked.finish(code.ask("texscope_check_shared", arguments));
}

void check_bounded_variable(const PassContext& context, CheckedAccess& checked) {
    Code& code = checked.code;
    const Root& variable = *variable_of(context, checked.site);
    const std::string address = address_in_space(checked, variable.space);
    const std::string offset =
        code.value(8, "sub.s64", {address, code.value(8, "mov.u64", {variable.variable})});
    // Addresses in these spaces have 32 bits, whatever the register's size.
    const std::string low = code.value(4, "cvt.u32.u64", {offset});
    checked.require("lt.u32", low,
                    std::to_string(variable.bytes < checked.site.bytes
                                       ? 0
                                       : variable.bytes - checked.site.bytes + 1));
    checked.require_aligned(code.value(4, "cvt.u32.u64", {address}));
    checked.end_test();
    code.call("texscope_report_index", {{checked.number},
                                        {code.value(8, "cvt.s64.s32", {low}), 8},
                                        {std::to_string(variable.bytes)}});
    checked.finish({});
}

}  // namespace

void check_pointers(const PassContext& context) {
    for (u32 index = 0; index < context.kernel.sites.size(); ++index) {
        const SiteRole role = context.kernel.sites[index].role;
        if (role > SiteRole::bounded_variable) continue;
        CheckedAccess checked(context, index);
        if (role == SiteRole::global) check_global(context, checked);
        if (role == SiteRole::shared) check_shared(context, checked);
        if (role == SiteRole::bounded_variable) check_bounded_variable(context, checked);
    }
}

}  // namespace texscope::instrument
