#include "trace/recording/device_source.h"

#include <deque>
#include <map>

#include "compile/parse/device_code.h"
#include "compile/preprocess/directives.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

constexpr std::string_view device_qualifiers[] = {"__global__", "__device__", "__constant__",
                                                  "__shared__"};

/// A source file, and the parts of it that are kept in the copy.
class CutFile {
  public:
    explicit CutFile(const std::string& text)
        : directives(read_directives(text)),
          text_(text),
          bare_(without_comments(text)),
          kept_(text) {
        for (const std::string_view line : split(text_, '\n'))
            line_starts_.push_back(line.data() - text_.data());
        line_starts_.push_back(text_.size() + 1);
        blank(kept_, 0, kept_.size());
        read_tokens(false);
        // Two #if branches may each open a brace that is closed only once; then read only first
        // branches.
        if (unbalanced_bracket(tokens) != nullptr) read_tokens(true);
    }
    CutFile(const CutFile&) = delete;

    /// Keeps the tokens, the comments between them, and a trailing comment on the last token's
    /// line.
    void keep_tokens(std::size_t first, std::size_t last) {
        std::size_t end =
            starts_[last] + next_token(std::string_view(code_).substr(starts_[last])).text.size();
        const std::string_view rest =
            std::string_view(text_).substr(end, text_.find('\n', end) - end);
        if (trim(rest).starts_with("//") && !rest.ends_with('\\')) end += rest.size();
        kept_.replace(starts_[first], end - starts_[first], text_, starts_[first],
                      end - starts_[first]);
    }
    void keep(const Directive& directive) {
        const auto [start, length] = span_of(directive.line, directive.last_line);
        if (!has_kept(directive.line, directive.last_line))
            kept_.replace(start, length, bare_, start, length);
    }
    bool has_kept(int first_line, int last_line) const {
        const auto [start, length] = span_of(first_line, last_line);
        return !trim(std::string_view(kept_).substr(start, length)).empty();
    }
    std::string text() const {
        std::string trimmed;
        for (const std::string_view line : split(kept_, '\n'))
            trimmed.append(line.substr(0, line.find_last_not_of(' ') + 1)).append("\n");
        trimmed.pop_back();
        return trimmed;
    }

    const std::vector<Directive> directives;
    /// The tokens outside directives. Each token's `line` holds its index in this vector instead.
    std::vector<Token> tokens;

  private:
    static void blank(std::string& text, std::size_t start, std::size_t length) {
        std::replace_if(
            &text[start], &text[start + length], [](char c) { return c != '\n'; }, ' ');
    }

    std::pair<std::size_t, std::size_t> span_of(int first_line, int last_line) const {
        return {line_starts_[first_line - 1],
                line_starts_[last_line] - 1 - line_starts_[first_line - 1]};
    }

    void read_tokens(bool first_branches_only) {
        code_ = bare_;
        std::vector<int> other_branches;  // for each open #if: where its second branch starts
        for (const Directive& directive : directives) {
            if (directive.name.starts_with("if")) other_branches.push_back(0);
            if (directive.name.starts_with("el") && !other_branches.empty() &&
                other_branches.back() == 0)
                other_branches.back() = directive.line;
            const bool ends = directive.name == "endif" && !other_branches.empty();
            const bool skips = ends && first_branches_only && other_branches.back() != 0;
            const auto [start, length] =
                span_of(skips ? other_branches.back() : directive.line, directive.last_line);
            blank(code_, start, length);
            if (ends) other_branches.pop_back();
        }
        tokens = tokenize(code_).tokens;
        starts_.clear();
        for (Token& token : tokens) {
            token.line = static_cast<int>(starts_.size());
            starts_.push_back(token.text.data() - code_.data());
        }
    }

    const std::string& text_;
    std::string bare_;  // without comments
    std::string code_;  // without comments or directives
    std::string kept_;
    std::vector<std::size_t> line_starts_;
    std::vector<std::size_t> starts_;  // of the tokens
};

class SourceCutter {
  public:
    explicit SourceCutter(const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            for (const Directive& directive : files_.emplace_back(text).directives) {
                if (directive.name == "define" && !directive.rest.empty())
                    macros_.emplace(next_token(directive.rest).text, directive.rest);
            }
        }
        for (CutFile& file : files_) parse(file);
    }

    std::vector<std::string> cut(const std::set<std::string>& symbols) {
        std::vector<const Declaration*> kernels;
        for (const std::string& symbol : symbols) {
            const std::string& name = names_.emplace_back(demangle_kernel(symbol).name);
            // The kernel's template arguments name types that must be kept.
            use_words_of(name);
            for (const Declaration& declaration : declarations_) {
                if (declaration.is_kernel() && declaration.name() == bare_name(name))
                    kernels.push_back(&declaration);
            }
        }
        for (std::size_t used = ~std::size_t{0}; used != used_.size();) {
            used = used_.size();
            std::vector<Token> words;
            for (const std::string_view word : used_) {
                if (!named_in_code_.contains(word)) words.push_back({word, Token::Kind::word});
            }
            for (const Declaration* kernel : kernels)
                keep(select_device_code(declarations_, *kernel, words));
            for (CutFile& file : files_) keep_directives(file);
        }
        std::vector<std::string> texts;
        for (const CutFile& file : files_) texts.push_back(file.text());
        return texts;
    }

  private:
    /// The qualifier of device code that a macro stands for; empty if there is none.
    std::string_view qualifier_of(std::string_view macro, int depth = 0) const {
        constexpr int deepest = 4;
        std::vector<std::string_view> words;
        for (auto [entry, end] = macros_.equal_range(macro); entry != end && depth < deepest;
             ++entry) {
            for (const std::string_view word : identifiers_in(entry->second.substr(macro.size())))
                words.insert(words.end(), {word, qualifier_of(word, depth + 1)});
        }
        const auto found = std::find_first_of(
            std::begin(device_qualifiers), std::end(device_qualifiers), words.begin(), words.end());
        return found != std::end(device_qualifiers) ? *found : "";
    }

    void parse(CutFile& file) {
        std::vector<Token>& tokens = parsed_.emplace_back();
        for (std::size_t i = 0; i < file.tokens.size(); ++i) {
            Token token = file.tokens[i];
            token.file = static_cast<int>(parsed_.size() - 1);
            const std::string_view qualifier = qualifier_of(token.text);
            const std::string_view macro =
                qualifier.empty() ? "" : macros_.find(token.text)->second;
            // A macro that generates whole functions cannot be parsed, so keep its use as device
            // code.
            if (contains(macro, "{") && text_at(file.tokens, i + 1) == "(") {
                const std::size_t end = skip_group(file.tokens, i + 1);
                file.keep_tokens(i, end - 1);
                for (; i < end; ++i) use(file.tokens[i].text);
                --i;
                continue;
            }
            if (!qualifier.empty()) token.text = qualifier;
            tokens.push_back(token);
        }
        // Tokens between declarations open and close namespaces.
        const Token* next = tokens.data();
        const auto keep_up_to = [&](const Token* end) {
            for (; next < end; ++next) {
                const bool names_scope = next->is_word() && next > tokens.data() &&
                                         is_one_of(next[-1].text, "namespace ::");
                if (names_scope ||
                    is_one_of(next->text, "inline namespace :: { } extern \"C\" \"C++\""))
                    file.keep_tokens(next->line, next->line);
            }
        };
        for (const Declaration& declaration : parse_declarations(tokens)) {
            keep_up_to(declaration.tokens.data());
            next = declaration.tokens.data() + declaration.tokens.size();
            if (!is_host_text(declaration)) declarations_.push_back(declaration);
        }
        keep_up_to(tokens.data() + tokens.size());
    }

    /// Detects host string variables, which a kernel cannot use even if it has a local of the same
    /// name.
    static bool is_host_text(const Declaration& declaration) {
        const bool has_text =
            std::any_of(declaration.tokens.begin(), declaration.tokens.end(),
                        [](const Token& token) { return token.text.ends_with('"'); });
        return declaration.kind == Declaration::Kind::variable && has_text &&
               !mentions(declaration.head, "__device__") &&
               !mentions(declaration.head, "__constant__");
    }

    void use(std::string_view word) {
        if (!used_.insert(word).second) return;
        for (auto [entry, end] = macros_.equal_range(word); entry != end; ++entry)
            use_words_of(entry->second);
    }

    void use_words_of(std::string_view text) {
        for (const std::string_view word : identifiers_in(text)) use(word);
    }

    void keep(const DeviceCode& code) {
        for (const DeviceCode::Piece& piece : code.pieces) {
            const Token* previous = nullptr;
            for (const Token& token : piece.tokens) {
                CutFile& file = files_[token.file];
                const bool follows = previous != nullptr && previous->line + 1 == token.line;
                file.keep_tokens(follows ? previous->line : token.line, token.line);
                const std::string_view written = file.tokens[token.line].text;
                if (!used_.contains(written)) named_in_code_.insert(written);
                use(written);
                previous = &token;
            }
        }
    }

    void keep_directives(CutFile& file) {
        std::vector<std::vector<const Directive*>> open;
        for (const Directive& directive : file.directives) {
            const bool is_macro =
                is_one_of(directive.name, "define undef") && !directive.rest.empty();
            if (directive.name == "include")
                use_words_of(
                    header_name_in(directive.rest).empty() ? std::string_view(directive.rest) : "");
            if (directive.name == "include" ||
                (directive.name == "pragma" && directive.rest == "once") ||
                (is_macro && used_.contains(next_token(directive.rest).text)))
                file.keep(directive);
            if (directive.name.starts_with("if")) open.emplace_back();
            if (open.empty() ||
                (!directive.is_condition() && !is_one_of(directive.name, "else endif")))
                continue;
            open.back().push_back(&directive);
            if (directive.name != "endif") continue;
            const std::vector<const Directive*> branches = std::move(open.back());
            open.pop_back();
            if (!file.has_kept(branches[0]->line, directive.line)) continue;
            for (const Directive* branch : branches) {
                file.keep(*branch);
                use_words_of(branch->rest);
            }
        }
    }

    std::deque<CutFile> files_;
    std::deque<std::vector<Token>>
        parsed_;  // a file's tokens, with qualifiers in place of their macros
    std::vector<Declaration> declarations_;
    std::multimap<std::string_view, std::string_view> macros_;
    std::deque<std::string> names_;
    std::set<std::string_view> used_;
    /// The names in `used_` that select_device_code has already followed, allowing for local names.
    std::set<std::string_view> named_in_code_;
};

}  // namespace

std::vector<std::string> keep_device_code(const std::vector<std::string>& files,
                                          const std::set<std::string>& symbols) {
    return SourceCutter(files).cut(symbols);
}

}  // namespace texscope::trace
