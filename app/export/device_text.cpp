#include "export/device_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/front_end.h"
#include "core/error.h"

namespace texscope {
namespace {

// Typedefs that texscope provides to every kernel, whatever it includes.
constexpr std::pair<std::string_view, std::string_view> lent_types[] = {
    {"uchar", "unsigned char"},
    {"GLubyte", "unsigned char"},
    {"GLushort", "unsigned short"},
    {"GLuint", "unsigned"},
    {"GLint", "int"},
    {"GLfloat", "float"},
    {"CUtexObject", "unsigned long long"},
    {"CUsurfObject", "unsigned long long"}};

// Each also with an f at its end.
constexpr std::string_view builtin_functions =
    "abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf exp exp2 "
    "exp10 expm1 fabs floor fma fmax fmin fmod frexp hypot ldexp log log2 log10 log1p modf "
    "nearbyint norm pow remainder rint round rsqrt sin sincos sinh sinpi sqrt tan tanh trunc";
constexpr std::string_view other_builtins =
    "min max isnan isinf isfinite signbit atomicAdd atomicSub atomicMin atomicMax atomicExch "
    "atomicCAS atomicAnd atomicOr atomicXor __ldg __shfl_sync __shfl_up_sync __shfl_down_sync "
    "__shfl_xor_sync __saturatef";

bool is_builtin_function(std::string_view name) {
    if (name.starts_with("make_") && name.back() >= '1' && name.back() <= '4')
        return is_one_of(name.substr(5, name.size() - 6),
                         "char uchar short ushort int uint long ulong longlong ulonglong float "
                         "double");
    return is_one_of(name, other_builtins) || is_one_of(name, builtin_functions) ||
           (name.ends_with('f') && is_one_of(name.substr(0, name.size() - 1), builtin_functions));
}

bool head_has(const Declaration& declaration, std::string_view words) {
    return std::any_of(declaration.head.begin(), declaration.head.end(),
                       [&](const Token& token) { return is_one_of(token.text, words); });
}

bool is_unnamed(std::string_view level) { return level.ends_with(unnamed_namespace); }

/// Whether the host code looks this declaration up by name.
bool is_looked_up(const Declaration& declaration) {
    return declaration.is_kernel() || (declaration.kind == Declaration::Kind::variable &&
                                       !head_has(declaration, "__shared__") &&
                                       head_has(declaration, "__constant__ __device__"));
}

bool has_internal_names(const DeviceCode& code) {
    return std::any_of(code.pieces.begin(), code.pieces.end(), [](const DeviceCode::Piece& piece) {
        const Declaration& one = *piece.declaration;
        return std::any_of(one.scope.begin(), one.scope.end(), is_unnamed) ||
               (is_looked_up(one) && head_has(one, "static"));
    });
}

bool has_host_code(const std::vector<Declaration>& declarations) {
    return std::any_of(declarations.begin(), declarations.end(), [](const Declaration& one) {
        return (one.kind == Declaration::Kind::function ||
                one.kind == Declaration::Kind::variable) &&
               !head_has(one,
                         "__global__ __device__ __constant__ __shared__ __managed__ constexpr") &&
               !(one.kind == Declaration::Kind::variable && head_has(one, "const"));
    });
}

/// The declaration's text with its original line breaks, indented by bracket depth.
std::string piece_text(const DeviceCode::Piece& piece) {
    const Declaration& declaration = *piece.declaration;
    // NVRTC implicitly places a constant table on the device; nvcc needs `__device__`.
    const bool is_host_table =
        declaration.kind == Declaration::Kind::variable && !declaration.is_template &&
        !head_has(declaration, "__device__ __constant__ __shared__ __managed__") &&
        (mentions(declaration.tokens, "[") || mentions(declaration.tokens, "{"));
    std::string text = is_host_table ? "__device__ " : "";
    const auto head_end =
        static_cast<std::size_t>(declaration.head.data() - declaration.tokens.data()) +
        declaration.head.size();
    std::size_t depth = 0;
    const Token* last = nullptr;
    for (std::size_t i = 0; i < piece.tokens.size(); ++i) {
        const Token& token = piece.tokens[i];
        if (token == "static" && i < head_end && is_looked_up(declaration)) continue;
        if (depth > 0 && (token == "}" || token == ")")) --depth;
        if (last != nullptr) {
            const bool new_line = token.line != last->line || token.file != last->file ||
                                  token.kind == Token::Kind::pragma ||
                                  last->kind == Token::Kind::pragma;
            text += new_line ? '\n' + std::string(4 * depth, ' ')
                             : std::string(token.spaced ? " " : "");
        }
        text += token.text;
        if (token == "{" || token == "(") ++depth;
        last = &token;
    }
    return text + '\n';
}

std::string opened(const std::vector<std::string>& scope) {
    std::string text;
    for (const std::string& level : scope) text += level + " {\n";
    return text;
}

std::string closed(const std::vector<std::string>& scope) {
    return scope.empty() ? "" : std::string(scope.size(), '}') + '\n';
}

bool is_mutable_global(const Declaration& declaration) {
    return declaration.kind == Declaration::Kind::variable &&
           head_has(declaration, "__device__ __managed__") &&
           (!head_has(declaration, "const constexpr") || head_has(declaration, "*"));
}

bool has_mutable_static(const Declaration& declaration) {
    const Tokens body = declaration.body;
    for (std::size_t i = 0; i < body.size(); ++i) {
        const auto is_fixed = [&](std::size_t at) {
            return is_one_of(text_at(body, at), "const constexpr __shared__");
        };
        if (body[i] == "static" && !is_fixed(i - 1) && !is_fixed(i + 1) && !is_fixed(i + 2))
            return true;
    }
    return false;
}

/// Joins what several kernels reach. They are read one by one, from the same declarations.
class DeviceTextReader {
  public:
    void read(const ExportedPass& pass) {
        Compilation again{pass.program().request};
        again.source_text = pass.compilation->source_text;
        const Preprocessed preprocessed = Preprocessor(again.request, again.source_text).run();
        bool is_found = false;
        read_kernel(preprocessed, again, [&](const EmitInput& kernel, const auto& /*program*/) {
            is_found = true;
            add_file(kernel);
            add_headers(kernel);
            add_pieces(kernel);
        });
        if (!is_found) throw FileError("the kernel's headers changed during the export; try again");
        result_.uses_helper = preprocessed.uses_helper;
        result_.depends_on_project |= !preprocessed.headers.empty() ||
                                      std::ranges::count(pass.compilation->findings,
                                                         Rule::header_missing, &Finding::rule) > 0;
    }

    DeviceText finish() && {
        std::string& text = result_.extracted;
        text =
            "// The device code that the kernels need, with macros and local headers expanded.\n";
        for (const std::vector<std::string>& scope : named_scopes_)
            text += opened(scope) + closed(scope);
        std::vector<std::string> scope;
        for (const auto& [place, piece] : pieces_) {
            const bool moves = piece.scope != scope;
            text += (moves ? closed(scope) : "") + '\n';
            scope = piece.scope;
            text += (moves ? opened(scope) : "") + piece.text;
        }
        text += closed(scope);
        return std::move(result_);
    }

  private:
    struct Piece {
        std::vector<std::string> scope;
        std::string text;
    };

    void add_file(const EmitInput& kernel) {
        result_.depends_on_project |= has_host_code(kernel.declarations);
        result_.has_internal_names |= has_internal_names(kernel.code);
        // A `using namespace` may name one whose contents were all left out.
        const bool names_scopes = kernel.code.mentions("namespace");
        for (const Declaration& declaration : kernel.declarations) {
            if (names_scopes) named_scopes_.insert(declaration.scope);
            if (declaration.kind == Declaration::Kind::function && declaration.scope.empty() &&
                is_builtin_function(declaration.name()))
                result_.overloaded_builtins.emplace(declaration.name());
        }
    }

    void add_headers(const EmitInput& kernel) {
        const DeviceCode& code = kernel.code;
        std::set<std::string>& needed = result_.needed_headers;
        for (const std::string& header : needed_system_headers(kernel.source, code))
            needed.insert(header);
        for (const std::string& header : kernel.source.skipped_headers) {
            result_.included_headers.insert(header);
            if (header == "cooperative_groups.h" || header.starts_with("cooperative_groups/"))
                needed.insert(header);
        }
        for (const DeviceCode::Piece& piece : code.pieces) {
            for (const Token& token : piece.tokens) {
                const bool is_half =
                    (is_one_of(token.text, "half half2 make_half2") && !code.declares("half")) ||
                    (token.text.starts_with("__") && contains(token.text, "half"));
                if (is_half) needed.insert("cuda_fp16.h");
            }
        }
        for (const auto& [name, meaning] : lent_types) {
            if (code.mentions(name) && !code.declares(name))
                result_.lent_types.insert(fmt::format("using {} = {};\n", name, meaning));
        }
    }

    void add_pieces(const EmitInput& kernel) {
        for (const DeviceCode::Piece& piece : kernel.code.pieces) {
            const Declaration& declaration = *piece.declaration;
            pieces_[&declaration - kernel.declarations.data()] = {declaration.scope,
                                                                  piece_text(piece)};
            result_.has_mutable_statics |= has_mutable_static(declaration);
            if (!is_mutable_global(declaration)) continue;
            for (const std::string_view name : declaration.names)
                result_.mutable_globals.insert(declaration.qualified(name));
        }
    }

    DeviceText result_{.needed_headers = {"cassert", "cfloat", "climits", "cmath", "cstdint",
                                          "cstdio", "math_constants.h"}};
    std::set<std::vector<std::string>> named_scopes_;
    std::map<std::ptrdiff_t, Piece> pieces_;  // by their place in the file
};

}  // namespace

DeviceText read_device_text(std::span<const ExportedPass* const> passes) {
    DeviceTextReader reader;
    for (const ExportedPass* pass : passes) reader.read(*pass);
    return std::move(reader).finish();
}

}  // namespace texscope
