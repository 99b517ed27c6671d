#include "ptx/data_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "ptx/lexer.h"

namespace texscope::ptx {
namespace {

constexpr u64 largest_variable = u64{1} << 40;
constexpr u64 largest_alignment = 1 << 16;

std::optional<u64> integer_bits(std::string_view number) {
    return Operand{Operand::Kind::number, std::string(number)}.bits();
}

class InitializerReader {
  public:
    InitializerReader(const Module& module, DataLayout& layout, const Variable& variable,
                      PlacedVariable& placed)
        : module_(module),
          layout_(layout),
          variable_(variable),
          placed_(placed),
          element_bytes_(std::min(type_bytes(variable.type), 8)),
          in_(variable.initializer) {}

    void read() {
        // A short row of an array is filled with zeros.
        std::vector<u64> row_ends;
        while (!in_.peek().empty()) {
            if (in_.take_if("{")) {
                row_ends.push_back(placed_.contents.size() + row_bytes(row_ends.size()));
            } else if (!row_ends.empty() && in_.take_if("}")) {
                if (row_ends.size() > 1 && row_ends.back() <= placed_.bytes)
                    placed_.contents.resize(
                        std::max<u64>(row_ends.back(), placed_.contents.size()));
                row_ends.pop_back();
            } else if (!in_.take_if(",")) {
                const u64 bits = read_element();
                placed_.contents.append(reinterpret_cast<const char*>(&bits), element_bytes_);
            }
            if (placed_.contents.size() > placed_.bytes)
                throw PtxError(fmt::format("{} has too many initial values", variable_.name));
        }
    }

  private:
    u64 row_bytes(std::size_t depth) const {
        u64 bytes = element_bytes_;
        for (std::size_t i = depth; i < variable_.dimensions.size(); ++i)
            bytes *= variable_.dimensions[i];
        return bytes;
    }

    u64 read_element() {
        std::string word = in_.take_if("-") ? "-" : "";
        if (word.empty() && !is_number_token(in_.peek())) return read_address(0);
        word += in_.take_word();
        const std::optional<u64> bits = is_among(variable_.type, "f32 f64")
                                            ? float_bits(word, element_bytes_)
                                            : integer_bits(word);
        if (!bits) throw PtxError(fmt::format("'{}' is no value for {}", word, variable_.name));
        if (!in_.take_if("(")) return *bits;
        // 0xFF00(name) is the second byte of an address.
        const u64 byte = read_address(std::countr_zero(*bits) / 8 % 8);
        in_.expect(")");
        return byte;
    }

    u64 read_address(int first_byte) {
        const bool is_generic = in_.take_if("generic");
        if (is_generic) in_.expect("(");
        const std::string_view name = in_.take_word();
        if (is_generic) in_.expect(")");
        const u64 offset = in_.take_if("+") ? in_.take_count() : 0;
        if (const std::optional<u64> address = function_address(module_, name))
            return *address >> 8 * first_byte;
        const PlacedVariable* const target = layout_.find(name, placed_.function);
        if (target == nullptr || target->space == "shared")
            throw PtxError(fmt::format("{} starts as the address of {}, which is not in the module",
                                       variable_.name, name));
        layout_.relocations.push_back({placed_.offset + placed_.contents.size(),
                                       target->offset + offset, first_byte,
                                       std::min(element_bytes_, 8 - first_byte)});
        return 0;
    }

    const Module& module_;
    DataLayout& layout_;
    const Variable& variable_;
    PlacedVariable& placed_;
    int element_bytes_;
    Lexer in_;
};

}  // namespace

const PlacedVariable* DataLayout::find(std::string_view name, std::string_view function) const {
    const PlacedVariable* found = nullptr;
    for (const PlacedVariable& variable : variables) {
        if (variable.name != name) continue;
        if (variable.function == function) return &variable;
        if (variable.function.empty()) found = &variable;
    }
    return found;
}

u64 alignment_of(const Variable& variable) {
    constexpr std::string_view mark = ".align ";
    u64 alignment = std::max(type_bytes(variable.type), 1);
    // In `.ptr .align 16` it is that of what is pointed to.
    const std::string_view own =
        std::string_view(variable.qualifiers).substr(0, variable.qualifiers.find(".ptr"));
    if (const std::size_t at = own.find(mark); at != std::string_view::npos)
        std::from_chars(own.data() + at + mark.size(), own.data() + own.size(), alignment);
    return std::bit_ceil(std::min(alignment, largest_alignment));
}

u64 append_aligned(u64& end, const Variable& variable) {
    if (variable.bytes > largest_variable || end > largest_variable)
        throw PtxError(fmt::format("{} is too large", variable.name));
    const u64 alignment = alignment_of(variable);
    const u64 offset = (end + alignment - 1) / alignment * alignment;
    end = offset + variable.bytes;
    return offset;
}

std::optional<u64> function_address(const Module& module, std::string_view name) {
    const Function* const function = module.function(name);
    if (function == nullptr) return std::nullopt;
    return first_function_address + (function - module.functions.data());
}

std::optional<u64> float_bits(std::string_view number, int bytes) {
    const bool is_negative = number.starts_with('-');
    if (is_negative) number.remove_prefix(1);
    const char mark =
        number.size() > 2 && number[0] == '0' ? static_cast<char>(number[1] | ' ') : ' ';
    const u64 sign = u64{is_negative} << (8 * bytes - 1);
    double value = 0;
    if (mark == 'f' || mark == 'd' || mark == 'x') {
        const std::optional<u64> bits = integer_bits(number);
        if (!bits || mark == 'x' || (mark == 'f') == (bytes == 4))
            return bits ? std::optional(*bits ^ sign) : std::nullopt;
        value = mark == 'f' ? bits_as<float>(static_cast<u32>(*bits)) : bits_as<double>(*bits);
    } else if (std::from_chars(number.begin(), number.end(), value).ptr != number.end()) {
        return std::nullopt;
    }
    return sign ^ (bytes == 4 ? bits_as<u32>(static_cast<float>(value)) : bits_as<u64>(value));
}

DataLayout lay_out_data(const Module& module) {
    std::vector<std::pair<const Variable*, std::string>> declared;
    for (const Variable& variable : module.variables) declared.emplace_back(&variable, "");
    for (const Function& function : module.functions) {
        for (const Statement& statement : function.body) {
            if (is_among(statement.declared.space, "const global shared"))
                declared.emplace_back(&statement.declared, function.name);
        }
    }

    DataLayout layout;
    std::vector<const Variable*> sources;
    const auto place_all = [&](std::string_view space, bool is_extern, u64& end) {
        for (const auto& [variable, function] : declared) {
            if (variable->space != space || variable->is_extern() != is_extern) continue;
            const u64 offset = append_aligned(end, *variable);
            layout.variables.push_back(
                {variable->name, function, variable->space, offset, variable->bytes});
            sources.push_back(variable);
        }
    };
    place_all("const", false, layout.bytes);
    layout.constant_bytes = layout.bytes;
    place_all("global", false, layout.bytes);
    place_all("shared", false, layout.static_shared_bytes);
    // All dynamic arrays start at one place, which suits any vector type.
    u64 alignment = 16;
    for (const auto& [variable, function] : declared) {
        if (variable->space == "shared" && variable->is_extern())
            alignment = std::max(alignment, alignment_of(*variable));
    }
    layout.static_shared_bytes =
        (layout.static_shared_bytes + alignment - 1) / alignment * alignment;
    place_all("shared", true, layout.static_shared_bytes);

    for (std::size_t i = 0; i < sources.size(); ++i)
        InitializerReader(module, layout, *sources[i], layout.variables[i]).read();
    return layout;
}

}  // namespace texscope::ptx
