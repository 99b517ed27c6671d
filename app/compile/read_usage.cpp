#include "compile/read_signature.h"

namespace texscope {
namespace {

bool is_warp_operation(std::string_view word) {
    return (word.starts_with("__") && word.ends_with("_sync")) ||
           is_one_of(word, "__syncwarp __activemask tiled_partition");
}

/// Whether this use of a built-in index could reach its y.
bool reads_y(Tokens tokens, std::size_t at) {
    if (!is_one_of(tokens[at].text, "threadIdx blockIdx thread_index group_index")) return false;
    const std::size_t dot = text_at(tokens, at + 1) == "(" ? at + 3 : at + 1;
    return text_at(tokens, dot) != "." || text_at(tokens, dot + 1) == "y";
}

/// Judged by what the kernel calls the index that it makes from blockIdx.x.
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

/// The type that a call states: its template argument, a `make_` value or a `sizeof`.
std::optional<TexelLayout> stated_type(Tokens tokens, std::size_t name, Tokens arguments,
                                       const TypeResolver& types) {
    if (text_at(tokens, name + 1) == "<")
        return types.type_of(inside_group(tokens, name + 1)).number;
    if (!arguments.empty() && arguments[0].text.starts_with("make_")) {
        const Token made{arguments[0].text.substr(5), Token::Kind::word};
        return types.type_of({&made, 1}).number;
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
    const std::string handle =
        spelled(arguments[writes || text_at(arguments[0], 0) == "&" ? 1 : 0]);
    (writes ? usage.written_handles : usage.read_handles).insert(handle);
    const std::optional<TexelLayout> type = stated_type(tokens, at, inside, types);
    if (type && writes) usage.write_types.emplace(handle, *type);
    if (type && name.starts_with("tex") && name != "tex2Dgather")
        usage.fetch_types.emplace(handle, *type);
}

void note_assignment(Tokens tokens, std::size_t at, Usage& usage) {
    std::size_t after = skip_group(tokens, at + 1);
    if (text_at(tokens, after) == ".") after += 2;
    const bool atomic =
        text_at(tokens, at - 1) == "&" && text_at(tokens, at - 3).starts_with("atomic");
    if (atomic || is_one_of(text_at(tokens, after), "= += -= *= /= |= &= ^="))
        usage.assigned_pointers.emplace(tokens[at].text);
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
            usage.barriers = usage.barriers || word.starts_with("__syncthreads") || word == "sync";
            usage.warp_operations = usage.warp_operations || is_warp_operation(word);
            usage.dynamic_shared = usage.dynamic_shared ||
                                   (word == "__shared__" && (text_at(tokens, i - 1) == "extern" ||
                                                             text_at(tokens, i - 2) == "extern" ||
                                                             text_at(tokens, i + 1) == "extern"));
            usage.casts_to_bytes =
                usage.casts_to_bytes ||
                (is_one_of(word, "char uchar uint8_t") && text_at(tokens, i + 1) == "*" &&
                 is_one_of(text_at(tokens, i + 2), ") >"));
            two_dimensional = two_dimensional || reads_y(tokens, i);
            if (word.starts_with("tex2D") || word == "surf2Dread" || word == "surf2Dwrite")
                note_access(tokens, i, types, usage);
            if (text_at(tokens, i + 1) == "[") note_assignment(tokens, i, usage);
        }
    }
    usage.spread = two_dimensional ? Spread::grid_2d : spread_in_one_dimension(kernel);
    return usage;
}

}  // namespace texscope
