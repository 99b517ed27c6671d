#include "device/cpu/flow/flow_graph.h"

#include <set>
#include <utility>

namespace texscope::cpu {
namespace {

/// LLVM's time for a basic block grows faster than its length.
constexpr std::size_t longest_block = 64;

bool returns_to_worker(const ptx::Instruction& instruction) {
    return instruction.is("bar barrier shfl vote match redux elect exit") ||
           (instruction.is("call") && !instruction.has("native"));
}

class GraphBuilder {
  public:
    explicit GraphBuilder(const LoweredFunction& function) : function_(function) {
        widths_[carry_register] = 1;
        for (const ptx::Statement& statement : function.body) {
            const ptx::Variable& declared = statement.declared;
            const int bits = declared.type == "pred" ? 1 : 8 * ptx::type_bytes(declared.type);
            if (declared.space == "reg" && declared.qualifiers.find(".v") == std::string::npos)
                (declared.registers ? range_widths_ : widths_)[declared.name] = bits;
            if (statement.is("bra") && !statement.instruction.operands.empty())
                targets_.insert(statement.instruction.operands[0].text);
        }
        for (u32 word = 0; const std::string& name : function.interface)
            graph_.registers[*number_of(name)].interface_word = word++;
    }

    FlowGraph build() && {
        graph_.blocks.emplace_back();
        // The entry is no loop's header.
        continue_in_new_block();
        for (const ptx::Statement& statement : function_.body) {
            if (statement.kind == ptx::Statement::Kind::label && targets_.contains(statement.text))
                labels_[statement.text] = continue_in_new_block();
            if (statement.is_instruction()) add(statement.instruction);
        }
        for (const auto& [block, position, label] : branches_) {
            if (!labels_.contains(label)) throw ptx::PtxError("there is no label " + label);
            graph_.blocks[block].successors[position] = labels_[label];
        }
        return std::move(graph_);
    }

  private:
    /// Registers get their numbers when they are first used, as most that are declared never are.
    std::optional<u32> number_of(const std::string& name) {
        if (const auto known = graph_.register_numbers.find(name);
            known != graph_.register_numbers.end())
            return known->second;
        int bits = widths_.contains(name) ? widths_[name] : 0;
        for (std::size_t stem = name.size();
             bits == 0 && stem > 0 && std::isdigit(name[stem - 1]) != 0;) {
            const auto range = range_widths_.find(name.substr(0, --stem));
            if (range != range_widths_.end()) bits = range->second;
        }
        if (bits == 0 || bits > 64) return std::nullopt;
        graph_.registers.push_back({bits});
        return graph_.register_numbers[name] = static_cast<u32>(graph_.registers.size() - 1);
    }

    std::vector<u32> numbers_of(const std::vector<std::string>& names) {
        std::vector<u32> numbers;
        for (const std::string& name : names) {
            if (const std::optional<u32> number = number_of(name)) numbers.push_back(*number);
        }
        return numbers;
    }

    u32 continue_in_new_block() {
        const auto next = static_cast<u32>(graph_.blocks.size());
        graph_.blocks.back().successors = {next};
        graph_.blocks.emplace_back();
        return next;
    }

    void add_branch(const ptx::Instruction& branch) {
        if (branch.operands.size() != 1) refuse(branch);
        const u32 next = continue_in_new_block();
        Block& block = graph_.blocks[next - 1];
        branches_.push_back({next - 1, 0, branch.operands[0].text});
        if (!branch.guard) return;
        const std::optional<u32> condition = number_of(branch.guard->text);
        if (!condition || graph_.registers[*condition].bits != 1) refuse(branch);
        block.condition = *condition;
        block.successors.push_back(next);
        branches_.back().position = branch.guard->is_negated ? 1 : 0;
    }

    void add(const ptx::Instruction& instruction) {
        if (instruction.is("bra")) return add_branch(instruction);
        if (instruction.is("ret")) return void(graph_.blocks.emplace_back());
        Step step{instruction, Phase::whole, numbers_of(instruction.read_names()),
                  numbers_of(instruction.written_names())};
        if (instruction.is("addc subc madc")) step.reads.push_back(*number_of(carry_register));
        if (instruction.has("cc")) step.writes.push_back(*number_of(carry_register));
        if (returns_to_worker(instruction)) {
            graph_.blocks.back().steps.push_back(
                {instruction, Phase::request, std::exchange(step.reads, {})});
            continue_in_new_block();
            step.phase = Phase::result;
        }
        graph_.blocks.back().steps.push_back(std::move(step));
        if (instruction.is("exit trap")) return void(graph_.blocks.emplace_back());
        if (graph_.blocks.back().steps.size() >= longest_block) continue_in_new_block();
    }

    struct Branch {
        u32 block;
        u32 position;
        std::string label;
    };

    const LoweredFunction& function_;
    FlowGraph graph_;
    std::unordered_map<std::string, int> widths_, range_widths_;
    std::set<std::string> targets_;
    std::unordered_map<std::string, u32> labels_;
    std::vector<Branch> branches_;
};

}  // namespace

void refuse(const ptx::Instruction& instruction) {
    const std::string name = mnemonic(instruction);
    std::string what = "this instruction, or these operands";
    if (instruction.is("wmma mma wgmma ldmatrix stmatrix movmatrix tcgen05")) what = "tensor cores";
    if (instruction.is("mbarrier cp tensormap")) what = "asynchronous barriers and bulk copies";
    if (instruction.is("mapa getctarank") || name.find("cluster") != std::string::npos)
        what = "clusters";
    throw Unsupported(name, "it does not support " + what);
}

FlowGraph build_flow_graph(const LoweredFunction& function) {
    return GraphBuilder(function).build();
}

}  // namespace texscope::cpu
