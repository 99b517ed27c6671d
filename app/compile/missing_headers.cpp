#include "compile/missing_headers.h"

#include <fmt/format.h>

#include <utility>

#include "compile/builtins.h"
#include "compile/front_end.h"
#include "compile/preprocess/directives.h"

namespace texscope {
namespace {

/// Up to this many macros are also tried one by one, as two together can hide each other.
constexpr std::size_t most_single_trials = 12;
/// Each trial is a run of the preprocessor.
constexpr std::size_t most_joint_trials = 32;

/// Only a compiler defines these. MIN and MAX mean the same wherever they come from.
bool is_no_setting(std::string_view name) {
    constexpr std::string_view prefixes =
        "_WIN WIN32 WIN64 _MSC_ _M_ __APPLE __MACH MACOSX __CUDA _NVHPC __NV __PGI __clang __GNU "
        "__MINGW "
        "__CYGWIN __ANDROID __arm __ARM __aarch64 __x86 __i386 __powerpc __HIP __OPENCL __INTEL "
        "__QNX "
        "__linux __unix __FreeBSD __EMSCRIPTEN __cplusplus __cpp_ __STDC __has_ __SSE __AVX "
        "TEXSCOPE_";
    const std::vector<std::string_view> starts = split(prefixes, ' ');
    return is_one_of(name, "defined true false and or not MIN MAX min max") ||
           std::any_of(starts.begin(), starts.end(),
                       [&](std::string_view start) { return name.starts_with(start); });
}

/// `#ifndef X`, `#define X`, and then more than the `#endif`.
bool is_include_guard(const std::vector<Directive>& directives, std::size_t at) {
    if (at + 2 >= directives.size() || directives[at + 1].name != "define") return false;
    const std::vector<std::string_view> tested = identifiers_in(directives[at].rest);
    const std::vector<std::string_view> defined = identifiers_in(directives[at + 1].rest);
    if (tested.empty() || defined.empty() || tested.back() != defined[0]) return false;
    const std::string_view value =
        trim(std::string_view(directives[at + 1].rest).substr(defined[0].size()));
    const Directive& next = directives[at + 2];
    return (value.empty() || value == "1") &&
           (next.follows_code || !is_one_of(next.name, "endif else elif"));
}

/// A value for each macro of a condition that makes its own comparison true, so that
/// `A == 3 && B < 8 && !defined(C)` holds. An empty value leaves the macro undefined.
std::map<std::string, std::string> satisfying_values(std::string_view condition) {
    std::vector<Token> tokens;
    while (!condition.empty()) {
        const Token token = next_token(condition);
        condition.remove_prefix(token.text.size());
        if (!trim(token.text).empty() && !is_one_of(token.text, "( ) defined"))
            tokens.push_back(token);
    }
    std::map<std::string, std::string> values;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (!tokens[i].is_word()) continue;
        std::string& value = values[std::string(tokens[i].text)];
        if (value.empty() && text_at(tokens, i - 1) != "!") value = "1";
        for (const int side : {-1, 1}) {
            std::string sign;
            std::size_t at = i + side;
            for (; is_one_of(text_at(tokens, at), "< > <= >= = == !="); at += side)
                sign += tokens[at].text;
            const std::optional<double> number = parse_number(text_at(tokens, at));
            if (sign.empty() || !number) continue;
            const int step = sign == "!=" ? 1 : (sign == ">" ? side : (sign == "<" ? -side : 0));
            value = fmt::format("{:.0f}", *number + step);
        }
    }
    return values;
}

struct TestedMacro {
    SourceLine where;
    /// A large number, 0, and those around the numbers that it is compared with.
    std::vector<std::string> values{"7919", "0"};
};

class MissingHeaderCheck {
  public:
    MissingHeaderCheck(const Preprocessor& preprocessor, const Preprocessed& preprocessed,
                       const Compilation& result)
        : preprocessor_(preprocessor),
          result_(result),
          missing_(preprocessor.scan().missing_headers) {
        const KernelChoice& kernel = result.request.kernel;
        files_.emplace_back(kernel_file_name(kernel), read_directives(result.source_text));
        for (const std::string& header : preprocessed.headers)
            files_.emplace_back(header, read_directives(header_text(kernel, header)));
        find_tested_macros();
        if (!tested_.empty()) kept_ = kept_code(preprocessed);
    }

    Finding finding() const {
        std::optional<SupposedMacros> supposed = find_change();
        if (!supposed) {
            const bool is_one = missing_.size() == 1;
            return {Rule::header_missing,
                    fmt::format("{} {} not found, and left out", fmt::join(missing_, ", "),
                                is_one ? "was" : "were"),
                    fmt::format("if the kernel needs {}, add the folder with -I",
                                is_one ? "it" : "them"),
                    place_of(missing_[0])};
        }
        for (const auto& [name, value] : std::map(supposed->values)) {
            supposed->values.erase(name);
            if (!changes_code(*supposed)) supposed->values[name] = value;
        }
        // One that is included after the test cannot have a say in it.
        std::vector<std::string> headers = missing_;
        std::erase_if(headers, [&](const std::string& header) {
            return !changes_code({{header}, supposed->values});
        });
        const std::string& macro = supposed->values.begin()->first;
        return {
            Rule::compile_error,
            fmt::format("the kernel's code depends on {}, which {} could define, and {} not found",
                        macro, fmt::join(headers, " or "),
                        headers.size() == 1 ? "that header was" : "those headers were"),
            fmt::format("add the header's folder with -I FOLDER; or say what it does, with -D {0} "
                        "or -D {0}=VALUE, or with -U {0} if it leaves it undefined",
                        macro),
            tested_.at(macro).where};
    }

  private:
    void find_tested_macros() {
        std::set<std::string> guards;
        std::multimap<std::string, std::string> bodies;
        for (const auto& [file, directives] : files_) {
            for (std::size_t i = 0; i < directives.size(); ++i) {
                const Directive& directive = directives[i];
                const std::vector<std::string_view> words = identifiers_in(directive.rest);
                if (directive.name == "include")
                    preprocessor_.allow_header(header_name_in(directive.rest));
                if (directive.name == "define" && !words.empty())
                    bodies.emplace(words[0], directive.rest);
                if (directive.is_condition() && is_include_guard(directives, i))
                    guards.emplace(words.back());
            }
        }
        for (const auto& [file, directives] : files_) {
            for (const Directive& directive : directives) {
                if (!directive.is_condition() || contains(directive.rest, "__has_")) continue;
                const std::string text = with_definitions(directive.rest, bodies);
                conditions_.push_back(text);
                for (const std::string_view word : identifiers_in(text)) {
                    const std::string name(word);
                    if (is_no_setting(name) || guards.contains(name) || is_settled(name)) continue;
                    add_values(text, tested_.try_emplace(name, TestedMacro{{file, directive.line}})
                                         .first->second);
                }
            }
        }
    }

    /// A condition, followed by the definitions of the user's macros that it reaches. `#ifndef X`
    /// looks at no definition, but trying a few names too many only costs time.
    static std::string with_definitions(std::string text,
                                        std::multimap<std::string, std::string> bodies) {
        for (std::size_t read = 0; read < text.size();) {
            const std::string unread = text.substr(std::exchange(read, text.size()));
            for (const std::string_view word : identifiers_in(unread)) {
                while (const auto node = bodies.extract(std::string(word))) {
                    // A macro's parameters are no settings.
                    if (!node.mapped().substr(word.size()).starts_with('('))
                        text += " " + node.mapped();
                }
            }
        }
        return text;
    }

    /// By an option, or by the system.
    bool is_settled(const std::string& name) const {
        const KernelChoice& kernel = result_.request.kernel;
        const auto is_option = [&](const std::string& option) {
            return option.substr(0, option.find_first_of("=(")) == name;
        };
        const auto defines = [&](const std::string& lines) {
            return contains(lines, "#define " + name + " ");
        };
        const IncludeScan& scan = preprocessor_.scan();
        return std::any_of(kernel.defines.begin(), kernel.defines.end(), is_option) ||
               std::any_of(kernel.undefines.begin(), kernel.undefines.end(), is_option) ||
               defines(scan.predefined) ||
               std::any_of(scan.system_headers.begin(), scan.system_headers.end(),
                           [&](const auto& header) { return defines(header.second); });
    }

    static void add_values(std::string_view condition, TestedMacro& macro) {
        constexpr std::size_t most_values = 10;
        while (!condition.empty() && macro.values.size() < most_values) {
            const Token token = next_token(condition);
            condition.remove_prefix(token.text.size());
            const double number =
                token.kind == Token::Kind::number ? parse_number(token.text).value_or(-1) : -1;
            if (number < 0 || number > 1e15 || number != std::floor(number)) continue;
            number_in(macro.values, fmt::format("{:.0f}", number));
            number_in(macro.values, fmt::format("{:.0f}", number + 1));
        }
    }

    /// Empty if there is no such kernel.
    std::string kept_code(const Preprocessed& preprocessed) const {
        Compilation unheard{result_.request};
        unheard.source_text = result_.source_text;
        std::string code;
        read_kernel(preprocessed, unheard, [&](const EmitInput& kernel, const auto& /*program*/) {
            for (const DeviceCode::Piece& piece : kernel.code.pieces) {
                for (const Token& token : piece.tokens) code.append(token.text).append(" ");
            }
        });
        return code;
    }

    bool changes_code(const SupposedMacros& supposed) const {
        return !supposed.values.empty() && kept_code(preprocessor_.run(supposed)) != kept_;
    }

    std::optional<SupposedMacros> find_change() const {
        for (std::size_t round = 0;; ++round) {
            SupposedMacros all{missing_, {}};
            for (const auto& [name, macro] : tested_) {
                if (round < macro.values.size()) all.values[name] = macro.values[round];
            }
            if (all.values.empty()) return find_joint_change();
            if (changes_code(all)) return all;
            if (round > 0 || all.values.size() == 1 || all.values.size() > most_single_trials)
                continue;
            for (const auto& value : all.values) {
                if (SupposedMacros one{missing_, {value}}; changes_code(one)) return one;
            }
        }
    }

    /// For conditions that need particular values of several macros at once. The other macros are
    /// first left undefined, and then given what the conditions before, and so around, ask for.
    std::optional<SupposedMacros> find_joint_change() const {
        SupposedMacros so_far{missing_, {}};
        std::set<std::map<std::string, std::string>> tried;
        for (const std::string& condition : conditions_) {
            SupposedMacros own{missing_, {}};
            for (const auto& [name, value] : satisfying_values(condition)) {
                if (!tested_.contains(name)) continue;
                if (value.empty()) {
                    so_far.values.erase(name);
                } else {
                    own.values[name] = so_far.values[name] = value;
                }
            }
            for (const SupposedMacros& supposed : {own, so_far}) {
                if (tried.size() < most_joint_trials && tried.insert(supposed.values).second &&
                    changes_code(supposed))
                    return supposed;
            }
        }
        return std::nullopt;
    }

    SourceLine place_of(const std::string& header) const {
        for (const auto& [file, directives] : files_) {
            for (const Directive& directive : directives) {
                if (directive.name == "include" && header_name_in(directive.rest) == header)
                    return {file, directive.line};
            }
        }
        return {files_[0].first, 0};
    }

    const Preprocessor& preprocessor_;
    const Compilation& result_;
    const std::vector<std::string>& missing_;
    std::vector<std::pair<std::string, std::vector<Directive>>> files_;
    std::map<std::string, TestedMacro> tested_;
    std::vector<std::string> conditions_;
    std::string kept_;
};

}  // namespace

std::optional<Finding> check_missing_headers(const Preprocessor& preprocessor,
                                             const Preprocessed& preprocessed,
                                             const Compilation& result) {
    if (preprocessor.scan().missing_headers.empty()) return std::nullopt;
    return MissingHeaderCheck(preprocessor, preprocessed, result).finding();
}

}  // namespace texscope
