#include "compile/parse/read_signature.h"

#include <fmt/format.h>

namespace texscope {
namespace {

// CUDA's upper bound on kernel parameters, so a buffer this large covers an argument of unknown
// size.
constexpr std::size_t largest_argument_bytes = 32768;
constexpr std::size_t longest_listed_array = 64;

Parameter::Kind parameter_kind(const Field& field) {
    switch (field.type.kind) {
        case Type::Kind::number: return Parameter::Kind::value;
        case Type::Kind::texture: return Parameter::Kind::texture;
        case Type::Kind::surface: return Parameter::Kind::surface;
        case Type::Kind::pointer: return Parameter::Kind::pointer;
        default: return Parameter::Kind::unsupported;
    }
}

std::string type_name_of(const Field& field) {
    std::vector<Token> words(field.specifiers.begin(), field.specifiers.end());
    std::erase_if(words, [](const Token& token) {
        return is_one_of(token.text, "__constant__ __device__ static __restrict__");
    });
    return spelled(words);
}

void refine_by_usage(Parameter& parameter, const Usage& usage) {
    if (!parameter.element || parameter.element->channels != 1) return;
    if (const auto factor = usage.interleaving.find(std::string(parameter.own_name()));
        factor != usage.interleaving.end() && parameter.kind == Parameter::Kind::pointer) {
        parameter.element->channels = static_cast<u8>(factor->second);
        parameter.is_interleaved = true;
    }
    // Some code declares texture and surface handles as plain 64-bit integers.
    if (parameter.kind != Parameter::Kind::value || parameter.element->channel_bytes != 8 ||
        parameter.count != 1)
        return;
    if (usage.read_handles.contains(parameter.name) ||
        usage.written_handles.contains(parameter.name)) {
        parameter.kind = usage.fetched_handles.contains(parameter.name) ? Parameter::Kind::texture
                                                                        : Parameter::Kind::surface;
    }
}

struct SignatureReader {
    const TokenizedSource& source;
    const TypeResolver& types;
    const LineReader& read_line;
    Signature& signature;

    /// `base` carries what the members of one argument or variable share.
    void add(const Field& field, Parameter base) {
        if (field.name != nullptr) base.where = source.place(*field.name);
        if (field.count > 1 && field.type.kind != Type::Kind::number &&
            field.count <= longest_listed_array) {
            Field item = field;
            item.count = 1;
            for (std::size_t i = 0; i < field.count; ++i) {
                Parameter indexed = base;
                indexed.name += fmt::format("[{}]", i);
                indexed.offset += i * field.type.bytes;
                add(item, indexed);
            }
        } else if (field.type.kind == Type::Kind::record && field.count == 1) {
            for (const Field& member : field.type.fields) {
                Parameter inner = base;
                inner.name += fmt::format(".{}", member.name != nullptr ? member.name->text : "");
                inner.offset += member.offset;
                add(member, inner);
            }
        } else {
            add_leaf(field, std::move(base));
        }
    }

    void add_leaf(const Field& field, Parameter parameter) {
        const bool listed = field.count == 1 || field.type.kind == Type::Kind::number;
        parameter.kind = listed ? parameter_kind(field) : Parameter::Kind::unsupported;
        parameter.type_name = type_name_of(field);
        parameter.element = field.type.number;
        parameter.count = field.count;
        parameter.is_bool = field.type.is_bool;
        parameter.is_const = field.type.is_const;
        // A comment belongs to the last parameter on its line.
        if (!signature.parameters.empty() && signature.parameters.back().where == parameter.where) {
            signature.parameters.back().annotation = std::move(preset_only_);
        }
        preset_only_ = {};
        if (const auto preset = types.evaluate(field.initializer)) preset_only_.preset = {*preset};
        parameter.annotation =
            parse_annotation(read_line(parameter.where), parameter.numbers(),
                             parameter.element && parameter.element->numeric != Numeric::floating);
        if (parameter.annotation.preset.empty()) parameter.annotation.preset = preset_only_.preset;
        signature.parameters.push_back(std::move(parameter));
    }

    void add_argument(Tokens tokens) {
        const std::vector<Field> fields = types.fields_of(tokens);
        if (fields.empty() || (tokens.size() == 1 && tokens[0] == "void")) return;
        Field field = fields[0];
        if (field.name != nullptr && text_at(tokens, field.name - tokens.data() + 1) == "[") {
            field.type = {
                Type::Kind::pointer, field.type.number, false, field.type.is_const, 8, 8, {}};
            field.count = 1;
        }
        Parameter parameter;
        parameter.slot = signature.argument_count++;
        parameter.name = field.name != nullptr ? std::string(field.name->text)
                                               : fmt::format("argument{}", parameter.slot + 1);
        parameter.where = signature.where;
        signature.slots.push_back(
            {{},
             std::vector<u8>(field.type.bytes > 0 ? field.type.bytes : largest_argument_bytes)});
        add(field, parameter);
    }

    void add_variables(const Declaration& declaration) {
        const bool is_constant = mentions(declaration.head, "__constant__");
        const bool is_mutable =
            mentions(declaration.head, "__device__") || mentions(declaration.head, "__managed__");
        if (declaration.is_template || mentions(declaration.head, "extern") ||
            mentions(declaration.head, "constexpr") || mentions(declaration.head, "__shared__")) {
            return;
        }
        for (const Field& field : types.fields_of(declaration.statement())) {
            if (field.name == nullptr ||
                (field.type.is_const && field.type.kind != Type::Kind::pointer))
                continue;
            const std::string name = declaration.qualified(field.name->text);
            const bool is_handle =
                field.type.kind == Type::Kind::texture || field.type.kind == Type::Kind::surface;

            if (!is_constant && !(is_mutable && is_handle)) continue;
            Parameter parameter;
            parameter.name = field.name->text;
            parameter.slot = signature.slots.size();
            parameter.is_constant_variable = true;
            parameter.has_initializer = !field.initializer.empty();
            signature.slots.push_back({name, {}});
            add(field, parameter);
        }
    }

    Annotation preset_only_;  // the last parameter's annotation without its line's comment
};

}  // namespace

Signature read_signature(const TokenizedSource& source, const Declaration& kernel,
                         const DeviceCode& code, const TypeResolver& types,
                         const LineReader& read_line) {
    Signature signature;
    signature.where = source.place(kernel.head.back());
    SignatureReader reader{source, types, read_line, signature, {}};
    for (const Tokens argument : split_at_commas(kernel.parameters, true))
        reader.add_argument(argument);
    for (const DeviceCode::Piece& piece : code.pieces) {
        if (piece.declaration->kind == Declaration::Kind::variable)
            reader.add_variables(*piece.declaration);
    }
    signature.usage = read_usage(kernel, code, types);
    for (Parameter& parameter : signature.parameters) refine_by_usage(parameter, signature.usage);
    return signature;
}

}  // namespace texscope
