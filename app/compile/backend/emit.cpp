#include "compile/backend/emit.h"

#include <fmt/format.h>

#include <set>

namespace texscope {
namespace {

/// Writes tokens on the lines that they came from.
class UnitWriter {
  public:
    UnitWriter(const EmitInput& input, bool describes_statics)
        : input_(input), describes_statics_(describes_statics) {}

    void write(const DeviceCode::Piece& piece) {
        const Declaration& declaration = *piece.declaration;
        std::vector<std::string> texts;
        for (const Token& token : piece.tokens) texts.emplace_back(token.text);
        intercept_calls(piece.tokens, texts);

        if (describes_statics_) describe_statics(piece.tokens, texts);
        if (input_.checked && declaration.is_kernel())
            keep_loads_before_guards(piece.tokens, texts);
        // `static` would let the compiler fold a variable that texscope sets, or drop the kernel.
        if (declaration.is_kernel() ||
            (declaration.kind == Declaration::Kind::variable && is_settable(declaration))) {
            const auto head =
                static_cast<std::size_t>(declaration.head.data() - declaration.tokens.data());
            for (std::size_t i = head; i < head + declaration.head.size(); ++i) {
                if (texts[i] == "static") texts[i].clear();
            }
        }
        for (const std::string& level : declaration.scope)
            unit_.text += fmt::format(" {} {{ ", level);
        for (std::size_t i = 0; i < texts.size(); ++i) write(piece.tokens[i], texts[i]);
        unit_.text.append(declaration.scope.size(), '}');
    }

    Unit finish() { return std::move(unit_); }

  private:
    static bool is_settable(const Declaration& variable) {
        return !mentions(variable.head, "__shared__") &&
               (mentions(variable.head, "__constant__") || mentions(variable.head, "__device__"));
    }

    /// The optimiser moves a load down past a bounds test if only the code after the test needs it.
    /// That hides a stray read which another compiler, or -G, would make.
    static void keep_loads_before_guards(Tokens tokens, std::vector<std::string>& texts) {
        for (std::size_t i = 1; i < tokens.size(); ++i) {
            if (tokens[i].text == "if" && text_at(tokens, i + 1) == "(" &&
                tokens[i - 1].text == ";")
                texts[i] = R"(asm volatile("" ::: "memory"); if)";
        }
    }

    /// NVRTC's debug information lacks a function's `__shared__` variables. A pointer beside each
    /// gives the debugger its name and type.
    static void describe_statics(Tokens tokens, std::vector<std::string>& texts) {
        for (std::size_t i = std::ranges::find(tokens, "{", &Token::text) - tokens.begin();
             i < tokens.size(); ++i) {
            if (tokens[i].text != "__shared__" || text_at(tokens, i - 1) == "extern") continue;
            const std::size_t end = i + find_outside_groups(tokens.subspan(i), ";");
            for (const Tokens declarator : split_at_commas(tokens.subspan(i, end - i), true)) {
                const std::size_t after =
                    std::ranges::find(declarator, "[", &Token::text) - declarator.begin();
                if (end < tokens.size() && after > 0 && declarator[after - 1].is_word())
                    texts[end] += fmt::format(" [[maybe_unused]] decltype({0})* {1}{0};",
                                              declarator[after - 1].text, static_type_prefix);
            }
        }
    }

    void intercept_calls(Tokens tokens, std::vector<std::string>& texts) {
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            const std::string_view word = tokens[i].text;
            if (word != "printf" && word != "assert") continue;
            if (!is_one_of(text_at(tokens, i + 1), "( <") ||
                is_one_of(text_at(tokens, i - 1), ". ->") || input_.code.declares(word))
                continue;
            // Skip the user's own declarations, such as `void assert(bool holds)`, where a type
            // precedes the name.
            if (i > 0 && tokens[i - 1].is_word() &&
                !is_one_of(tokens[i - 1].text, "return else do"))
                continue;
            if (text_at(tokens, i - 1) == "::") {
                texts[i - 1].clear();
                if (text_at(tokens, i - 2) == "std") texts[i - 2].clear();
            }
            const CallSite site{input_.source.place(tokens[i]), std::string(word)};
            const int number = number_in(unit_.sites, site);
            texts[i] = fmt::format(" ::texscope::Site({}).{}", number,
                                   word == "assert" ? "require" : word);
        }
    }

    void write(const Token& token, std::string_view text) {
        if (token.kind == Token::Kind::pragma) {
            unit_.text += fmt::format("\n{}\n", text);
            line_ = -1;
            return;
        }
        if (token.file != file_ || token.line != line_) {
            const int number = number_in(unit_.files, input_.source.files[token.file]);
            const bool next_line = token.file == file_ && line_ > 0 && token.line == line_ + 1;
            unit_.text += next_line ? "\n"
                                    : fmt::format("\n#line {} \"source{}\"\n",
                                                  std::max(token.line, 1), number);
            file_ = token.file;
            line_ = token.line;
        }
        if (token.spaced) unit_.text += ' ';
        unit_.text += text;
    }

    const EmitInput& input_;
    bool describes_statics_;
    Unit unit_;
    int file_ = -1;
    int line_ = -1;
};

// Typedefs from OpenCV, OpenGL and BSD headers, which are skipped when compiling.
constexpr std::pair<std::string_view, std::string_view> borrowed_types[] = {
    {"uchar", "unsigned char"},    {"u_char", "unsigned char"},
    {"u_short", "unsigned short"}, {"u_int", "unsigned"},
    {"GLubyte", "unsigned char"},  {"GLushort", "unsigned short"},
    {"GLuint", "unsigned"},        {"GLint", "int"},
    {"GLfloat", "float"}};

bool uses_halves(const DeviceCode& code) {
    return std::any_of(code.pieces.begin(), code.pieces.end(), [](const DeviceCode::Piece& piece) {
        return std::any_of(piece.tokens.begin(), piece.tokens.end(), [](const Token& token) {
            return is_one_of(token.text, "half half2 make_half2") ||
                   (token.text.starts_with("__") &&
                    token.text.find("half") != std::string_view::npos);
        });
    });
}

std::vector<std::string> headers_to_read(const EmitInput& input, Compiler compiler) {
    std::vector<std::string> headers = needed_system_headers(input.source, input.code);
    if (compiler == Compiler::clang) {
        // Any of the toolkit's that lie about would clash with ours.
        std::erase_if(headers, [](const std::string& header) {
            return header.starts_with("cu") || header.starts_with("cooperative_groups") ||
                   header.starts_with("thrust/") || header == "mma.h";
        });
        if (input.code.mentions("new")) headers.emplace_back("new");
    }
    // nvcc may come after NVRTC has failed for want of something in these.
    for (const std::string& header : input.source.skipped_headers) {
        if (compiler == Compiler::nvcc && !contains(header, "interop") &&
            (header.starts_with("cuda_") || header.starts_with("cooperative_groups")))
            number_in(headers, header);
    }
    return headers;
}

std::string prelude(const EmitInput& input, Compiler compiler) {
    const auto included = [&](std::string_view prefix) {
        const std::vector<std::string>& headers = input.source.skipped_headers;
        return std::any_of(headers.begin(), headers.end(),
                           [&](const std::string& header) { return header.starts_with(prefix); });
    };
    const std::vector<std::string> system_headers = headers_to_read(input, compiler);
    const bool is_clang = compiler == Compiler::clang;
    const bool reads_system_headers = compiler == Compiler::nvcc || !system_headers.empty();
    std::string text = reads_system_headers ? "#define TEXSCOPE_SYSTEM_HEADERS\n" : "";
    if (is_clang) text += "#include \"texscope/clang/cuda.h\"\n";
    for (const std::string& header : system_headers)
        text += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
    text += "#undef assert\n#include \"texscope/standard_names.h\"\n";
    // Only now, as system headers use the word as an attribute.
    if (is_clang)
        text += "#define __noinline__ __attribute__((noinline))\nTEXSCOPE_BEGIN_LIBRARY\n";
    if (uses_halves(input.code) && (included("cuda_fp16") || !input.code.declares("half")))
        text += is_clang ? "#include \"texscope/clang/half.h\"\n" : "#include <cuda_fp16.h>\n";
    for (const auto& [name, meaning] : borrowed_types) {
        if (input.code.mentions(name) && !input.code.declares(name))
            text += fmt::format("using {} = {};\n", name, meaning);
    }
    text += "#include \"texscope/site.h\"\n";
    if (included("cooperative_groups") &&
        std::ranges::none_of(system_headers, [](const std::string& header) {
            return header.starts_with("cooperative_groups");
        })) {
        text += "#include \"texscope/cooperative_groups.h\"\n";
    }
    // As with NVRTC, a function that says nothing of itself is for the device.
    if (is_clang) text += "TEXSCOPE_END_LIBRARY\n#pragma clang force_cuda_host_device begin\n";
    // Declare every namespace first: `using namespace` may name one whose contents were dropped.
    std::set<std::vector<std::string>> scopes;
    for (const Declaration& declaration : input.declarations) scopes.insert(declaration.scope);
    for (const std::vector<std::string>& scope : scopes) {
        if (!scope.empty())
            text +=
                fmt::format("{} {{{}\n", fmt::join(scope, " { "), std::string(scope.size(), '}'));
    }
    return text;
}

std::string entry_point(const EmitInput& input, Compiler compiler) {
    if (compiler == Compiler::nvrtc) return "\n";
    return fmt::format(
        "\n{}#line 1 \"entry\"\nvoid* texscope_entry = (void*)&{};\n",
        compiler == Compiler::clang ? "#pragma clang force_cuda_host_device end\n" : "",
        input.signature.entry);
}

}  // namespace

std::vector<std::string> needed_system_headers(const TokenizedSource& source,
                                               const DeviceCode& code) {
    std::set<std::string> qualifiers;
    bool needs_toolkit = false;
    for (const DeviceCode::Piece& piece : code.pieces) {
        const Tokens tokens = piece.tokens;
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            const std::string_view word = tokens[i].text;
            const std::string_view member = text_at(tokens, i + 2);
            const bool stood_in_for =
                word == "std" && is_one_of(member,
                                           "printf size_t ptrdiff_t int8_t int16_t int32_t int64_t "
                                           "uint8_t uint16_t uint32_t uint64_t");
            if (text_at(tokens, i + 1) == "::" && !stood_in_for)
                qualifiers.insert(lower_case(word));
            if (word == "numeric_limits") qualifiers.insert("std");
            needs_toolkit = needs_toolkit || word.starts_with("curand") ||
                            word.starts_with("__nv_") || word.ends_with("Complex") ||
                            is_one_of(word,
                                      "wmma this_cluster coalesced_threads memcpy_async "
                                      "labeled_partition binary_partition");
        }
    }
    std::vector<std::string> needed;
    if (qualifiers.contains("std"))
        needed = {"cmath", "algorithm", "limits", "type_traits", "utility"};
    for (const std::string& header : source.skipped_headers) {
        const std::string library = lower_case(header.substr(0, header.find('/')));
        const bool wanted =
            (header.find('/') != std::string::npos && qualifiers.contains(library) &&
             library != "cooperative_groups") ||
            (qualifiers.contains("std") &&
             is_one_of(header, "array tuple cstddef cstdint cstring numeric complex")) ||
            (needs_toolkit &&
             (header.starts_with("cu") || header.starts_with("cooperative_groups") ||
              header == "mma.h") &&
             header != "cuda_gl_interop.h");
        if (wanted && std::count(needed.begin(), needed.end(), header) == 0)
            needed.push_back(header);
    }
    return needed;
}

Unit emit_unit(const EmitInput& input, Compiler compiler, bool is_debug) {
    UnitWriter writer(input, is_debug && compiler == Compiler::nvrtc);
    for (const DeviceCode::Piece& piece : input.code.pieces) writer.write(piece);
    Unit unit = writer.finish();
    unit.text = prelude(input, compiler) + unit.text + entry_point(input, compiler);
    return unit;
}

}  // namespace texscope
