#include "compile/parse/types.h"

namespace texscope {
namespace {

constexpr std::string_view qualifiers =
    "const volatile __restrict__ __restrict static extern inline constexpr typedef typename struct "
    "class enum "
    "register __constant__ __device__ __managed__ __shared__ __grid_constant__";
constexpr std::string_view arithmetic_words =
    "signed unsigned char short int long float double bool void";

std::size_t round_up(std::size_t value, std::size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

Type number_type(Numeric numeric, int channels, int channel_bytes) {
    Type type{Type::Kind::number,
              TexelLayout{numeric, static_cast<u8>(channels), static_cast<u8>(channel_bytes)}};
    type.bytes = type.number->bytes();
    type.alignment = channels == 3 ? channel_bytes : std::min<std::size_t>(type.bytes, 16);
    return type;
}

Type handle_type(Type::Kind kind) { return {kind, {}, false, false, 8, 8, {}}; }

/// CUDA's and C's own names, such as `float4`, `uint8_t` or `cudaTextureObject_t`.
Type library_type(std::string_view name) {
    if (is_one_of(name, "cudaTextureObject_t CUtexObject")) return handle_type(Type::Kind::texture);
    if (is_one_of(name, "cudaSurfaceObject_t CUsurfObject"))
        return handle_type(Type::Kind::surface);
    const std::pair<std::string_view, std::string_view> synonyms[] = {
        {"dim3", "uint3"},    {"u_char", "uchar"},    {"u_short", "ushort"}, {"u_int", "uint"},
        {"GLubyte", "uchar"}, {"GLushort", "ushort"}, {"GLuint", "uint"},    {"GLint", "int"},
        {"GLfloat", "float"}, {"size_t", "ulong"},    {"ptrdiff_t", "long"}, {"ssize_t", "long"},
        {"int8_t", "char"},   {"uint8_t", "uchar"},   {"int16_t", "short"},  {"uint16_t", "ushort"},
        {"int32_t", "int"},   {"uint32_t", "uint"},   {"int64_t", "long"},   {"uint64_t", "ulong"},
        {"__half", "half"},   {"__half2", "half2"}};
    for (const auto& [synonym, meaning] : synonyms) {
        if (name == synonym) name = meaning;
    }
    const int channels = is_one_of(name.substr(name.size() - 1), "1 2 3 4") ? name.back() - '0' : 0;
    if (channels > 0) name.remove_suffix(1);
    const bool is_unsigned = name.starts_with('u');
    const std::pair<std::string_view, int> scalars[] = {{"char", 1},  {"short", 2},    {"int", 4},
                                                        {"long", 8},  {"longlong", 8}, {"half", 2},
                                                        {"float", 4}, {"double", 8}};
    for (const auto& [scalar, bytes] : scalars) {
        if (name.substr(is_unsigned ? 1 : 0) != scalar) continue;
        const Numeric whole = is_unsigned ? Numeric::uint : Numeric::sint;
        return number_type(is_one_of(scalar, "half float double") ? Numeric::floating : whole,
                           std::max(channels, 1), bytes);
    }
    return {};
}

Type arithmetic_type(Tokens words) {
    if (mentions(words, "void")) return {};
    Type type = number_type(Numeric::uint, 1, 1);
    type.is_bool = true;
    if (mentions(words, "bool")) return type;
    std::string name = mentions(words, "unsigned") ? "u" : "";
    for (const std::string_view size : {"float", "double", "char", "short", "long"}) {
        if (mentions(words, size)) return library_type(name += size);
    }
    return library_type(name + "int");
}

/// A struct of up to four numbers of one type, such as a pixel's r, g and b, counts as a vector.
std::optional<TexelLayout> as_vector(const Type& type) {
    if (type.kind == Type::Kind::number) return type.number;
    std::optional<TexelLayout> vector;
    for (const Field& field : type.fields) {
        if (field.type.kind != Type::Kind::number) return std::nullopt;
        const TexelLayout part = *field.type.number;
        if (!vector) vector = TexelLayout{part.numeric, 0, part.channel_bytes};
        const std::size_t channels = vector->channels + part.channels * field.count;
        if (channels > 4 || part.numeric != vector->numeric ||
            part.channel_bytes != vector->channel_bytes)
            return std::nullopt;
        vector->channels = static_cast<u8>(channels);
    }
    return vector;
}

Type pointer_to(const Type& target) {
    Type pointer = handle_type(Type::Kind::pointer);
    pointer.number = as_vector(target);
    pointer.is_const = target.is_const;
    return pointer;
}

}  // namespace

TypeResolver TypeResolver::deeper() const {
    TypeResolver inner = *this;
    ++inner.depth_;
    return inner;
}

TypeResolver TypeResolver::instantiated(Tokens template_parameters, Tokens arguments) const {
    TypeResolver inner = deeper();
    const std::vector<Tokens> given = split_at_commas(arguments, true);
    std::size_t position = 0;
    for (const Tokens parameter : split_at_commas(template_parameters, true)) {
        const Token* name = declarator_name(parameter);
        const Tokens preset =
            parameter.subspan(std::min(find_outside_groups(parameter, "=") + 1, parameter.size()));
        const Tokens argument = position < given.size() ? given[position] : preset;
        ++position;
        if (name == nullptr) continue;
        if (is_one_of(parameter[0].text, "class typename")) {
            inner.type_arguments_[name->text] = inner.type_of(argument);
        } else if (const std::optional<double> value = inner.evaluate(argument)) {
            inner.value_arguments_[name->text] = *value;
        }
    }
    return inner;
}

Type TypeResolver::type_of(Tokens tokens) const {
    if (depth_ > deepest) return {};
    const std::size_t star = find_outside_groups(tokens, "*");
    const Tokens base = tokens.first(star);
    std::string_view name;
    Tokens arguments;
    for (std::size_t i = 0; i < base.size();
         i = is_one_of(base[i].text, "( [ <") ? skip_group(base, i) : i + 1) {
        if (base[i] == "<") arguments = inside_group(base, i);
        if (base[i] == "&") return {};
        if (base[i].is_word() && !is_attribute(base[i].text) &&
            !is_one_of(base[i].text, qualifiers))
            name = base[i].text;
    }
    if (name.empty()) return {};
    Type type =
        is_one_of(name, arithmetic_words) ? arithmetic_type(base) : named_type(name, arguments);
    if (type.kind != Type::Kind::pointer && mentions(base, "const")) type.is_const = true;
    for (std::size_t i = star; i < tokens.size(); ++i) {
        if (tokens[i] == "*") type = pointer_to(type);
    }
    return type;
}

Type TypeResolver::named_type(std::string_view name, Tokens arguments) const {
    if (name == "cudaPitchedPtr") {
        static const TokenizedSource text =
            tokenize("struct P { void* ptr; size_t pitch, xsize, ysize; };");
        return record_type(parse_declarations(text.tokens)[0]);
    }
    if (const auto bound = type_arguments_.find(name); bound != type_arguments_.end())
        return bound->second;
    for (const Declaration& declaration : *declarations_) {
        if (std::count(declaration.names.begin(), declaration.names.end(), name) == 0) continue;
        const TypeResolver inner = instantiated(declaration.template_parameters, arguments);
        const Tokens statement = declaration.statement();
        if (declaration.kind == Declaration::Kind::record && declaration.has_body)
            return inner.record_type(declaration);
        if (declaration.kind == Declaration::Kind::enumeration) {
            const std::size_t colon = find_outside_groups(declaration.head, ":");
            return colon < declaration.head.size()
                       ? inner.type_of(declaration.head.subspan(colon + 1))
                       : library_type("int");
        }
        if (declaration.kind != Declaration::Kind::alias) continue;
        if (text_at(statement, 2) == "=") return inner.type_of(statement.subspan(3));
        for (const Field& field :
             statement[0] == "using" ? std::vector<Field>() : inner.fields_of(statement)) {
            if (field.name != nullptr && *field.name == name && field.count == 1 &&
                field.type.kind != Type::Kind::unknown)
                return field.type;
        }
    }
    return library_type(name);
}

Type TypeResolver::record_type(const Declaration& record) const {
    if (mentions(record.head, "union") || mentions(record.head, ":") ||
        mentions(record.body, "virtual"))
        return {};
    Type type{Type::Kind::record};
    for (const Declaration& member : parse_members(record.body)) {
        if (member.kind == Declaration::Kind::record && member.has_body) return {};
        if (member.kind != Declaration::Kind::variable || mentions(member.head, "static")) continue;
        if (mentions(member.head, ":") || mentions(member.head, "("))
            return {};  // a bit field or an attribute
        for (Field& field : fields_of(member.statement())) {
            if (field.type.kind == Type::Kind::unknown || field.count == 0) return {};
            field.offset = round_up(type.bytes, field.type.alignment);
            type.bytes = field.offset + field.count * field.type.bytes;
            type.alignment = std::max(type.alignment, field.type.alignment);
            type.fields.push_back(std::move(field));
        }
    }
    if (const std::size_t open = find_outside_groups(record.head, "("); open < record.head.size()) {
        const std::optional<double> alignment = evaluate(inside_group(record.head, open));
        if (!alignment || *alignment < 1 || *alignment > 4096) return {};
        type.alignment = std::max(type.alignment, static_cast<std::size_t>(*alignment));
    }
    type.bytes = round_up(std::max<std::size_t>(type.bytes, 1), type.alignment);
    return type;
}

std::vector<Field> TypeResolver::fields_of(Tokens statement) const {
    std::vector<Field> fields;
    std::vector<Token> shared;  // the part of the type that later declarators inherit
    for (const Tokens piece : split_at_commas(statement, true)) {
        Field field;
        const std::size_t equals =
            std::min(find_outside_groups(piece, "="), find_outside_groups(piece, "{"));
        if (equals < piece.size())
            field.initializer = piece.subspan(piece[equals] == "=" ? equals + 1 : equals);
        const Tokens declarator = piece.first(equals);
        const Token* name = declarator_name(declarator);
        const auto names_a_type = [&](const Token& token) {
            return &token < name && token.is_word() && !is_one_of(token.text, qualifiers);
        };
        const bool named =
            name != nullptr && !is_one_of(name->text, arithmetic_words) &&
            (!fields.empty() || std::any_of(declarator.begin(), declarator.end(), names_a_type));
        field.name = named ? name : nullptr;
        field.specifiers = named ? declarator.first(name - declarator.data()) : declarator;
        std::vector<Token> spelling = shared;
        spelling.insert(spelling.end(), field.specifiers.begin(), field.specifiers.end());
        field.type = type_of(spelling);
        if (fields.empty())
            shared.assign(
                spelling.begin(),
                spelling.begin() + static_cast<std::ptrdiff_t>(find_outside_groups(spelling, "*")));
        for (std::size_t i = field.specifiers.size() + 1; text_at(declarator, i) == "[";
             i = skip_group(declarator, i)) {
            const double count = evaluate(inside_group(declarator, i)).value_or(0) *
                                 static_cast<double>(field.count);
            field.count = count >= 1 && count < 1e9 ? static_cast<std::size_t>(count) : 0;
        }
        fields.push_back(std::move(field));
    }
    return fields;
}

}  // namespace texscope
