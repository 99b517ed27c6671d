#include "instrument/analysis/origins.h"

#include <fmt/format.h>

#include <algorithm>

namespace texscope::instrument {
namespace {

std::string key_of(std::size_t function, const std::string& name) {
    return fmt::format("{}:{}", function, name);
}

const ptx::Operand* address_base(const ptx::Instruction& instruction) {
    for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind == ptx::Operand::Kind::address) return operand.parts.data();
    }
    return nullptr;
}

}  // namespace

std::optional<Root> argument_read_by(const Dataflow& kernel, const ptx::Instruction& load) {
    const ptx::Operand* const base = address_base(load);
    if (!kernel.function().is_kernel || load.opcode != "ld" || load.space() != "param" ||
        base == nullptr)
        return std::nullopt;
    const std::optional<ptx::Operand> address = kernel.fixed_address(*base);
    const std::vector<ptx::Variable>& parameters = kernel.function().parameters;
    for (u32 i = 0; address && i < parameters.size(); ++i) {
        if (parameters[i].name == address->text &&
            static_cast<u64>(address->offset) < parameters[i].bytes)
            return Root{{}, {}, 0, {}, i, static_cast<u32>(address->offset)};
    }
    return std::nullopt;
}

Origins::Origins(const ptx::Module& module, const std::vector<Dataflow>& functions)
    : module_(module), functions_(functions) {
    const auto each_instruction = [&](const auto& visit) {
        for (std::size_t function = 0; function < functions.size(); ++function) {
            for (const ptx::Statement& statement : functions[function].function().body) {
                if (statement.is_instruction()) visit(function, statement.instruction);
            }
        }
    };
    each_instruction([&](std::size_t function, const ptx::Instruction& instruction) {
        if (instruction.callee() != nullptr) link_call(function, instruction);
    });
    each_instruction([&](std::size_t function, const ptx::Instruction& instruction) {
        add_flows(function, instruction);
    });
    spread_pointers();
    spread_roots();
}

std::size_t Origins::node(const std::string& key) {
    const auto [entry, is_new] = keys_.try_emplace(key, nodes_.size());
    if (is_new) nodes_.emplace_back();
    return entry->second;
}

std::size_t Origins::node(std::size_t function, const ptx::Operand& operand) {
    const std::size_t known = nodes_.size();
    const std::size_t index = node(operand.is_name() ? key_of(function, operand.text) : "number");
    if (index < known || !operand.is_name()) return index;
    const ptx::Variable* const own = functions_[function].declaration(operand.text);
    const ptx::Variable* const variable = own != nullptr ? own : module_.variable(operand.text);
    if (variable != nullptr && variable->space != "reg")
        nodes_[index] = {{{root_of_variable(
                             *variable, own != nullptr ? std::optional(function) : std::nullopt)}},
                         true};
    return index;
}

std::size_t Origins::parameter_node(std::size_t function, const std::string& name, i64 offset) {
    const auto alias = aliases_.find(key_of(function, name));
    return node(fmt::format(
        "{}+{}", alias != aliases_.end() ? alias->second : key_of(function, name), offset));
}

u32 Origins::root_index(const Root& root) {
    auto found = std::find(roots_.begin(), roots_.end(), root);
    if (found == roots_.end()) found = roots_.insert(found, root);
    return static_cast<u32>(found - roots_.begin());
}

u32 Origins::root_of_variable(const ptx::Variable& variable, std::optional<std::size_t> owner) {
    return root_index({variable.name, variable.space, variable.bytes, owner});
}

void Origins::link_call(std::size_t function, const ptx::Instruction& call) {
    const ptx::Function* const callee = module_.function(call.callee()->text);
    has_indirect_calls_ = has_indirect_calls_ || callee == nullptr;
    if (callee == nullptr || !callee->is_defined) return;
    const auto index = static_cast<std::size_t>(callee - module_.functions.data());
    for (const ptx::Operand& list : call.operands) {
        const bool is_result = &list < call.callee();
        const std::vector<ptx::Variable>& formals =
            is_result ? callee->results : callee->parameters;
        for (std::size_t i = 0; i < std::min(list.parts.size(), formals.size()); ++i) {
            const ptx::Operand& actual = list.parts[i];
            if (functions_[function].register_bytes(actual.text) == 0) {
                aliases_[key_of(function, actual.text)] = key_of(index, formals[i].name);
                continue;
            }
            const std::size_t formal = formals[i].space == "reg"
                                           ? node(key_of(index, formals[i].name))
                                           : parameter_node(index, formals[i].name, 0);
            const std::size_t own = node(function, actual);
            flows_.push_back({is_result ? own : formal, {is_result ? formal : own}});
        }
    }
}

void Origins::add_parameter_flows(std::size_t function, const ptx::Instruction& access) {
    const Dataflow& flow = functions_[function];
    const bool is_load = access.opcode == "ld";
    const std::optional<ptx::Operand> address = flow.fixed_address(*address_base(access));
    std::optional<Root> argument = argument_read_by(flow, access);
    // A struct that is passed on may be copied in pieces that are not followed.
    const bool is_followed = address && !has_indirect_calls_ &&
                             flow.declaration(address->text) != nullptr &&
                             flow.declaration(address->text)->dimensions.empty() &&
                             (flow.definitions(address->text).empty() ||
                              aliases_.contains(key_of(function, address->text)));
    for (i64 offset = 0;
         const ptx::Operand& element : access.operands[is_load ? 0 : 1].elements()) {
        const std::size_t value = node(function, element);
        if (argument) {
            nodes_[value].origin.roots.insert(root_index(*argument));
            argument->offset += 8;
        } else if (is_followed) {
            const std::size_t slot =
                parameter_node(function, address->text, address->offset + offset);
            flows_.push_back({is_load ? value : slot, {is_load ? slot : value}});
        } else if (is_load) {
            nodes_[value].origin.has_unknown = true;
        }
        offset += 8;
    }
}

void Origins::add_flows(std::size_t function, const ptx::Instruction& instruction) {
    const std::vector<ptx::Operand>& operands = instruction.operands;
    if (instruction.is("ld st") && instruction.space() == "param" &&
        ptx::type_bytes(instruction.type()) == 8 && operands.size() > 1 &&
        address_base(instruction) != nullptr)
        return add_parameter_flows(function, instruction);
    const std::vector<std::string_view> types = instruction.types();
    if (!instruction.has_result() || std::any_of(types.begin(), types.end(), ptx::is_float_type) ||
        instruction.is("mul mul24 shl shr div rem abs popc clz setp"))
        return;
    const bool is_plain = operands.size() > 1 && std::all_of(operands.begin(), operands.end(),
                                                             [](const ptx::Operand& operand) {
                                                                 return operand.parts.empty();
                                                             });
    if (!is_plain || !instruction.is("mov cvta cvt add sub mad and or xor not neg min max selp")) {
        for (const std::string& name : instruction.written_names()) {
            if (functions_[function].register_bytes(name) >= 8)
                nodes_[node(key_of(function, name))].origin.has_unknown = true;
        }
        return;
    }
    Flow flow{node(function, operands[0]), {}, instruction.is("add sub")};
    for (std::size_t i = instruction.is("mad") ? 3 : 1; i < operands.size(); ++i)
        flow.from.push_back(node(function, operands[i]));
    if (instruction.is("cvta")) nodes_[flow.to].is_pointer = true;
    flows_.push_back(std::move(flow));
}

void Origins::spread_pointers() {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const Flow& flow : flows_) {
            for (const std::size_t from : flow.from) {
                if (nodes_[from].is_pointer && !nodes_[flow.to].is_pointer)
                    has_changed = nodes_[flow.to].is_pointer = true;
            }
        }
    }
}

/// In a sum with a pointer, the other term is an offset. The difference of two pointers keeps both
/// roots, as a compiler may add it to a third to reach either.
void Origins::spread_roots() {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (const Flow& flow : flows_) {
            const bool adds_to_pointer =
                flow.is_sum &&
                std::any_of(flow.from.begin(), flow.from.end(),
                            [&](std::size_t from) { return nodes_[from].is_pointer; });
            Origin& to = nodes_[flow.to].origin;
            for (const std::size_t from : flow.from) {
                if (from == flow.to || (adds_to_pointer && !nodes_[from].is_pointer)) continue;
                const Origin& more = nodes_[from].origin;
                const std::size_t before = to.roots.size();
                to.roots.insert(more.roots.begin(), more.roots.end());
                has_changed = has_changed || to.roots.size() != before ||
                              (more.has_unknown && !to.has_unknown);
                to.has_unknown = to.has_unknown || more.has_unknown;
            }
        }
    }
}

}  // namespace texscope::instrument
