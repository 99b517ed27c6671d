#include "compile/parse/device_code.h"

#include <map>
#include <set>

namespace texscope {
namespace {

using Kind = Declaration::Kind;

bool head_has(const Declaration& declaration, std::string_view words) {
    return std::any_of(declaration.head.begin(), declaration.head.end(),
                       [&](const Token& token) { return is_one_of(token.text, words); });
}

bool is_host_function(const Declaration& declaration) {
    return declaration.kind == Kind::function && !head_has(declaration, "__device__ constexpr");
}

std::vector<Token> without_host_members(const Declaration& declaration) {
    if (declaration.kind != Kind::record)
        return {declaration.tokens.begin(), declaration.tokens.end()};
    std::vector<Token> kept;
    const Token* next = declaration.tokens.data();
    for (const Declaration& member : parse_members(declaration.body)) {
        kept.insert(kept.end(), next, member.tokens.data());
        next = member.tokens.data() + member.tokens.size();
        const bool defaulted =
            member.tokens.size() > 2 &&
            is_one_of(member.tokens[member.tokens.size() - 2].text, "default delete");
        if (is_host_function(member) && !defaulted) continue;
        const std::vector<Token> tokens = without_host_members(member);
        kept.insert(kept.end(), tokens.begin(), tokens.end());
    }
    kept.insert(kept.end(), next, declaration.tokens.data() + declaration.tokens.size());
    return kept;
}

/// The names that a function gives to its parameters and locals, which hide those outside it.
std::set<std::string_view> local_names(const Declaration& function) {
    std::set<std::string_view> names;
    if (function.kind != Kind::function) return names;
    for (const Tokens parameter : split_at_commas(function.parameters, true)) {
        const Token* name = declarator_name(parameter);
        if (name != nullptr && name != parameter.data()) names.insert(name->text);
    }
    const Tokens body = function.body;
    for (std::size_t i = 1; i < body.size(); ++i) {
        if (body[i].is_word() && body[i - 1].is_word() &&
            !is_one_of(body[i - 1].text, "return else case do sizeof constexpr and or not")) {
            names.insert(body[i].text);
        }
    }
    return names;
}

class Selection {
  public:
    explicit Selection(const std::vector<Declaration>& declarations) {
        for (const Declaration& declaration : declarations) {
            for (const std::string_view name : declaration.names)
                by_name_.emplace(name, &declaration);
        }
    }

    void keep(const Declaration& declaration) {
        if (kept_.contains(&declaration)) return;
        kept_[&declaration] = without_host_members(declaration);
        unread_.push_back(&declaration);
    }

    /// Keeps every declaration that `tokens` or the already kept code needs, transitively.
    void follow(Tokens tokens) {
        keep_named_in(tokens, {});
        while (!unread_.empty()) {
            const Declaration* declaration = unread_.back();
            unread_.pop_back();
            keep_named_in(kept_[declaration], local_names(*declaration));
        }
    }

    /// Operators are never used by name, so keep an operator once all the types it mentions are
    /// kept.
    bool keep_operators() {
        const std::size_t before = kept_.size();
        for (auto [entry, end] = by_name_.equal_range("operator"); entry != end; ++entry) {
            const Declaration& candidate = *entry->second;
            const bool types_kept =
                std::none_of(candidate.parameters.begin(), candidate.parameters.end(),
                             [&](const Token& token) { return is_unused_type(token.text); });
            if (candidate.names.size() == 1 && !is_host_function(candidate) && types_kept)
                keep(candidate);
        }
        return kept_.size() > before;
    }

    DeviceCode finish() {
        DeviceCode code;
        // `kept_` is sorted by address in the declarations vector, which is source order.
        for (auto& entry : kept_) code.pieces.push_back({entry.first, std::move(entry.second)});
        return code;
    }

  private:
    bool is_unused_type(std::string_view name) const {
        const auto found = by_name_.find(name);
        return found != by_name_.end() && found->second->kind == Kind::record &&
               !kept_.contains(found->second);
    }

    bool can_be_on_device(const Declaration& declaration) const {
        if (declaration.kind == Kind::function) {
            // `const float2 centre(1, 2);` is parsed as a function, but is a variable.
            const bool constructed =
                !declaration.has_body && head_has(declaration, "const __constant__") &&
                !declaration.parameters.empty() && !declaration.parameters[0].is_word();
            return constructed || !is_host_function(declaration);
        }
        if (declaration.kind != Kind::variable || is_texture_reference(declaration)) return true;
        if (head_has(declaration, "__device__ __constant__ __shared__ __managed__ constexpr"))
            return true;
        // A host constant is usable in a kernel if the compiler can work out its value.
        return head_has(declaration, "const") && !head_has(declaration, "* string vector") &&
               std::none_of(declaration.tokens.begin(), declaration.tokens.end(),
                            [&](const Token& token) {
                                const auto found = by_name_.find(token.text);
                                return found != by_name_.end() && is_host_function(*found->second);
                            });
    }

    void keep_named_in(Tokens tokens, const std::set<std::string_view>& locals) {
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (!tokens[i].is_word() || tokens[i] == "operator" ||
                is_one_of(text_at(tokens, i - 1), ". ->"))
                continue;
            const bool hidden = locals.contains(tokens[i].text) && text_at(tokens, i - 1) != "::";
            for (auto [entry, end] = by_name_.equal_range(tokens[i].text); entry != end; ++entry) {
                const Declaration& candidate = *entry->second;
                // A local in one block may share its name with a constant that another block uses.
                if (hidden && candidate.kind == Kind::variable &&
                    !head_has(candidate, "__constant__ __device__ constexpr int"))
                    continue;
                if (can_be_on_device(candidate)) keep(candidate);
            }
        }
    }

    std::multimap<std::string_view, const Declaration*> by_name_;
    std::map<const Declaration*, std::vector<Token>> kept_;
    std::vector<const Declaration*> unread_;
};

bool is_specialized_for(const Declaration& specialization, Tokens arguments) {
    const Tokens own =
        inside_group(specialization.head, find_outside_groups(specialization.head, "<"));
    return std::equal(own.begin(), own.end(), arguments.begin(), arguments.end(),
                      [](const Token& a, const Token& b) { return a.text == b.text; });
}

bool names_a_known_namespace(const Declaration& directive,
                             const std::vector<Declaration>& declarations) {
    const std::string_view name = directive.statement().back().text;
    const std::string last_word = " " + std::string(name);
    return is_one_of(name, "cooperative_groups std") ||
           std::any_of(declarations.begin(), declarations.end(), [&](const Declaration& other) {
               return std::any_of(
                   other.scope.begin(), other.scope.end(),
                   [&](const std::string& level) { return level.ends_with(last_word); });
           });
}

}  // namespace

bool DeviceCode::mentions(std::string_view text) const { return find(text) != nullptr; }

const Token* DeviceCode::find(std::string_view word) const {
    for (const Piece& piece : pieces) {
        for (const Token& token : piece.tokens) {
            if (token.is_word() && token == word) return &token;
        }
    }
    return nullptr;
}

bool DeviceCode::declares(std::string_view name) const {
    return std::any_of(pieces.begin(), pieces.end(), [&](const Piece& piece) {
        const std::vector<std::string_view>& names = piece.declaration->names;
        return std::find(names.begin(), names.end(), name) != names.end();
    });
}

bool is_texture_reference(const Declaration& declaration) {
    const std::size_t first = is_one_of(text_at(declaration.head, 0), "static extern") ? 1 : 0;
    return declaration.kind == Kind::variable &&
           is_one_of(text_at(declaration.head, first), "texture surface") &&
           text_at(declaration.head, first + 1) == "<";
}

DeviceCode select_device_code(const std::vector<Declaration>& declarations,
                              const Declaration& kernel, Tokens template_arguments) {
    Selection selection(declarations);
    selection.keep(kernel);
    for (const Declaration& declaration : declarations) {
        const bool specializes_kernel =
            declaration.is_kernel() && declaration.name() == kernel.name() &&
            declaration.is_template && declaration.template_parameters.empty() &&
            is_specialized_for(declaration, template_arguments);
        if (specializes_kernel || (declaration.kind == Kind::using_directive &&
                                   names_a_known_namespace(declaration, declarations))) {
            selection.keep(declaration);
        }
    }
    selection.follow(template_arguments);
    while (selection.keep_operators()) selection.follow({});
    return selection.finish();
}

}  // namespace texscope
