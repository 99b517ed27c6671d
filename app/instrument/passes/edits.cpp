#include "instrument/passes/edits.h"

namespace texscope::instrument {

std::string FunctionEdits::temporary(int bytes) {
    return fmt::format("{}{}b{}", prefix_, bytes, temporaries_[bytes]++);
}

std::vector<ptx::Statement> FunctionEdits::apply() const {
    std::vector<ptx::Statement> body;
    const auto add_text = [&](const std::string& text) {
        if (!text.empty())
            body.push_back({ptx::Statement::Kind::text, {}, {}, text.substr(0, text.size() - 1)});
    };
    for (const auto& [bytes, count] : temporaries_)
        add_text(fmt::format("\t.reg .{} {}{}b<{}>;\n",
                             bytes == 0 ? "pred" : fmt::format("b{}", 8 * bytes), prefix_, bytes,
                             count));
    add_text(at_entry);
    for (std::size_t i = 0; i < edits.size(); ++i) {
        add_text(edits[i].before);
        body.push_back(flow.function().body[i]);
        if (edits[i].replacement) body.back().instruction = *edits[i].replacement;
        add_text(edits[i].after);
    }
    return body;
}

std::string Code::value(int bytes, std::string_view opcode,
                        std::initializer_list<std::string_view> operands) {
    std::string result = function_.temporary(bytes);
    line("{} {}, {}", opcode, result, fmt::join(operands, ", "));
    return result;
}

void Code::skip_unless_guard(const ptx::Instruction& instruction, const std::string& label) {
    if (instruction.guard)
        line("@{}{} bra {}", instruction.guard->is_negated ? "" : "!", instruction.guard->text,
             label);
}

void Code::write_call(const std::string& body, const std::vector<Argument>& arguments,
                      const Argument& result) {
    function_.called.insert(body);
    text_ += "\t{\n";
    std::vector<std::string> names;
    for (const Argument& argument : arguments) {
        names.push_back(fmt::format("texscope_argument{}", names.size()));
        line(".param .b{0} {1}; st.param.b{0} [{1}], {2}", 8 * argument.bytes, names.back(),
             argument.value);
    }
    const bool returns = !result.value.empty();
    if (returns) line(".param .b{} texscope_result", 8 * result.bytes);
    line("call {}{}, ({})", returns ? "(texscope_result), " : "", body, fmt::join(names, ", "));
    if (returns) line("ld.param.b{} {}, [texscope_result]", 8 * result.bytes, result.value);
    text_ += "\t}\n";
}

void Code::call(const std::string& body, const std::vector<Argument>& arguments) {
    write_call(body, arguments, {});
}

std::string Code::ask(const std::string& body, const std::vector<Argument>& arguments) {
    return value(0, "setp.ne.u32", {result_of(4, body, arguments), "0"});
}

std::string Code::result_of(int bytes, const std::string& body,
                            const std::vector<Argument>& arguments) {
    const Argument result{function_.temporary(bytes), bytes};
    write_call(body, arguments, result);
    return result.value;
}

std::string Code::state_field(int bytes, std::size_t offset) {
    return value(bytes, fmt::format("ld.const.b{}", 8 * bytes),
                 {fmt::format("[texscope_state+{}]", offset)});
}

std::string Code::root_field(int bytes, u32 root, std::size_t offset) {
    return state_field(bytes, sizeof(CheckState) + root * sizeof(RootRecord) + offset);
}

std::string Code::word(const ptx::Operand& operand) {
    const int bytes = function_.flow.register_bytes(operand.text);
    if (bytes == 0)
        return value(4, "mov.b32", {std::to_string(static_cast<u32>(operand.bits().value_or(0)))});
    if (bytes == 4) return value(4, "mov.b32", {operand.text});
    if (bytes == 1) return value(4, "cvt.u32.u8", {operand.text});
    return value(4, fmt::format("cvt.u32.u{}", 8 * bytes),
                 {value(bytes, fmt::format("mov.b{}", 8 * bytes), {operand.text})});
}

std::string Code::wide(const ptx::Operand& operand) {
    const int bytes = function_.flow.register_bytes(operand.text);
    // A narrow base may be negative until its offset is added.
    if (bytes == 4)
        return value(8, "cvt.u64.u32",
                     {value(4, "add.s32", {operand.text, std::to_string(operand.offset)})});
    const std::string base =
        value(8, bytes == 0 ? "mov.u64" : "mov.b64",
              {operand.bits() ? std::to_string(static_cast<i64>(*operand.bits())) : operand.text});
    return operand.offset == 0 ? base : value(8, "add.s64", {base, std::to_string(operand.offset)});
}

std::vector<Code::Argument> Code::packed(const Access& access) {
    std::vector<Argument> words(4, {"0"});
    for (int start = 0; const ptx::Operand& element : access.values) {
        std::string& target = words[start / 4].value;
        if (access.element_bytes == 8) {
            const std::string whole =
                element.text == "_" ? value(8, "mov.b64", {"0"}) : wide(element);
            target = function_.temporary(4);
            words[start / 4 + 1].value = function_.temporary(4);
            line("mov.b64 {{{}, {}}}, {}", target, words[start / 4 + 1].value, whole);
        } else if (access.element_bytes == 4) {
            target = word(element);
        } else {
            target = value(4, "bfi.b32",
                           {word(element), target, std::to_string(start % 4 * 8),
                            std::to_string(8 * access.element_bytes)});
        }
        start += access.element_bytes;
    }
    return words;
}

}  // namespace texscope::instrument
