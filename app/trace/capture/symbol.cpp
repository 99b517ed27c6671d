#include "trace/capture/symbol.h"

#include <cxxabi.h>

#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <utility>

namespace texscope::trace {
namespace {

// The demangler's output can grow exponentially with its input.
constexpr std::size_t longest_symbol = 1024;
constexpr std::array<std::string_view, 6> numeric_codes{"unorm", "snorm", "srgb", "f", "u", "i"};

int nesting_of(char letter) {
    if (letter == '(' || letter == '<' || letter == '[' || letter == '{') return 1;
    return letter == ')' || letter == '>' || letter == ']' || letter == '}' ? -1 : 0;
}

/// The index of the bracket that matches the closing bracket at the end of `text`.
std::size_t opening_bracket(std::string_view text) {
    int depth = 0;
    for (std::size_t i = text.size(); i-- > 0;) {
        depth += nesting_of(text[i]);
        if (depth == 0) return i;
    }
    return 0;
}

/// Empty if it is no C++ symbol.
std::string demangle(const std::string& symbol) {
    if (!symbol.starts_with("_Z") || symbol.size() > longest_symbol) return {};
    const std::unique_ptr<char, decltype(&std::free)> owned(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    std::string text = owned ? owned.get() : "";
    // Numba keeps its compiler's settings in such tags.
    for (std::size_t at = 0; (at = text.find("[abi:", at)) != std::string::npos;)
        text.erase(at, std::min(text.find(']', at), text.size()) + 1 - at);
    return text;
}

std::optional<TexelLayout> layout_named(std::string_view name, bool is_unsigned) {
    struct Scalar {
        std::string_view name;
        Numeric numeric;
        u8 bytes;
    };
    constexpr Scalar scalars[] = {
        {"float", Numeric::floating, 4},  {"double", Numeric::floating, 8},
        {"__half", Numeric::floating, 2}, {"half", Numeric::floating, 2},
        {"char", Numeric::sint, 1},       {"uchar", Numeric::uint, 1},
        {"bool", Numeric::uint, 1},       {"short", Numeric::sint, 2},
        {"ushort", Numeric::uint, 2},     {"int", Numeric::sint, 4},
        {"uint", Numeric::uint, 4},       {"long", Numeric::sint, 8},
        {"ulong", Numeric::uint, 8},      {"longlong", Numeric::sint, 8},
        {"ulonglong", Numeric::uint, 8},  {"size_t", Numeric::uint, 8},
        {"dim", Numeric::uint, 4}};
    u8 channels = 1;
    if (!name.empty() && name.back() >= '1' && name.back() <= '4') {
        channels = static_cast<u8>(name.back() - '0');
        name.remove_suffix(1);
    }
    for (const Scalar& scalar : scalars) {
        if (scalar.name == name)
            return TexelLayout{is_unsigned ? Numeric::uint : scalar.numeric, channels,
                               scalar.bytes};
    }
    return std::nullopt;
}

}  // namespace

std::vector<std::string> split_parameters(std::string_view list) {
    std::vector<std::string> pieces(1);
    int depth = 0;
    for (const char letter : list) {
        depth += nesting_of(letter);
        const bool blank = std::isspace(static_cast<unsigned char>(letter)) != 0;
        if (letter == ',' && depth == 0) {
            pieces.emplace_back();
        } else if (!blank || (!pieces.back().empty() && pieces.back().back() != ' ')) {
            pieces.back() += blank ? ' ' : letter;
        }
    }
    for (std::string& piece : pieces) {
        if (piece.ends_with(' ')) piece.pop_back();
    }
    if (pieces.size() == 1 && (pieces[0].empty() || pieces[0] == "void")) pieces.clear();
    return pieces;
}

Demangled demangle_kernel(const std::string& symbol) {
    const std::string whole = demangle(symbol);
    std::string_view text = whole;
    if (!text.ends_with(')')) return {symbol, {}};
    for (const std::string_view prefix : {"void ", "cudapy::", "__main__::"}) {
        if (text.starts_with(prefix)) text.remove_prefix(prefix.size());
    }
    const std::size_t open = opening_bracket(text);
    Demangled kernel{std::string(text.substr(0, open)),
                     split_parameters(text.substr(open + 1, text.size() - open - 2)),
                     !is_numba_symbol(symbol)};
    if (kernel.has_cpp_types) return kernel;
    kernel.from_numba = numba_parameters(std::exchange(kernel.parameter_types, {}));
    for (const NumbaParameter& parameter : kernel.from_numba)
        kernel.parameter_types.push_back(parameter.type);
    return kernel;
}

std::string demangle_variable(const std::string& symbol) {
    const std::string text = demangle(symbol);
    return text.empty() ? symbol : std::string(bare_name(text));
}

std::string_view bare_name(std::string_view name) {
    if (name.ends_with('>')) name = name.substr(0, opening_bracket(name));
    const std::size_t colon = name.rfind(':');
    return colon == std::string_view::npos ? name : name.substr(colon + 1);
}

ParsedType parse_type(std::string_view type) {
    ParsedType parsed;
    int stars = 0;
    bool is_unsigned = false;
    std::string base;
    for (std::size_t start = 0, end = 0; start < type.size(); start = end + 1) {
        end = std::min(type.find_first_of(" *", start), type.size());
        const std::string_view word = type.substr(start, end - start);
        if (word == "const") {
            parsed.is_const = parsed.is_const || stars == 0;
        } else if (word == "unsigned") {
            is_unsigned = true;
        } else if (word != "signed" && word != "volatile" && !word.starts_with("__restrict") &&
                   word != "restrict" && (word != "int" || base.empty())) {
            base += word;
        }
        if (end < type.size() && type[end] == '*') ++stars;
    }
    parsed.is_pointer = stars > 0;
    if (stars <= 1)
        parsed.element = layout_named(base.empty() && is_unsigned ? "int" : base, is_unsigned);
    return parsed;
}

std::string texel_code(TexelLayout texel) {
    return std::string(numeric_codes.at(static_cast<std::size_t>(texel.numeric))) +
           std::to_string(8 * texel.channel_bytes) + "x" + std::to_string(texel.channels);
}

std::optional<TexelLayout> parse_texel_code(std::string_view code) {
    for (const Numeric numeric :
         {Numeric::floating, Numeric::uint, Numeric::sint, Numeric::unorm, Numeric::snorm}) {
        if (!code.starts_with(numeric_codes.at(static_cast<std::size_t>(numeric)))) continue;
        for (const u8 bytes : {u8{1}, u8{2}, u8{4}}) {
            const bool normalized = numeric == Numeric::unorm || numeric == Numeric::snorm;
            if ((numeric == Numeric::floating && bytes == 1) || (normalized && bytes == 4))
                continue;
            for (const u8 channels : {u8{1}, u8{2}, u8{4}}) {
                const TexelLayout layout{numeric, channels, bytes};
                if (texel_code(layout) == code) return layout;
            }
        }
    }
    return std::nullopt;
}

}  // namespace texscope::trace
