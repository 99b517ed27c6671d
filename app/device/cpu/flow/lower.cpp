#include <fmt/format.h>

#include <set>

#include <utility>
#include "core/text.h"
#include "device/cpu/flow/flow_graph.h"
#include "ptx/data_layout.h"

namespace texscope::cpu {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::Statement;

/// All that can be passed to a kernel.
constexpr u64 largest_parameter = 32764;

Operand named(std::string name) { return {Operand::Kind::name, std::move(name)}; }
Operand number(i64 value) { return {Operand::Kind::number, std::to_string(value)}; }
Operand group(Operand::Kind kind, std::vector<Operand> parts) {
    return {kind, {}, 0, false, std::move(parts)};
}

class Lowering {
  public:
    Lowering(const ptx::Module& module, const ptx::Function& function)
        : module_(module), function_(function) {}

    LoweredFunction run() && {
        if (!function_.is_kernel) declare_interface();
        for (std::size_t i = 0; i < function_.body.size(); ++i) {
            const Statement& statement = function_.body[i];
            if (statement.declared.space == "param") declare_words(statement.declared);
            if (statement.declared.space == "local") place_local(statement.declared);
            if (statement.declared.space == "reg") lowered_.body.push_back(statement);
            if (i > 0 && statement.text.starts_with(" .branchtargets"))
                branch_tables_[function_.body[i - 1].text] = statement.text;
        }
        for (const Statement& statement : function_.body) {
            if (statement.kind == Statement::Kind::label) lowered_.body.push_back(statement);
            if (statement.is_instruction()) lower_guarded(statement.instruction);
        }
        add("ret", {});
        return std::move(lowered_);
    }

  private:
    void add(std::string_view words, std::vector<Operand> operands,
             std::optional<Operand> guard = {}) {
        const std::vector<std::string_view> parts = split(words, '.');
        lowered_.body.push_back({Statement::Kind::instruction,
                                 {std::move(guard),
                                  std::string(parts[0]),
                                  {parts.begin() + 1, parts.end()},
                                  std::move(operands)}});
    }
    void place(const Operand& label) {
        lowered_.body.push_back({Statement::Kind::label, {}, {}, label.text});
    }
    /// The blank keeps it apart from any name in the PTX.
    Operand new_name() { return named(fmt::format("lowered {}", names_++)); }
    Operand declare(Operand name, const std::string& type) {
        lowered_.body.push_back(
            {Statement::Kind::declaration, {}, {".reg", "reg", type, name.text}});
        return name;
    }
    Operand temporary(const std::string& type) { return declare(new_name(), type); }

    const std::vector<Operand>& declare_words(const ptx::Variable& parameter) {
        if (parameter.space != "param" || parameter.bytes > largest_parameter)
            throw Unsupported(function_.name,
                              "it has a parameter that is too large, or a register");
        std::vector<Operand>& words = words_[parameter.name];
        while (4 * words.size() < parameter.bytes) words.push_back(temporary("b32"));
        return words;
    }

    void place_local(const ptx::Variable& variable) {
        lowered_.local_offsets[variable.name] = ptx::append_aligned(lowered_.local_bytes, variable);
    }

    void declare_interface() {
        for (const auto* variables : {&function_.results, &function_.parameters}) {
            for (const ptx::Variable& variable : *variables) {
                for (const Operand& word : declare_words(variable))
                    lowered_.interface.push_back(word.text);
            }
        }
        std::set<std::string> addressed;
        for (const Statement& statement : function_.body) {
            if (statement.is("mov cvta") && !statement.instruction.operands.empty())
                addressed.insert(statement.instruction.operands.back().text);
        }
        // A parameter whose address is taken moves to local memory.
        for (ptx::Variable parameter : function_.parameters) {
            if (!addressed.contains(parameter.name)) continue;
            const std::vector<Operand> words = std::move(words_.extract(parameter.name).mapped());
            parameter.bytes = 4 * words.size();
            parameter.qualifiers = ".align 16";
            place_local(parameter);
            for (Operand at = named(parameter.name); const Operand& word : words) {
                add("st.local.b32", {group(Operand::Kind::address, {at}), word});
                at.offset += 4;
            }
        }
    }

    void lower_guarded(Instruction instruction) {
        if (!instruction.guard || instruction.is("bra")) return lower_plain(instruction);
        Operand skips = *std::exchange(instruction.guard, std::nullopt);
        skips.is_negated = !skips.is_negated;
        const Operand after = new_name();
        add("bra", {after}, skips);
        lower_plain(instruction);
        place(after);
    }

    void lower_plain(const Instruction& instruction) {
        const std::vector<Operand>& operands = instruction.operands;
        if (instruction.is("call")) return lower_call(instruction);
        if (instruction.is("brx") && operands.size() == 2) return lower_branch_table(instruction);
        if (instruction.is("cp") && instruction.has("async")) return lower_copy(instruction);
        if (instruction.is("ld st") && operands.size() == 2) {
            const Operand& address = operands[instruction.is("ld") ? 1 : 0];
            if (!address.parts.empty() && words_.contains(address.parts[0].text))
                return lower_parameter_access(instruction, address.parts[0]);
        }
        lowered_.body.push_back({Statement::Kind::instruction, instruction});
    }

    void lower_parameter_access(const Instruction& instruction, const Operand& base) {
        const std::vector<Operand>& words = words_.at(base.text);
        const bool loads = instruction.is("ld");
        const u64 bytes = ptx::type_bytes(instruction.type());
        for (u64 at = base.offset;
             const Operand& value : instruction.operands[loads ? 0 : 1].elements()) {
            if (bytes == 0 || bytes > 8 || at > 4 * words.size() || at + bytes > 4 * words.size() ||
                at % std::min<u64>(bytes, 4) != 0)
                refuse(instruction);
            const Operand& word = words[at / 4];
            const Operand shift = number(static_cast<i64>(at % 4 * 8));
            const std::string move = fmt::format("mov.{}", instruction.type());
            if (bytes >= 4) {
                const Operand whole =
                    bytes == 4 ? word : group(Operand::Kind::vector, {word, words[at / 4 + 1]});
                add(move, loads ? std::vector{value, whole} : std::vector{whole, value});
            } else if (loads) {
                add(instruction.type()[0] == 's' ? "bfe.s32" : "bfe.u32",
                    {value, word, shift, number(static_cast<i64>(8 * bytes))});
            } else {
                const Operand widened = temporary("b32");
                add(fmt::format("cvt.u32.u{}", 8 * bytes), {widened, value});
                add("bfi.b32", {word, widened, word, shift, number(static_cast<i64>(8 * bytes))});
            }
            at += bytes;
        }
    }

    Operand words_of(const Instruction& call, const Operand* list) const {
        Operand words = group(Operand::Kind::list, {});
        if (list == nullptr) return words;
        for (const Operand& parameter : list->parts) {
            const auto found = words_.find(parameter.text);
            if (found == words_.end()) refuse(call);
            words.parts.insert(words.parts.end(), found->second.begin(), found->second.end());
        }
        return words;
    }

    void lower_call(const Instruction& call) {
        const Operand* const callee = call.callee();
        if (callee == nullptr) refuse(call);
        const bool has_arguments =
            callee != &call.operands.back() && callee[1].kind == Operand::Kind::list;
        const Operand results = words_of(call, call.has_result() ? call.operands.data() : nullptr);
        const Operand arguments = words_of(call, has_arguments ? callee + 1 : nullptr);
        const ptx::Function* const function = module_.function(callee->text);
        // An indirect call names its prototype last.
        if (function != nullptr || callee + (has_arguments ? 1 : 0) == &call.operands.back())
            return add(function != nullptr && function->is_defined ? "call" : "call.native",
                       {results, *callee, arguments});
        // Each round makes the call for the lanes that have the first lane's target.
        lowered_.has_indirect_calls = true;
        const Operand target = temporary("b64");
        const Operand differs = temporary("pred");
        const Operand again = new_name();
        const Operand called = new_name();
        place(again);
        add("first_lane.b64", {target, *callee});
        add("setp.ne.b64", {differs, target, *callee});
        add("bra", {called}, differs);
        add("call", {results, target, arguments});
        place(called);
        add("bra", {again}, differs);
    }

    void lower_branch_table(const Instruction& branch) {
        const auto table = branch_tables_.find(branch.operands[1].text);
        if (table == branch_tables_.end()) refuse(branch);
        for (i64 index = 0; const std::string_view word : split(table->second, ' ')) {
            if (word.empty() || is_one_of(word, ".branchtargets , ;")) continue;
            const Operand is_chosen = temporary("pred");
            add("setp.eq.u32", {is_chosen, branch.operands[0], number(index++)});
            add("bra", {named(std::string(word))}, is_chosen);
        }
        add("trap", {});
    }

    /// An asynchronous copy is made at once, so there is never anything to wait for.
    void lower_copy(const Instruction& copy) {
        if (!copy.modifier_among("bulk mbarrier").empty()) refuse(copy);
        if (!copy.modifier_among("commit_group wait_group wait_all").empty()) return;
        const std::vector<Operand>& operands = copy.operands;
        const u64 bytes = operands.size() >= 3 ? operands[2].bits().value_or(0) : 0;
        if (bytes == 0 || bytes > 16 || operands[0].parts.empty() || operands[1].parts.empty())
            refuse(copy);
        // A fourth operand counts the bytes to read. The rest are zeros.
        const bool is_partial =
            operands.size() > 3 && !copy.has("L2::cache_hint") && operands[3].bits() != bytes;
        const i64 step = is_partial ? 1 : 4;
        const std::string type = fmt::format("b{}", 8 * step);
        for (i64 done = 0; done < static_cast<i64>(bytes); done += step) {
            Operand to = operands[0];
            Operand from = operands[1];
            to.parts[0].offset += done;
            from.parts[0].offset += done;
            const Operand value = temporary("b32");
            const Operand skipped = new_name();
            if (is_partial) {
                const Operand is_beyond = temporary("pred");
                add("mov.b32", {value, number(0)});
                add("setp.le.u32", {is_beyond, operands[3], number(done)});
                add("bra", {skipped}, is_beyond);
            }
            add("ld.global." + type, {value, from});
            place(skipped);
            add("st.shared." + type, {to, value});
        }
    }

    const ptx::Module& module_;
    const ptx::Function& function_;
    LoweredFunction lowered_;
    /// The registers that stand for each parameter, be it the function's own or one of a call.
    std::map<std::string, std::vector<Operand>> words_;
    std::map<std::string, std::string> branch_tables_;
    int names_ = 0;
};

}  // namespace

LoweredFunction lower(const ptx::Module& module, const ptx::Function& function) {
    return Lowering(module, function).run();
}

}  // namespace texscope::cpu
