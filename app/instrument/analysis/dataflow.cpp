#include "instrument/analysis/dataflow.h"

namespace texscope::instrument {
namespace {

/// Chains of copies are short. A limit ends the walk where they form a circle.
constexpr int longest_chain = 64;

const std::vector<std::size_t>& entry_or_none(
    const std::unordered_map<std::string, std::vector<std::size_t>>& map, const std::string& name) {
    static const auto& nothing = *new std::vector<std::size_t>;
    const auto found = map.find(name);
    return found != map.end() ? found->second : nothing;
}

}  // namespace

Dataflow::Dataflow(const ptx::Function& function) : function_(function) {
    for (const auto* list : {&function.parameters, &function.results}) {
        for (const ptx::Variable& parameter : *list) declarations_[parameter.name] = &parameter;
    }
    for (std::size_t i = 0; i < function.body.size(); ++i) {
        const ptx::Statement& statement = function.body[i];
        if (statement.kind == ptx::Statement::Kind::label) labels_[statement.text] = i;
        if (statement.kind == ptx::Statement::Kind::declaration)
            declarations_[statement.declared.name + (statement.declared.registers ? "<" : "")] =
                &statement.declared;
        for (const std::string& name : statement.instruction.written_names())
            definitions_[name].push_back(i);
        for (const std::string& name : statement.instruction.read_names()) uses_[name].push_back(i);
    }
}

const ptx::Variable* Dataflow::declaration(const std::string& name) const {
    auto found = declarations_.find(name);
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    if (found == declarations_.end() && digits < name.size())
        found = declarations_.find(name.substr(0, digits) + "<");
    return found != declarations_.end() ? found->second : nullptr;
}

int Dataflow::register_bytes(const std::string& name) const {
    const ptx::Variable* const declared = declaration(name);
    return declared != nullptr && declared->space == "reg" ? static_cast<int>(declared->bytes) : 0;
}

const std::vector<std::size_t>& Dataflow::definitions(const std::string& name) const {
    return entry_or_none(definitions_, name);
}

const std::vector<std::size_t>& Dataflow::uses(const std::string& name) const {
    return entry_or_none(uses_, name);
}

const ptx::Instruction* Dataflow::only_definition(const ptx::Operand& operand) const {
    const std::vector<std::size_t>& found = definitions(operand.text);
    return operand.is_name() && found.size() == 1 && !at(found[0]).guard ? &at(found[0]) : nullptr;
}

ptx::Operand Dataflow::source_of(ptx::Operand operand) const {
    for (int step = 0; step < longest_chain; ++step) {
        const ptx::Instruction* const copy = only_definition(operand);
        if (copy == nullptr || copy->opcode != "mov" || copy->operands.size() != 2 ||
            !copy->operands[0].is_name() || !copy->operands[1].parts.empty())
            break;
        operand = copy->operands[1];
    }
    return operand;
}

std::optional<ptx::Operand> Dataflow::fixed_address(ptx::Operand base) const {
    u64 offset = 0;
    for (int step = 0; step < longest_chain && base.is_name(); ++step) {
        offset += base.offset;
        if (register_bytes(base.text) == 0)
            return ptx::Operand{base.kind, base.text, static_cast<i64>(offset)};
        const ptx::Instruction* const made = only_definition(base);
        if (made == nullptr || !made->is("mov cvta add") || made->operands.size() < 2) break;
        const std::optional<u64> added = made->is("add") ? made->operands.back().bits() : 0;
        if (!added) break;
        offset += *added;
        base = made->operands[1];
    }
    return std::nullopt;
}

std::optional<std::size_t> Dataflow::label(const std::string& name) const {
    const auto found = labels_.find(name);
    return found != labels_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<bool> Dataflow::reachable_after(std::size_t statement) const {
    std::vector<bool> reached(function_.body.size());
    for (std::vector<std::size_t> starts{statement + 1}; !starts.empty();) {
        std::size_t i = starts.back();
        starts.pop_back();
        for (; i < reached.size() && !reached[i]; ++i) {
            reached[i] = true;
            const ptx::Instruction& instruction = at(i);
            if (instruction.is("bra") && !instruction.operands.empty())
                starts.push_back(label(instruction.operands[0].text).value_or(reached.size()));
            if (instruction.is("bra ret exit") && !instruction.guard) break;
        }
    }
    return reached;
}

}  // namespace texscope::instrument
