// A PTX function as basic blocks, in the form that is translated.
#pragma once

#include <unordered_map>

#include "ptx/module.h"

namespace texscope::cpu {

/// PTX that the CPU device cannot run. `subject` is a mnemonic or a name, by which the line is
/// found.
class Unsupported : public ptx::PtxError {
  public:
    Unsupported(std::string what_it_is, const std::string& why)
        : PtxError(why), subject(std::move(what_it_is)) {}
    std::string subject;
};

[[noreturn]] void refuse(const ptx::Instruction& instruction);

/// A function in which parameters are registers, and branches have one target.
struct LoweredFunction {
    std::vector<ptx::Statement> body;
    /// The words of the results, and then of the parameters.
    std::vector<std::string> interface;
    std::map<std::string, u64> local_offsets;
    u64 local_bytes = 0;
    bool has_indirect_calls = false;
};

/// A call then has the operands (result words), callee, (argument words). It is `call.native` if
/// the module does not define the callee. Throws PtxError.
LoweredFunction lower(const ptx::Module& module, const ptx::Function& function);

/// An instruction that returns to the worker ends its block with a request, and starts the next
/// with the result.
enum class Phase { whole, request, result };

/// It has no guard.
struct Step {
    ptx::Instruction instruction;
    Phase phase = Phase::whole;
    std::vector<u32> reads, writes;
};

struct Block {
    std::vector<Step> steps;
    /// None if the lanes return. With two, the first is for lanes whose condition holds.
    std::vector<u32> successors;
    u32 condition = 0;  // a register
    /// Whether other lanes get their turn before the loop goes round.
    bool yields = false;
};

struct Register {
    int bits = 0;  // 1 for a predicate
    /// Its place among LoweredFunction::interface.
    std::optional<u32> interface_word;
};

struct FlowGraph {
    std::vector<Block> blocks;  // the entry first
    std::vector<Register> registers;
    std::unordered_map<std::string, u32> register_numbers;
};

/// The register that stands for the flag of `add.cc` and the like.
constexpr const char* carry_register = "%carry flag";

/// Throws PtxError.
FlowGraph build_flow_graph(const LoweredFunction& function);

/// Leaves out blocks that are never reached, and orders the rest so that every branch goes forward
/// but one for each loop. That one is in an empty block, which comes after all others of the loop.
void order_blocks(FlowGraph& graph);

}  // namespace texscope::cpu
