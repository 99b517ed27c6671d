#include "compile/parse/read_signature.h"

namespace texscope {
namespace {

/// Whether this use of a built-in index, such as threadIdx, may read its y component.
bool reads_y(Tokens tokens, std::size_t at) {
    if (!is_one_of(tokens[at].text, "threadIdx blockIdx thread_index group_index")) return false;
    const std::size_t dot = text_at(tokens, at + 1) == "(" ? at + 3 : at + 1;
    return text_at(tokens, dot) != "." || text_at(tokens, dot + 1) == "y";
}

bool reads_z(Tokens tokens, std::size_t at) {
    if (!is_one_of(tokens[at].text, "threadIdx blockIdx thread_index group_index")) return false;
    const std::size_t dot = text_at(tokens, at + 1) == "(" ? at + 3 : at + 1;
    return text_at(tokens, dot) == "." && text_at(tokens, dot + 1) == "z";
}

/// One of CUDA's functions for textures and surfaces.
bool is_access(std::string_view word) {
    const bool is_surface =
        word.starts_with("surf") && (word.ends_with("read") || word.ends_with("write"));
    if (!is_surface && !word.starts_with("tex")) return false;
    word.remove_prefix(is_surface ? 4 : 3);
    return is_one_of(word.substr(0, 2), "1D 2D 3D") || word.starts_with("Cubemap");
}

/// Guesses how a 1D kernel covers the image from the name of the index it derives from blockIdx.x.
Spread spread_in_one_dimension(const Declaration& kernel) {
    const Tokens body = kernel.body;
    const bool loops = mentions(body, "for") || mentions(body, "while");
    std::size_t start = 0;
    for (std::size_t end = 0; end < body.size(); ++end) {
        if (body[end] != ";") continue;
        const Tokens statement = body.subspan(start, end - start);
        start = end + 1;
        if (!mentions(statement, "blockIdx") || !mentions(statement, "threadIdx")) continue;
        const std::size_t equals =
            std::find(statement.begin(), statement.end(), "=") - statement.begin();
        const std::string name = lower_case(text_at(statement, equals - 1));
        if (mentions(body, "gridDim")) return Spread::thread_per_element;
        if (is_one_of(name, "y iy py row line")) return Spread::thread_per_row;
        if (is_one_of(name, "x ix px col column") && !mentions(body, "%") &&
            (loops || mentions(body, "&")))
            return Spread::thread_per_column;
        return Spread::thread_per_element;
    }
    return mentions(body, "blockIdx") && loops && !mentions(body, "gridDim")
               ? Spread::block_per_row
               : Spread::thread_per_element;
}

/// The type that a call states: its template argument, its value's, or a `sizeof`.
std::optional<TexelLayout> stated_type(Tokens tokens, std::size_t name, Tokens arguments,
                                       const TypeResolver& types) {
    if (text_at(tokens, name + 1) == "<")
        return types.type_of(inside_group(tokens, name + 1)).number;
    if (!arguments.empty() && arguments[0].text.starts_with("make_")) {
        const Token made{arguments[0].text.substr(5), Token::Kind::word};
        return types.type_of({&made, 1}).number;
    }
    if (is_access(text_at(arguments, 0)) && text_at(arguments, 0).ends_with("read") &&
        text_at(arguments, 1) == "<")
        return types.type_of(inside_group(arguments, 1)).number;
    // If the first argument is `value` or `&value`, read the type before that variable's first
    // mention.
    const std::size_t variable = text_at(arguments, 0) == "&" ? 1 : 0;
    if (text_at(arguments, variable + 1) == ",") {
        const std::size_t declared =
            std::find(tokens.begin(), tokens.end(), arguments[variable].text) - tokens.begin();
        const std::size_t words = text_at(tokens, declared - 2) == "unsigned" ? 2 : 1;
        if (const auto type = declared >= words
                                  ? types.type_of(tokens.subspan(declared - words, words)).number
                                  : std::nullopt;
            type && type->channel_bytes < 8)
            return type;
    }
    const std::size_t size =
        std::find(arguments.begin(), arguments.end(), "sizeof") - arguments.begin();
    return size < arguments.size() ? types.type_of(inside_group(arguments, size + 1)).number
                                   : std::nullopt;
}

void note_access(Tokens tokens, std::size_t at, const TypeResolver& types, Usage& usage) {
    const std::string_view name = tokens[at].text;
    const std::size_t open = text_at(tokens, at + 1) == "<" ? skip_group(tokens, at + 1) : at + 1;
    if (text_at(tokens, open) != "(") return;
    const Tokens inside = inside_group(tokens, open);
    const std::vector<Tokens> arguments = split_at_commas(inside, true);
    if (arguments.size() < 2) return;
    const bool writes = name.ends_with("write");
    if (!contains(name, "2D") || contains(name, "Layered"))
        (writes ? usage.writes_beyond_2d : usage.reads_beyond_2d) = true;
    const std::string handle =
        spelled(arguments[writes || text_at(arguments[0], 0) == "&" ? 1 : 0]);
    (writes ? usage.written_handles : usage.read_handles).insert(handle);
    const std::optional<TexelLayout> type = stated_type(tokens, at, inside, types);
    if (type && name.starts_with("surf")) usage.surface_types.emplace(handle, *type);
    if (name.starts_with("tex")) usage.fetched_handles.insert(handle);
    if (type && name.starts_with("tex") && name != "tex2Dgather")
        usage.fetch_types.emplace(handle, *type);
}

bool is_assigned(Tokens tokens, std::size_t at) {
    std::size_t after = skip_group(tokens, at + 1);
    if (text_at(tokens, after) == ".") after += 2;
    const bool atomic =
        text_at(tokens, at - 1) == "&" && text_at(tokens, at - 3).starts_with("atomic");
    return atomic || is_one_of(text_at(tokens, after), "= += -= *= /= |= &= ^=");
}

/// The statement that gives `name` its value, before `end`; empty if there is none.
Tokens definition_of(std::string_view name, Tokens tokens, std::size_t end) {
    for (std::size_t i = end; i-- > 0;) {
        if (tokens[i] != name || text_at(tokens, i + 1) != "=") continue;
        const Tokens rest = tokens.subspan(i + 2);
        return rest.first(std::min(find_outside_groups(rest, ";"), find_outside_groups(rest, ",")));
    }
    return {};
}

/// The factors of 3 or 4 (channel counts) in the expression, directly or through a variable.
std::vector<int> texel_factors(Tokens expression, Tokens tokens, const TypeResolver& types,
                               bool follow) {
    std::vector<int> factors;
    for (std::size_t i = 0; i < expression.size(); ++i) {
        const bool is_factor =
            text_at(expression, i - 1) == "*" || text_at(expression, i + 1) == "*";
        const double value = is_factor ? types.evaluate(expression.subspan(i, 1)).value_or(0) : 0;
        if (value == 3 || value == 4) factors.push_back(static_cast<int>(value));
        if (!follow || !expression[i].is_word()) continue;
        const Tokens definition =
            definition_of(expression[i].text, tokens, expression.data() - tokens.data());
        for (const int factor : texel_factors(definition, tokens, types, false))
            factors.push_back(factor);
    }
    return factors;
}

/// As `sigma` is in `x / sigma` and in `x / (2 * sigma * sigma)`.
bool is_divisor(Tokens tokens, std::size_t at) {
    if (is_one_of(text_at(tokens, at - 1), "/ /=")) return true;
    std::size_t start = at;
    while (text_at(tokens, start - 1) == "*" && start >= 2) start -= 2;
    return text_at(tokens, start - 1) == "(" && is_one_of(text_at(tokens, start - 2), "/ /=") &&
           find_outside_groups(inside_group(tokens, start - 1), "+") ==
               inside_group(tokens, start - 1).size();
}

/// `at` is a name that is followed by `[`.
void note_subscript(Tokens tokens, std::size_t at, const TypeResolver& types, Usage& usage) {
    const std::string_view name = tokens[at].text;
    const Tokens index = inside_group(tokens, at + 1);
    // An access through a row or texel pointer also counts for the pointers it was derived from.
    std::vector<std::string> names{std::string(name)};
    for (const Token& token : definition_of(name, tokens, at)) {
        if (token.is_word()) names.emplace_back(token.text);
    }
    const bool assigned = is_assigned(tokens, at);
    for (const std::string& one : names) {
        if (assigned) usage.assigned_pointers.insert(one);
    }
    // One factor suggests interleaved channels; two suggest scaling of x and y. A factor of 4 may
    // also mean four texels per thread, so it needs a `+ 2` (the blue channel) as well.
    const std::vector<int> factors = texel_factors(index, tokens, types, true);
    const bool picks_blue =
        index.size() > 2 && index.back() == "2" && index[index.size() - 2] == "+";
    if (factors.size() == 1 && (factors[0] == 3 || picks_blue))
        usage.interleaving[names[0]] = factors[0];
}

/// Whether `at` starts an `extern __shared__` array that is used somewhere.
bool is_used_dynamic_shared(Tokens tokens, std::size_t at, const DeviceCode& code) {
    const Tokens statement = tokens.subspan(at).first(find_outside_groups(tokens.subspan(at), ";"));
    const Token* const name = tokens[at] == "extern" && mentions(statement, "__shared__")
                                  ? declarator_name(statement)
                                  : nullptr;
    std::ptrdiff_t uses = 0;
    for (const DeviceCode::Piece& piece : code.pieces)
        uses +=
            name != nullptr ? std::count(piece.tokens.begin(), piece.tokens.end(), name->text) : 0;
    return uses > 1;
}

bool counts_bytes(Tokens tokens, std::size_t at) {
    if (tokens[at] == "sizeof") return text_at(tokens, at - 1) == "/";
    return is_one_of(tokens[at].text, "char uchar uint8_t") && text_at(tokens, at + 1) == "*" &&
           is_one_of(text_at(tokens, at + 2), ") >");
}

}  // namespace

Usage read_usage(const Declaration& kernel, const DeviceCode& code, const TypeResolver& types) {
    Usage usage;
    bool two_dimensional = false;
    for (const DeviceCode::Piece& piece : code.pieces) {
        const Tokens tokens = piece.tokens;
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (!tokens[i].is_word()) continue;
            const std::string_view word = tokens[i].text;

            usage.dynamic_shared = usage.dynamic_shared ||
                                   (word == "extern" && is_used_dynamic_shared(tokens, i, code));
            usage.counts_bytes = usage.counts_bytes || counts_bytes(tokens, i);
            two_dimensional = two_dimensional || reads_y(tokens, i);
            usage.reads_z = usage.reads_z || reads_z(tokens, i);
            if (is_access(word)) note_access(tokens, i, types, usage);
            for (const std::string_view neighbour :
                 {text_at(tokens, i - 1), text_at(tokens, i + 1)}) {
                if (neighbour == "*") usage.factors.emplace(word);
                if (is_one_of(neighbour, "< <= > >=")) usage.bounds.emplace(word);
            }
            if (is_divisor(tokens, i)) usage.divisors.emplace(word);
            if (text_at(tokens, i + 1) == "[") note_subscript(tokens, i, types, usage);
        }
    }
    usage.spread = two_dimensional ? Spread::grid_2d : spread_in_one_dimension(kernel);
    return usage;
}

}  // namespace texscope
