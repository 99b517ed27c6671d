#include <algorithm>

#include "instrument/analysis/access.h"
#include "instrument/analysis/places.h"
#include "instrument/analysis/sites.h"

namespace texscope::instrument {
namespace {

void note_unknown_access(const ptx::Instruction& instruction, KernelTraits& traits) {
    const bool has_address = std::any_of(
        instruction.operands.begin(), instruction.operands.end(),
        [](const ptx::Operand& operand) { return operand.kind == ptx::Operand::Kind::address; });
    if (!has_address || instruction.space() == "param" ||
        instruction.is("prefetch prefetchu applypriority createpolicy txq suq"))
        return;
    traits.unknown_accesses.insert(instruction.opcode);
    const bool writes_only_shared = instruction.is("ld ldmatrix stmatrix mbarrier tex tld4 suld") ||
                                    instruction.has("load") ||
                                    (instruction.is("cp") && !instruction.has("bulk"));
    traits.has_unknown_writes = traits.has_unknown_writes || !writes_only_shared;
}

/// `path` holds the functions that are being called, and `done` those that lead to no recursion.
const ptx::Statement* find_recursion(const ptx::Module& module, const ptx::Function& function,
                                     std::set<std::string>& path, std::set<std::string>& done) {
    path.insert(function.name);
    for (const ptx::Statement& statement : function.body) {
        const ptx::Operand* const name = statement.instruction.callee();
        const ptx::Function* const callee = name != nullptr ? module.function(name->text) : nullptr;
        if (callee == nullptr || done.contains(callee->name)) continue;
        if (path.contains(callee->name)) return &statement;
        if (const ptx::Statement* call = find_recursion(module, *callee, path, done)) return call;
    }
    path.erase(function.name);
    done.insert(function.name);
    return nullptr;
}

}  // namespace

bool is_block_barrier(const ptx::Instruction& instruction) {
    if (!instruction.is("bar barrier") ||
        !instruction.modifier_among("warp cluster arrive").empty())
        return false;
    // A reduction has its result first and its predicate last. A further operand counts threads.
    const bool reduces = instruction.has("red");
    return instruction.operands.size() == (reduces ? 3U : 1U) &&
           instruction.operands[reduces ? 1 : 0].bits() == 0;
}

bool is_warp_operation(const ptx::Instruction& instruction) {
    return instruction.is("shfl vote match redux") ||
           (instruction.is("bar") && instruction.has("warp"));
}

KernelTraits find_kernel_traits(const ptx::Module& module, const std::vector<Dataflow>& functions) {
    KernelTraits traits;
    traits.has_lines = !module.files.empty();
    for (const Dataflow& flow : functions) {
        for (const ptx::Statement& statement : flow.function().body) {
            const ptx::Instruction& instruction = statement.instruction;
            if (is_block_barrier(instruction)) {
                traits.has_barriers = true;
            } else if (is_warp_operation(instruction)) {
                traits.has_warp_operations = true;
            } else if (instruction.is("bar barrier mbarrier") ||
                       !instruction.modifier_among("cta").empty()) {
                traits.has_partial_barriers = traits.has_own_ordering = true;
            }
            if (instruction.is("membar fence") ||
                !instruction.modifier_among("acquire release acq_rel").empty())
                traits.has_own_ordering = true;
            if (instruction.is("activemask") ||
                (instruction.has("volatile") && instruction.space() != "global" &&
                 instruction.space() != "local"))
                traits.relies_on_convergence = true;
            if (instruction.is("mapa") ||
                (instruction.is("cvta") && instruction.space() == "param"))
                traits.has_unusual_addresses = true;
            if (!decode_access(flow, instruction)) note_unknown_access(instruction, traits);
        }
        std::set<std::string> path;
        std::set<std::string> done;
        const ptx::Statement* const call = flow.function().is_kernel
                                               ? find_recursion(module, flow.function(), path, done)
                                               : nullptr;
        if (call == nullptr) continue;
        Site site;
        place_site(module, call->location, site);
        traits.recursive_call = site.where;
    }
    return traits;
}

}  // namespace texscope::instrument
