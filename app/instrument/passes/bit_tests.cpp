// ptxas 13.0 turns several tests of one word's bits into one R2P instruction. Where a warp
// operation follows, it also emits a version for a diverged warp, and that version overwrites one
// of R2P's predicates. Unchecked warps seldom get there, but a call to a check lets a warp diverge.
// CUB's radix sort then sorts wrongly. So these tests compare with a zero that ptxas cannot see.
#include <algorithm>

#include "instrument/passes/passes.h"

namespace texscope::instrument {

void separate_bit_tests(const PassContext& context) {
    if (!context.kernel.traits.has_warp_operations) return;
    for (FunctionEdits& function : context.functions) {
        const Dataflow& flow = function.flow;
        for (std::size_t i = 0; i < function.edits.size(); ++i) {
            ptx::Instruction test = flow.at(i);
            if (!test.is("setp") || test.operands.size() < 3 || ptx::is_float_type(test.type()) ||
                flow.source_of(test.operands[2]).bits() != 0)
                continue;
            const std::vector<std::size_t>& makers = flow.definitions(test.operands[1].text);
            if (std::none_of(makers.begin(), makers.end(),
                             [&](std::size_t maker) { return flow.at(maker).is("and"); }))
                continue;
            test.operands[2] = {
                ptx::Operand::Kind::name,
                Code(function, function.edits[i].before)
                    .state_field(ptx::type_bytes(test.type()), offsetof(CheckState, zero))};
            function.edits[i].replacement = std::move(test);
        }
    }
}

}  // namespace texscope::instrument
