#include <fmt/format.h>

#include <array>
#include <unordered_map>

#include "ptx/lexer.h"
#include "ptx/scopes.h"

namespace texscope::ptx {
namespace {

constexpr std::string_view spaces = ".reg .param .global .const .shared .local .tex";
constexpr int deepest_operand = 4;

class Reader {
  public:
    explicit Reader(std::string_view text) : in_(text) {}

    Module read() && {
        while (!in_.peek().empty()) read_top_level();
        if (module_.version.empty() || module_.target.empty())
            in_.fail("there is no .version or no .target");
        return std::move(module_);
    }

  private:
    Operand read_parts(Operand::Kind kind, std::string_view closer, int depth) {
        Operand operand{kind};
        if (kind == Operand::Kind::list && in_.take_if(closer)) return operand;
        do {
            operand.parts.push_back(read_operand(depth + 1));
        } while (in_.take_if(","));
        in_.expect(closer);
        return operand;
    }

    Operand read_word_operand() {
        Operand operand;
        operand.is_negated = in_.take_if("!");
        if (in_.take_if("-")) operand.text = "-";
        if (is_number_token(in_.peek())) operand.kind = Operand::Kind::number;
        operand.text += in_.take_word();
        while (in_.peek() == "+" || in_.peek() == "-") {
            const bool is_minus = (in_.take() == "-") != in_.take_if("-");
            const u64 count = in_.take_count();
            operand.offset = static_cast<i64>(operand.offset + (is_minus ? 0 - count : count));
        }
        return operand;
    }

    Operand read_operand(int depth = 0) {
        if (depth > deepest_operand) in_.fail("an operand is nested too deeply");
        if (in_.take_if("[")) return read_parts(Operand::Kind::address, "]", depth);
        if (in_.take_if("(")) return read_parts(Operand::Kind::list, ")", depth);
        Operand operand =
            in_.take_if("{") ? read_parts(Operand::Kind::vector, "}", depth) : read_word_operand();
        if (!in_.take_if("|")) return operand;
        return {Operand::Kind::pair, {}, 0, false, {std::move(operand), read_word_operand()}};
    }

    Instruction read_instruction(std::string_view word, std::optional<Operand> guard) {
        Instruction instruction{std::move(guard), std::string(word.substr(0, word.find('.')))};
        for (std::size_t dot = word.find('.'); dot != std::string_view::npos;) {
            const std::size_t next = word.find('.', dot + 1);
            instruction.modifiers.emplace_back(word.substr(dot + 1, next - dot - 1));
            dot = next;
        }
        while (in_.peek().starts_with('.'))
            instruction.modifiers.emplace_back(in_.take().substr(1));
        if (in_.take_if(";")) return instruction;
        do {
            instruction.operands.push_back(read_operand());
        } while (in_.take_if(","));
        in_.expect(";");
        return instruction;
    }

    /// All of a declaration up to its first name. `bytes` is that of one element.
    Variable read_qualifiers(std::string qualifiers) {
        Variable variable{std::move(qualifiers)};
        u64 lanes = 1;
        while (in_.peek().starts_with('.')) {
            const std::string_view word = in_.take();
            variable.qualifiers.append(variable.qualifiers.empty() ? "" : " ").append(word);
            if (variable.space.empty() && is_among(word, spaces)) variable.space = word.substr(1);
            if (type_bytes(word.substr(1)) > 0 ||
                is_among(word, ".pred .texref .surfref .samplerref"))
                variable.type = word.substr(1);
            if (is_among(word, ".v2 .v4")) lanes = word[2] - '0';
            if (word == ".align") variable.qualifiers += fmt::format(" {}", in_.take_count());
            if (word == ".attribute") variable.qualifiers += read_through(")");
        }
        variable.bytes = lanes * type_bytes(variable.type);
        return variable;
    }

    void read_initializer(Variable& variable) {
        u64 items = 1;
        for (int depth = 0; depth > 0 || (in_.peek() != ";" && in_.peek() != ",");) {
            const std::string_view token = in_.take();
            depth += (token == "{" ? 1 : 0) - (token == "}" ? 1 : 0);
            items += token == "," ? 1 : 0;
            if (is_word_token(token) && !is_number_token(token) && token != "generic")
                variable.mentions.emplace_back(token);
            variable.initializer += token;
        }
        if (variable.dimensions == std::vector<u64>{0}) variable.dimensions[0] = items;
    }

    Variable read_declarator(Variable variable) {
        variable.name = in_.take_word();
        if (in_.take_if("<")) {
            variable.registers = in_.take_count();
            in_.expect(">");
        }
        while (in_.take_if("[")) {
            variable.dimensions.push_back(in_.peek() == "]" ? 0 : in_.take_count());
            in_.expect("]");
        }
        if (in_.take_if("=")) read_initializer(variable);
        for (const u64 side : variable.dimensions) variable.bytes *= side;
        return variable;
    }

    std::vector<Variable> read_declarations(std::string linkage) {
        const Variable common = read_qualifiers(std::move(linkage));
        if (common.space.empty())
            in_.fail(fmt::format("'{}' is not a known directive", common.qualifiers));
        std::vector<Variable> variables;
        do {
            variables.push_back(read_declarator(common));
        } while (in_.take_if(","));
        in_.expect(";");
        return variables;
    }

    std::vector<Variable> read_parameters() {
        std::vector<Variable> parameters;
        if (!in_.take_if("(") || in_.take_if(")")) return parameters;
        do {
            parameters.push_back(read_declarator(read_qualifiers({})));
        } while (in_.take_if(","));
        in_.expect(")");
        return parameters;
    }

    std::string read_through(std::string_view last) {
        std::string text;
        for (std::string_view token; token != last;) text.append(" ").append(token = in_.take());
        return text;
    }

    std::array<u64, 3> read_position() {
        return {in_.take_count(), in_.take_count(), in_.take_count()};
    }

    u32 read_location() {
        const std::array<u64, 3> position = read_position();
        Location location{static_cast<int>(position[0]), static_cast<int>(position[1])};
        while (in_.take_if(",")) {
            if (in_.take_if("function_name")) {
                location.function_label = read_word_operand().text;
            } else {
                in_.expect("inlined_at");
                const auto caller = latest_at_.find(read_position());
                if (caller != latest_at_.end()) location.inlined_at = caller->second;
            }
        }
        module_.locations.push_back(std::move(location));
        return latest_at_[position] = static_cast<u32>(module_.locations.size() - 1);
    }

    void read_body(Function& function) {
        std::optional<u32> location;
        const auto add = [&](Statement::Kind kind) -> Statement& {
            return function.body.emplace_back(Statement{kind, {}, {}, {}, location});
        };
        for (int depth = 0; depth > 0 || !in_.take_if("}");) {
            if (in_.peek() == "{" || in_.peek() == "}") {
                depth += in_.peek() == "{" ? 1 : -1;
                add(Statement::Kind::text).text = in_.take();
            } else if (in_.take_if(".loc")) {
                location = read_location();
            } else if (is_among(in_.peek(), ".pragma .callprototype .calltargets .branchtargets")) {
                add(Statement::Kind::text).text = read_through(";");
            } else if (in_.peek().starts_with('.')) {
                for (Variable& variable : read_declarations({}))
                    add(Statement::Kind::declaration).declared = std::move(variable);
            } else if (!in_.take_if(";")) {
                const auto guard =
                    in_.take_if("@") ? std::optional(read_word_operand()) : std::nullopt;
                const std::string_view word = in_.take_word();
                if (!guard && in_.take_if(":")) {
                    add(Statement::Kind::label).text = word;
                } else {
                    const Instruction& instruction = add(Statement::Kind::instruction).instruction =
                        read_instruction(word, guard);
                    // Inline assembly can hold anything, and these are taken apart without a look.
                    if (instruction.operands.size() <
                        (instruction.is("cvt cvta mov") ? 2U : instruction.is("bra")))
                        in_.fail(fmt::format("{} has too few operands", word));
                }
            }
        }
        make_names_unique(function);
    }

    void read_function(std::string linkage) {
        Function function{std::move(linkage), in_.take() == ".entry"};
        function.results = read_parameters();
        function.name = in_.take_word();
        function.parameters = read_parameters();
        while (in_.peek() != "{" && in_.peek() != ";") {
            function.attributes +=
                in_.peek() == ".pragma" ? read_through(";") : " " + std::string(in_.take());
        }
        function.is_defined = in_.take() == "{";
        if (function.is_defined) read_body(function);
        const auto [entry, is_new] =
            functions_.try_emplace(function.name, module_.functions.size());
        if (is_new) module_.functions.emplace_back();
        if (is_new || function.is_defined) module_.functions[entry->second] = std::move(function);
    }

    void read_file() {
        std::string& path = module_.files[static_cast<int>(in_.take_count())];
        if (!in_.peek().starts_with('"')) in_.fail("a .file has no name");
        const std::string_view quoted = in_.take();
        for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
            const std::string digits(quoted.substr(i + 1, 3));
            const auto octal = Operand{Operand::Kind::number, "0" + digits}.bits();
            const bool is_escape = quoted[i] == '\\';
            path += is_escape && octal ? static_cast<char>(*octal) : quoted[is_escape ? i + 1 : i];
            if (is_escape) i += octal ? 3 : 1;
        }
        while (!in_.peek().empty() && !in_.starts_line()) in_.take();
    }

    void read_section() {
        const bool holds_strings = in_.take() == ".debug_str";
        in_.expect("{");
        std::string* text = nullptr;
        while (!in_.take_if("}")) {
            const std::string token(in_.take());
            if (!holds_strings) continue;
            if (in_.take_if(":")) text = &module_.strings[token];
            const u64 byte = Operand{Operand::Kind::number, token}.bits().value_or(0);
            if (text != nullptr && byte != 0) *text += static_cast<char>(byte);
        }
    }

    void read_top_level() {
        if (in_.take_if(".version")) {
            module_.version = in_.take_word();
        } else if (in_.take_if(".target")) {
            module_.target = in_.take_word();
            while (in_.take_if(","))
                module_.is_debug = in_.take_word() == "debug" || module_.is_debug;
        } else if (in_.take_if(".address_size")) {
            if (in_.take_count() != 64) in_.fail("addresses are not of 64 bits");
        } else if (in_.take_if(".file")) {
            read_file();
        } else if (in_.take_if(".section")) {
            read_section();
        } else if (in_.take_if(".pragma")) {
            read_through(";");
        } else {
            const bool has_linkage = is_among(in_.peek(), ".visible .extern .weak .common");
            std::string linkage(has_linkage ? in_.take() : "");
            if (is_among(in_.peek(), ".entry .func")) return read_function(std::move(linkage));
            for (Variable& variable : read_declarations(std::move(linkage)))
                module_.variables.push_back(std::move(variable));
        }
    }

    Lexer in_;
    Module module_;
    std::unordered_map<std::string, std::size_t> functions_;
    /// `inlined_at` names a position, and means the latest .loc that had it.
    std::map<std::array<u64, 3>, u32> latest_at_;
};

}  // namespace

Module read_module(std::string_view text) { return Reader(text).read(); }

}  // namespace texscope::ptx
