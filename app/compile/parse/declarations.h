// Splits source into declarations. It understands only as much C++ as telling device code from
// host code takes, and never fails: what it misreads, the real compiler reports.
#pragma once

#include "compile/parse/tokens.h"

namespace texscope {

/// The name that the user's unnamed namespaces are given.
constexpr std::string_view unnamed_namespace = "texscope_unnamed";

struct Declaration {
    enum class Kind { function, record, enumeration, alias, variable, using_directive, other };

    Kind kind = Kind::other;
    Tokens tokens;
    /// The enclosing namespaces, each as it is opened: `namespace a` or `inline namespace b`.
    std::vector<std::string> scope;
    /// Every name declared. A member defined outside its class also lists the class's name.
    std::vector<std::string_view> names;
    Tokens template_parameters;
    bool is_template = false;
    /// What precedes the parameters, the initialiser or the body, without any template header.
    Tokens head;
    Tokens parameters;  // of a function
    Tokens body;        // of a function, record or enumeration, inside the braces
    bool has_body = false;

    std::string_view name() const { return names.empty() ? std::string_view() : names[0]; }
    bool is_kernel() const { return kind == Kind::function && mentions(head, "__global__"); }
    /// `a::b::name`.
    std::string qualified(std::string_view declared) const;
    /// The tokens after any template header, without the closing semicolon.
    Tokens statement() const;
};

/// The declarations at namespace scope, in order.
std::vector<Declaration> parse_declarations(Tokens tokens);
/// The members of a record.
std::vector<Declaration> parse_members(Tokens body);

/// A word such as `__align__`, whose parentheses are not a function's.
bool is_attribute(std::string_view word);
/// The name in `type name[2] = value`; null if there is none.
const Token* declarator_name(Tokens declarator);

}  // namespace texscope
