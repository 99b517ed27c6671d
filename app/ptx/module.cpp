#include "ptx/module.h"

#include <algorithm>
#include <charconv>

namespace texscope::ptx {

bool is_among(std::string_view word, std::string_view words) {
    for (std::size_t start = 0, end = 0; start < words.size(); start = end + 1) {
        end = std::min(words.find(' ', start), words.size());
        if (words.substr(start, end - start) == word) return true;
    }
    return false;
}

int type_bytes(std::string_view type) {
    if (is_among(type, "b32 u32 s32 f32 f16x2 bf16x2 u16x2 s16x2 tf32")) return 4;
    if (is_among(type, "b64 u64 s64 f64 f32x2")) return 8;
    if (is_among(type, "b16 u16 s16 f16 bf16")) return 2;
    if (is_among(type, "b8 u8 s8")) return 1;
    return type == "b128" ? 16 : 0;
}

bool is_float_type(std::string_view type) {
    return is_among(type, "f32 f64 f16 f16x2 bf16 bf16x2 f32x2");
}

std::vector<Operand> Operand::elements() const {
    if (kind == Kind::pair) return parts[0].elements();
    return kind == Kind::vector ? parts : std::vector{*this};
}

std::optional<u64> Operand::bits() const {
    if (kind != Kind::number) return std::nullopt;
    std::string_view digits = text;
    const bool is_negative = digits.starts_with('-');
    if (is_negative) digits.remove_prefix(1);
    if (digits.ends_with('U')) digits.remove_suffix(1);
    int base = 10;
    if (digits.size() > 1 && digits[0] == '0') {
        const char mark = static_cast<char>(digits[1] | ' ');
        base = mark == 'x' || mark == 'f' || mark == 'd' ? 16 : (mark == 'b' ? 2 : 8);
        digits.remove_prefix(base == 8 ? 1 : 2);
    }
    u64 value = 0;
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
    if (error != std::errc() || stop != end) return std::nullopt;
    return is_negative ? 0 - value : value;
}

bool Instruction::has(std::string_view modifier) const {
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

bool Instruction::is(std::string_view opcodes) const { return is_among(opcode, opcodes); }

std::string_view Instruction::modifier_among(std::string_view choices) const {
    for (const std::string& modifier : modifiers) {
        if (is_among(modifier, choices)) return modifier;
    }
    return {};
}

std::vector<std::string_view> Instruction::types() const {
    std::vector<std::string_view> found;
    for (const std::string& modifier : modifiers) {
        if (type_bytes(modifier) > 0 || modifier == "pred") found.emplace_back(modifier);
    }
    return found;
}

std::string_view Instruction::type() const {
    const std::vector<std::string_view> found = types();
    return found.empty() ? std::string_view() : found[0];
}

std::string_view Instruction::space() const {
    for (const std::string_view modifier : modifiers) {
        const std::string_view stem = modifier.substr(0, modifier.find(':'));
        if (is_among(stem, "global shared local const param")) return stem;
    }
    return {};
}

bool Instruction::has_result() const {
    if (operands.empty() || operands[0].kind == Operand::Kind::address) return false;
    if (opcode == "call") return operands[0].kind == Operand::Kind::list;
    if (is("bar barrier")) return has("red");
    return !is("bra brx nanosleep pmevent setmaxnreg stackrestore");
}

std::vector<std::string> Instruction::written_names() const {
    std::vector<std::string> names;
    if (has_result())
        Operand::each_name(operands[0], [&](const Operand& name) { names.push_back(name.text); });
    return names;
}

std::vector<std::string> Instruction::read_names() const {
    std::vector<std::string> names;
    if (guard) names.push_back(guard->text);
    for (std::size_t i = has_result() ? 1 : 0; i < operands.size(); ++i)
        Operand::each_name(operands[i], [&](const Operand& name) { names.push_back(name.text); });
    return names;
}

const Operand* Instruction::callee() const {
    const std::size_t index = has_result() ? 1 : 0;
    return opcode == "call" && index < operands.size() ? &operands[index] : nullptr;
}

std::string mnemonic(const Instruction& instruction) {
    std::string text = instruction.opcode;
    for (const std::string& modifier : instruction.modifiers) text += "." + modifier;
    return text;
}

const Function* Module::function(std::string_view name) const {
    const auto found = std::find_if(functions.begin(), functions.end(),
                                    [&](const Function& one) { return one.name == name; });
    return found != functions.end() ? &*found : nullptr;
}

const Variable* Module::variable(std::string_view name) const {
    const auto found = std::find_if(variables.begin(), variables.end(),
                                    [&](const Variable& one) { return one.name == name; });
    return found != variables.end() ? &*found : nullptr;
}

}  // namespace texscope::ptx
