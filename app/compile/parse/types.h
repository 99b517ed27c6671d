// Works out the layout of a declared type, through aliases, structs and template arguments.
#pragma once

#include <map>
#include <optional>

#include "compile/parse/declarations.h"
#include "core/image/texel.h"

namespace texscope {

struct Field;

struct Type {
    enum class Kind { unknown, number, texture, surface, pointer, record };

    Kind kind = Kind::unknown;
    /// A scalar or vector, of up to 4 channels of up to 8 bytes; for a pointer, what it points to.
    std::optional<TexelLayout> number;
    bool is_bool = false;
    bool is_const = false;  // for a pointer, whether the pointee is const
    std::size_t bytes = 0;
    std::size_t alignment = 1;
    std::vector<Field> fields;
};

struct Field {
    const Token* name = nullptr;  // null for an unnamed parameter
    Type type;
    std::size_t count = 1;  // of an array, over all its axes; 0 if it cannot be worked out
    std::size_t offset = 0;
    Tokens specifiers;  // the type as written
    Tokens initializer;
};

class TypeResolver {
  public:
    explicit TypeResolver(const std::vector<Declaration>& declarations)
        : declarations_(&declarations) {}

    /// A resolver in which the template's parameters stand for `arguments`, or their defaults.
    TypeResolver instantiated(Tokens template_parameters, Tokens arguments) const;

    /// A type with no name after it, such as a template argument.
    Type type_of(Tokens tokens) const;
    /// Each variable of `const float a, *b, c[3] = {}`, or the one parameter given.
    std::vector<Field> fields_of(Tokens statement) const;
    /// Arithmetic on literals, constants and enumerators.
    std::optional<double> evaluate(Tokens expression) const;

  private:
    static constexpr int deepest = 12;

    Type named_type(std::string_view name, Tokens arguments) const;
    Type record_type(const Declaration& record) const;
    std::optional<double> named_value(std::string_view name) const;
    TypeResolver deeper() const;

    const std::vector<Declaration>* declarations_;
    std::map<std::string_view, Type> type_arguments_;
    std::map<std::string_view, double> value_arguments_;
    int depth_ = 0;  // stops definitions that refer to themselves
};

}  // namespace texscope
