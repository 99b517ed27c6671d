// ptxas fuses a `mul` and an `add` that have no rounding mode into one FMA, which rounds once
// instead of twice. It does so only within a basic block, and a check splits the block. So where a
// check comes between the two, this pass makes the choice that ptxas would have made:
//
// - A product is fused if all its uses are sums in its block, and none of these has taken another.
// - Products with one use choose first, and then the first operand of the earliest sum.
#include <algorithm>
#include <tuple>

#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

using ptx::Instruction;
using ptx::Operand;

bool may_contract(const Instruction& instruction, std::string_view opcodes) {
    return instruction.is(opcodes) && ptx::is_float_type(instruction.type()) &&
           instruction.operands.size() == 3 && instruction.modifier_among("rn rz rm rp").empty();
}

Instruction with_rounding(Instruction instruction) {
    instruction.modifiers.insert(instruction.modifiers.begin(), "rn");
    return instruction;
}

struct Term {
    std::size_t sum;
    std::size_t operand;
    bool is_negated;
};

struct Product {
    std::size_t statement;
    std::vector<Term> terms;
};

class Contraction {
  public:
    /// With `parts_all`, every sum is taken to be parted from its product.
    Contraction(FunctionEdits& function, bool parts_all)
        : function_(function), flow_(function.flow) {
        int block = 0;
        int part = 0;
        for (std::size_t i = 0; i < function.edits.size(); ++i) {
            const ptx::Statement& statement = flow_.function().body[i];
            if ((statement.kind == ptx::Statement::Kind::label &&
                 !flow_.uses(statement.text).empty()) ||
                statement.is("bra brx call ret exit") || expands_to_branches(statement.instruction))
                ++block;
            if (parts_all || function.edits[i].splits_block) ++part;
            blocks_.push_back(block);
            parts_.push_back(part);
        }
    }

    void run() {
        std::vector<Product> products;
        for (std::size_t i = 0; i < blocks_.size(); ++i) {
            const Instruction& made = flow_.at(i);
            if (!(may_contract(made, "mul") || is_quotient(made)) || made.guard || made.has("sat"))
                continue;
            Product product{i, {}};
            if (find_terms(i, i, false, product.terms) && !product.terms.empty())
                products.push_back(std::move(product));
        }
        std::stable_sort(products.begin(), products.end(), [](const Product& a, const Product& b) {
            return std::tuple(a.terms.size() > 1, a.terms[0].sum, a.terms[0].operand) <
                   std::tuple(b.terms.size() > 1, b.terms[0].sum, b.terms[0].operand);
        });
        const std::set<std::size_t> affected = affected_sums(products);
        std::set<std::size_t> taken;
        for (const Product& product : products) {
            const auto any_sum_in = [&](const std::set<std::size_t>& sums) {
                return std::any_of(product.terms.begin(), product.terms.end(),
                                   [&](const Term& term) { return sums.contains(term.sum); });
            };
            const bool fuses = !any_sum_in(taken);
            for (const Term& term : fuses ? product.terms : std::vector<Term>())
                taken.insert(term.sum);
            if (!any_sum_in(affected)) continue;
            if (fuses) {
                fuse(product);
            } else if (flow_.at(product.statement).is("mul")) {
                function_.edits[product.statement].replacement =
                    with_rounding(flow_.at(product.statement));
            }
        }
    }

  private:
    /// Under fast math a division ends in a multiplication by the reciprocal.
    static bool is_quotient(const Instruction& made) {
        return made.is("div") && !made.modifier_among("approx full").empty() &&
               made.operands.size() == 3;
    }

    /// Returns whether every use of what `statement` sets is a sum in the product's block.
    bool find_terms(std::size_t product, std::size_t statement, bool is_negated,
                    std::vector<Term>& terms) const {
        const Operand& result = flow_.at(statement).operands[0];
        if (flow_.only_definition(result) == nullptr) return false;
        for (const std::size_t use : flow_.uses(result.text)) {
            const Instruction& user = flow_.at(use);
            if (use <= statement || blocks_[use] != blocks_[product]) return false;
            if (user.is("mov neg") && user.operands.size() == 2 && user.operands[1].is_name()) {
                if (!find_terms(product, use, is_negated != user.is("neg"), terms)) return false;
                continue;
            }
            if (!may_contract(user, "add sub") || user.operands[1].text == user.operands[2].text ||
                user.type() != flow_.at(product).type() ||
                user.has("ftz") != flow_.at(product).has("ftz"))
                return false;
            terms.push_back({use, user.operands[1].text == result.text ? 1U : 2U, is_negated});
        }
        return true;
    }

    /// The sums that a check parts from a product, and those whose choice depends on theirs.
    std::set<std::size_t> affected_sums(const std::vector<Product>& products) const {
        std::set<std::size_t> affected;
        for (std::size_t known = ~std::size_t{0}; known != affected.size();) {
            known = affected.size();
            for (const Product& product : products) {
                const bool is_affected =
                    std::any_of(product.terms.begin(), product.terms.end(), [&](const Term& term) {
                        return parts_[term.sum] != parts_[product.statement] ||
                               affected.contains(term.sum);
                    });
                for (const Term& term : is_affected ? product.terms : std::vector<Term>())
                    affected.insert(term.sum);
            }
        }
        return affected;
    }

    void fuse(const Product& product) {
        const Instruction& made = flow_.at(product.statement);
        const std::string type(made.type());
        const int bytes = ptx::type_bytes(type);
        const std::string copy =
            ptx::is_among(type, "f32 f64") ? "mov." + type : fmt::format("mov.b{}", 8 * bytes);
        Code at_product(function_, function_.edits[product.statement].before);
        const std::string a = at_product.value(bytes, copy, {to_string(made.operands[1])});
        const std::string b = at_product.value(bytes, copy, {to_string(made.operands[2])});
        const auto name = [](const std::string& text) {
            return Operand{Operand::Kind::name, text};
        };
        for (const Term& term : product.terms) {
            Code code(function_, function_.edits[term.sum].before);
            const auto negated_if = [&](bool condition, const std::string& value) {
                return condition ? code.value(bytes, "neg." + type, {value}) : value;
            };
            Instruction sum = flow_.at(term.sum);
            const bool subtracts = sum.is("sub");
            if (is_quotient(made)) {
                // The division moves to its sum, where ptxas fuses it as before.
                Instruction again = made;
                again.operands = {name(function_.temporary(bytes)), name(a), name(b)};
                function_.edits[term.sum].before += to_string(again) + "\n";
                sum.operands[term.operand] =
                    name(negated_if(term.is_negated, again.operands[0].text));
            } else {
                const std::string other =
                    code.value(bytes, copy, {to_string(sum.operands[3 - term.operand])});
                sum.opcode = "fma";
                sum.operands = {
                    sum.operands[0],
                    name(negated_if(term.is_negated != (subtracts && term.operand == 2), a)),
                    name(b), name(negated_if(subtracts && term.operand == 1, other))};
                sum = with_rounding(std::move(sum));
            }
            function_.edits[term.sum].replacement = std::move(sum);
        }
    }

    FunctionEdits& function_;
    const Dataflow& flow_;
    /// For each statement: its basic block, and its part of the function once the checks are in.
    std::vector<int> blocks_, parts_;
};

}  // namespace

bool expands_to_branches(const Instruction& instruction) {
    if (instruction.is("div rem") && !ptx::is_float_type(instruction.type()))
        return ptx::type_bytes(instruction.type()) == 8;
    return instruction.is("div sqrt rcp rsqrt") &&
           (instruction.type() == "f64" || instruction.modifier_among("approx full").empty());
}

void contract_all(FunctionEdits& function) { Contraction(function, true).run(); }

void keep_contraction(const PassContext& context) {
    for (FunctionEdits& function : context.functions) {
        if (!context.module.is_debug) {
            Contraction(function, false).run();
            continue;
        }
        // With -G the original fuses nothing, and the checked kernel is optimised.
        for (std::size_t i = 0; i < function.edits.size(); ++i) {
            if (may_contract(function.flow.at(i), "mul add sub"))
                function.edits[i].replacement = with_rounding(function.flow.at(i));
        }
    }
}

}  // namespace texscope::instrument
