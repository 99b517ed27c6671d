#include "compile/parse/declarations.h"

namespace texscope {
namespace {

using Kind = Declaration::Kind;
constexpr std::size_t none = std::string_view::npos;

/// Where the parts of one declaration are.
struct Outline {
    std::size_t head = 0;
    std::size_t parameters = none;
    std::size_t initializer = none;
    std::size_t body = none;
    std::size_t end = 0;
    bool is_operator = false;
};

std::size_t skip_template_headers(Tokens tokens) {
    std::size_t i = 0;
    while (text_at(tokens, i) == "template" && text_at(tokens, i + 1) == "<")
        i = skip_group(tokens, i + 1);
    return i;
}

/// A macro from a header that was not read, such as `REGISTER(x)`, needs no semicolon.
bool is_stray_macro(Tokens tokens, std::size_t after) {
    return after < tokens.size() && (tokens[after].is_word() || tokens[after] == "}") &&
           !is_one_of(tokens[after].text, "const noexcept override final try throw __attribute__");
}

Outline outline(Tokens tokens) {
    Outline at;
    bool in_member_initializers = false;
    bool is_pointer = false;  // to a function, whose parameters are not the declaration's own
    std::size_t i = at.head = skip_template_headers(tokens);
    while (i < tokens.size() && tokens[i] != ";" && tokens[i] != "}") {
        const std::string_view text = tokens[i].text;
        const bool in_head = at.parameters == none && at.initializer == none;
        std::size_t next =
            text == "(" || text == "[" || text == "{" ? skip_group(tokens, i) : i + 1;
        if (text == "__global__" && (at.body != none || at.initializer != none))
            break;  // a lost `;`
        // A stray word before an #include is no part of what the header declares.
        if (in_head && at.body == none && i == 1 && tokens[1].file != tokens[0].file) break;
        if (text == "operator" && in_head) {
            at.is_operator = true;
            next = i + 2;  // past the `(` of operator()
            while (next < tokens.size() && tokens[next] != "(") ++next;
        } else if (text == "<" && in_head) {
            next = skip_group(tokens, i);
        } else if (text == "=" && at.initializer == none) {
            at.initializer = i;
        } else if (text == ":" && at.parameters != none) {
            in_member_initializers = true;
        } else if (text == "(" && in_head && text_at(tokens, i + 1) == "*") {
            is_pointer = is_pointer || !is_attribute(text_at(tokens, i - 1));
        } else if (text == "(" && in_head && at.body == none && !is_pointer &&
                   !is_attribute(text_at(tokens, i - 1))) {
            at.parameters = i;
            if (i == 1 && is_stray_macro(tokens, next)) {
                at.end = next;
                return at;
            }
        } else if (text == "{" && at.initializer == none && at.body == none &&
                   !(in_member_initializers && (tokens[i - 1].is_word() || tokens[i - 1] == ">"))) {
            at.body = i;
            if (at.parameters != none) {
                at.end = next;
                return at;
            }
        }
        i = next;
    }
    at.end =
        std::max<std::size_t>(1, std::min(text_at(tokens, i) == ";" ? i + 1 : i, tokens.size()));
    return at;
}

/// The index of the word before `end`, passing over any template arguments.
std::size_t word_before(Tokens tokens, std::size_t end) {
    int depth = 0;
    for (std::size_t i = end; i-- > 0;) {
        depth += int{tokens[i] == ">"} - int{tokens[i] == "<"};
        if (depth == 0 && tokens[i] != "<") return tokens[i].is_word() ? i : none;
    }
    return none;
}

void name_function(Declaration& declaration, bool is_operator) {
    const Tokens head = declaration.head;
    std::size_t at =
        is_operator ? find_outside_groups(head, "operator") : word_before(head, head.size());
    while (at < head.size()) {
        declaration.names.push_back(head[at].text);
        at = text_at(head, at - 1) == "::" ? word_before(head, at - 1) : none;
    }
}

void add_declarator_names(Declaration& declaration, Tokens declarators) {
    for (const Tokens declarator : split_at_commas(declarators, true)) {
        if (const Token* name = declarator_name(declarator))
            declaration.names.push_back(name->text);
    }
}

/// `keyword` is the index in the head of `struct`, `class`, `union` or `enum`.
void name_type(Declaration& declaration, std::size_t keyword, Tokens after_body) {
    const Tokens head = declaration.head;
    for (std::size_t i = keyword + 1; i < head.size() && head[i] != ":";) {
        if (head[i].is_word() && !is_attribute(head[i].text) &&
            !is_one_of(head[i].text, "class struct")) {
            declaration.names.push_back(head[i].text);
            break;
        }
        i = head[i].is_word() ? i + 1 : skip_group(head, i);
    }
    add_declarator_names(declaration, after_body);
    if (declaration.kind != Kind::enumeration) return;
    for (const Tokens enumerator : split_at_commas(declaration.body, false)) {
        if (!enumerator.empty()) declaration.names.push_back(enumerator[0].text);
    }
}

Declaration read_declaration(Tokens rest) {
    const Outline at = outline(rest);
    Declaration declaration;
    const Tokens tokens = declaration.tokens = rest.first(at.end);
    declaration.is_template = at.head > 0;
    if (declaration.is_template) declaration.template_parameters = inside_group(tokens, 1);
    const Tokens statement = declaration.statement();
    const Tokens head = declaration.head = statement.first(
        std::min(std::min({at.parameters, at.initializer, at.body}) - at.head, statement.size()));
    declaration.has_body = at.body != none;
    if (declaration.has_body) declaration.body = inside_group(tokens, at.body);

    const std::size_t keyword =
        std::find_if(
            head.begin(), head.end(),
            [](const Token& token) { return is_one_of(token.text, "struct class union enum"); }) -
        head.begin();
    const std::string_view first = text_at(statement, 0);
    if (first == "using" && text_at(statement, 1) == "namespace") {
        declaration.kind = Kind::using_directive;
    } else if (first == "using" || first == "namespace") {
        declaration.kind = Kind::alias;
        declaration.names.push_back(text_at(head, head.size() - 1));
    } else if (is_one_of(first, "static_assert asm") || statement.empty()) {
        declaration.kind = Kind::other;
    } else if (at.parameters != none && first != "typedef") {
        declaration.kind = Kind::function;
        declaration.parameters = inside_group(tokens, at.parameters);
        name_function(declaration, at.is_operator);
    } else if (keyword < head.size() && (declaration.has_body || keyword + 2 == statement.size())) {
        declaration.kind = head[keyword] == "enum" ? Kind::enumeration : Kind::record;
        const std::size_t after =
            declaration.has_body ? skip_group(tokens, at.body) - at.head : statement.size();
        name_type(declaration, keyword, statement.subspan(std::min(after, statement.size())));
    } else {
        declaration.kind = mentions(head, "typedef") ? Kind::alias : Kind::variable;
        add_declarator_names(declaration, statement);
    }
    return declaration;
}

/// If `rest` opens a namespace, appends its levels and returns the number of tokens that it took.
std::size_t open_namespace(Tokens rest, std::vector<std::string>& scope) {
    const bool is_inline = text_at(rest, 0) == "inline";
    std::size_t i = is_inline ? 1 : 0;
    if (text_at(rest, i++) != "namespace") return 0;
    std::vector<std::string> levels;
    for (; i < rest.size() && (rest[i].is_word() || rest[i] == "::"); ++i) {
        if (rest[i].is_word())
            levels.push_back((is_inline ? "inline namespace " : "namespace ") +
                             std::string(rest[i].text));
    }
    if (text_at(rest, i) != "{") return 0;
    // Name the anonymous namespace, or the compiler could fold away variables that texscope sets.
    if (levels.empty()) levels.push_back("inline namespace " + std::string(unnamed_namespace));
    scope.insert(scope.end(), levels.begin(), levels.end());
    return i + 1;
}

}  // namespace

std::string Declaration::qualified(std::string_view declared) const {
    std::string path;
    for (const std::string& level : scope) path += level.substr(level.rfind(' ') + 1) + "::";
    return path += declared;
}

Tokens Declaration::statement() const {
    const Tokens rest = tokens.subspan(std::min(skip_template_headers(tokens), tokens.size()));
    return !rest.empty() && rest.back() == ";" ? rest.first(rest.size() - 1) : rest;
}

std::vector<Declaration> parse_declarations(Tokens tokens) {
    std::vector<Declaration> declarations;
    std::vector<std::string> scope;
    std::vector<std::size_t> depths_before;  // the size of `scope` before each open brace
    while (!tokens.empty()) {
        const std::size_t depth = scope.size();
        std::size_t taken = open_namespace(tokens, scope);
        if (taken > 0) {
            depths_before.push_back(depth);
        } else if (tokens[0] == "extern" && text_at(tokens, 1).starts_with('"')) {
            // Linkage is dropped: kernels and variables are found by their mangled names.
            taken = text_at(tokens, 2) == "{" ? 3 : 2;
            if (taken == 3) depths_before.push_back(depth);
        } else if (tokens[0] == "}" && !depths_before.empty()) {
            scope.resize(depths_before.back());
            depths_before.pop_back();
            taken = 1;
        } else {
            declarations.push_back(read_declaration(tokens));
            declarations.back().scope = scope;
            taken = declarations.back().tokens.size();
        }
        tokens = tokens.subspan(taken);
    }
    return declarations;
}

std::vector<Declaration> parse_members(Tokens body) {
    std::vector<Declaration> members;
    while (!body.empty()) {
        if (is_one_of(body[0].text, "public protected private") && text_at(body, 1) == ":") {
            body = body.subspan(2);
            continue;
        }
        members.push_back(read_declaration(body));
        body = body.subspan(members.back().tokens.size());
    }
    return members;
}

bool is_attribute(std::string_view word) {
    return is_one_of(
        word,
        "__attribute__ __declspec __align__ __builtin_align__ alignas __launch_bounds__ "
        "__maxnreg__ __cluster_dims__ decltype typeof");
}

const Token* declarator_name(Tokens declarator) {
    const Token* name = nullptr;
    for (std::size_t i = 0; i < declarator.size() && !is_one_of(declarator[i].text, "= { :");) {
        const Token& token = declarator[i];
        if (token == "(" && text_at(declarator, i + 1) == "*")
            return declarator_name(inside_group(declarator, i));
        if (token.is_word() && !is_attribute(token.text) &&
            !is_one_of(token.text, "const volatile __restrict__ __restrict"))
            name = &token;
        i = is_one_of(token.text, "( [ <") ? skip_group(declarator, i) : i + 1;
    }
    return name;
}

}  // namespace texscope
