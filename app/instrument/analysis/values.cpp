#include "instrument/analysis/values.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace texscope::instrument {
namespace {

using ptx::Instruction;
using ptx::Operand;

bool converts_floats(const Instruction& instruction) {
    const std::vector<std::string_view> types = instruction.types();
    return std::any_of(types.begin(), types.end(), ptx::is_float_type);
}

/// Whether it only moves, packs or cuts bits.
bool moves_bits(const Instruction& instruction) {
    return instruction.is("mov prmt") || (instruction.is("cvt") && !converts_floats(instruction));
}

/// Walks from a value to what it is made of. `visit` gets each operand, with the instruction that
/// sets it if there is one, and returns whether to go on to that instruction's operands.
template <class Visit>
void walk_back(const Dataflow& flow, const Operand& value, const Visit& visit) {
    std::set<std::string> visited;
    for (std::vector<Operand> pending{value}; !pending.empty();) {
        const Operand operand = std::move(pending.back());
        pending.pop_back();
        if (!visited.insert(operand.text).second) continue;
        if (flow.definitions(operand.text).empty()) visit(operand, nullptr);
        for (const std::size_t statement : flow.definitions(operand.text)) {
            const Instruction& made = flow.at(statement);
            if (!visit(operand, &made)) continue;
            // The last operand of selp is its condition.
            for (std::size_t i = 1; i + (made.is("selp") ? 1 : 0) < made.operands.size(); ++i) {
                for (Operand& element : made.operands[i].elements())
                    pending.push_back(std::move(element));
            }
        }
    }
}

/// Visits each instruction that uses the register or a copy of it, apart from the copies.
template <class Visit>
void walk_on(const Dataflow& flow, const std::string& name, bool through_choices,
             const Visit& visit) {
    std::set<std::string> visited{name};
    for (std::vector<std::string> pending{name}; !pending.empty();) {
        const std::string used = std::move(pending.back());
        pending.pop_back();
        for (const std::size_t statement : flow.uses(used)) {
            const Instruction& user = flow.at(statement);
            if (!moves_bits(user) && !(through_choices && user.is("selp"))) {
                visit(user, used);
                continue;
            }
            for (const std::string& copy : user.written_names()) {
                if (visited.insert(copy).second) pending.push_back(copy);
            }
        }
    }
}

/// C's NAN and INFINITY. The math library has other NaNs, and minus infinity for log(0).
bool is_spelled_out(u64 bits, bool is_bound) {
    return bits == 0x7fc00000 || bits == 0x7f800000 || bits == 0x7ff8000000000000 ||
           bits == 0x7ff0000000000000 ||
           (is_bound && (bits == 0xff800000 || bits == 0xfff0000000000000));
}

/// Where only the low bits count, a compiler may write -15 as 241. The rest then means nothing.
bool has_cut_constant(const Dataflow& flow, const Operand& value, int bytes) {
    bool found = false;
    walk_back(flow, value, [&](const Operand& /*operand*/, const Instruction* made) {
        if (made == nullptr || ptx::is_float_type(made->type())) return false;
        // The last step alone is most often meant as it stands, as in x + 200.
        const bool may_be_cut =
            made->is("mad") || (made->is("add mul") && made != flow.only_definition(value));
        for (const Operand& operand : made->operands)
            found = found || (may_be_cut && operand.bits().value_or(0) >> (8 * bytes - 1) == 1);
        return moves_bits(*made) || made->is("add sub mul mad shl neg selp");
    });
    return found;
}

}  // namespace

ValueKind computed_kind(const Dataflow& flow, const Operand& value) {
    ValueKind kind = ValueKind::other;
    bool is_bound = false;
    std::vector<u64> constants;
    walk_back(flow, value, [&](const Operand& operand, const Instruction* made) {
        if (const std::optional<u64> bits = operand.bits()) constants.push_back(*bits);
        if (made == nullptr || made->is("ld ldu tex tld4 suld atom")) return false;
        const bool masks_half = made->is("and") && made->operands.back().bits() == 0xffff;
        if (moves_bits(*made) || made->is("selp shfl") || masks_half) return true;
        const std::string_view type = made->type();
        if (type == "f32") kind = ValueKind::floats;
        if (type == "f64") kind = ValueKind::doubles;
        if (type == "f16" || type == "f16x2") kind = ValueKind::halves;
        is_bound = is_bound || made->is("min max");
        return made->is("min max") && ptx::is_float_type(type);
    });
    const bool is_meant = std::any_of(constants.begin(), constants.end(),
                                      [&](u64 bits) { return is_spelled_out(bits, is_bound); });
    return is_meant ? ValueKind::other : kind;
}

std::optional<Operand> value_before_narrowing(const Dataflow& flow, const Operand& value,
                                              int bytes) {
    Operand wide = flow.source_of(value);
    for (int step = 0; step < 4; ++step) {
        const Instruction* const made = flow.only_definition(wide);
        if (made == nullptr || made->operands.size() < 2 || ptx::is_float_type(made->type())) break;
        const bool is_mask =
            made->is("and") && made->operands.back().bits() == (u64{1} << 8 * bytes) - 1;
        if (is_mask || (made->is("cvt") && !converts_floats(*made))) {
            wide = flow.source_of(made->operands[1]);
            continue;
        }
        const int width = flow.register_bytes(wide.text);
        if (width > bytes && width <= 4 && made->is("add sub mul mad shl cvt div abs") &&
            !has_cut_constant(flow, wide, bytes))
            return wide;
        break;
    }
    return std::nullopt;
}

bool is_loaded_value(const Dataflow& flow, const Operand& value) {
    bool is_loaded = true;
    walk_back(flow, value, [&](const Operand& /*operand*/, const Instruction* made) {
        const bool is_copy = made != nullptr && moves_bits(*made);
        is_loaded = is_loaded && (is_copy || (made != nullptr && made->is("ld ldu tex tld4 suld") &&
                                              !ptx::is_among(made->space(), "shared local param")));
        return is_copy;
    });
    return is_loaded;
}

int float_use_bytes(const Dataflow& flow, const std::string& name) {
    int bytes = 0;
    walk_on(flow, name, false, [&](const Instruction& user, const std::string& /*used*/) {
        const std::vector<std::string_view> types = user.types();
        if (!types.empty() && ptx::is_among(types.back(), "f32 f64"))
            bytes = ptx::type_bytes(types.back());
    });
    return bytes;
}

bool is_only_stored(const Dataflow& flow, const std::string& name) {
    bool is_stored = true;
    walk_on(flow, name, true, [&](const Instruction& user, const std::string& used) {
        is_stored = is_stored && user.is("st sust") && user.space() != "param" &&
                    !user.operands[0].parts.empty() && user.operands[0].parts[0].text != used;
    });
    return is_stored;
}

bool is_whole_coordinate(const Dataflow& flow, const Operand& value) {
    bool is_whole = true;
    bool has_integer = false;
    // A factor may be anything, so only one side of a product has to be whole.
    const auto is_from_integer = [&](const Operand& operand) {
        const Instruction* const made = flow.only_definition(flow.source_of(operand));
        return made != nullptr && made->is("cvt") && !made->type().empty() &&
               !ptx::is_float_type(made->types().back());
    };
    walk_back(flow, value, [&](const Operand& operand, const Instruction* made) {
        if (made == nullptr) {
            const auto number =
                bits_as<float>(static_cast<u32>(operand.bits().value_or(0x3f000000)));
            is_whole = is_whole && number == std::floor(number);
            return false;
        }
        if (made->is("mov add sub min max selp")) return true;
        const bool is_integer =
            is_from_integer(operand) || (made->is("mul div") && made->operands.size() == 3 &&
                                         (is_from_integer(made->operands[1]) ||
                                          (made->is("mul") && is_from_integer(made->operands[2]))));
        has_integer = has_integer || is_integer;
        is_whole = is_whole && is_integer;
        return false;
    });
    return is_whole && has_integer;
}

}  // namespace texscope::instrument
