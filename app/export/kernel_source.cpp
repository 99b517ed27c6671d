#include "export/kernel_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "compile/front_end.h"
#include "compile/parse/entry.h"
#include "core/error.h"

namespace texscope {
namespace {

// An unnamed namespace's mangled name depends on the file's path, so it gets this name instead.
constexpr std::string_view unnamed_namespace = "unnamed";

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

bool head_has(const Declaration& declaration, std::string_view words) {
    return std::any_of(declaration.head.begin(), declaration.head.end(),
                       [&](const Token& token) { return is_one_of(token.text, words); });
}

bool is_unnamed(std::string_view level) { return split(trim(level), ' ').back() == "namespace"; }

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

/// Host code may call into files that are not exported, or clash with the program's own.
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
    for (const std::string& level : scope) {
        text += is_unnamed(level) ? fmt::format("inline namespace {} {{\n", unnamed_namespace)
                                  : level + " {\n";
    }
    return text;
}

std::string closed(const std::vector<std::string>& scope) {
    return scope.empty() ? "" : std::string(scope.size(), '}') + '\n';
}

std::string extracted_text(const std::vector<Declaration>& declarations, const DeviceCode& code) {
    std::string text =
        "// The device code that the kernel needs, with macros and local headers expanded.\n";
    // A `using namespace` may name one whose contents were all left out.
    if (code.mentions("namespace")) {
        std::set<std::vector<std::string>> scopes;
        for (const Declaration& declaration : declarations) scopes.insert(declaration.scope);
        for (const std::vector<std::string>& scope : scopes) text += opened(scope) + closed(scope);
    }
    std::vector<std::string> scope;
    for (const DeviceCode::Piece& piece : code.pieces) {
        const bool moves = piece.declaration->scope != scope;
        text += (moves ? closed(scope) : "") + '\n';
        scope = piece.declaration->scope;
        text += (moves ? opened(scope) : "") + piece_text(piece);
    }
    return text + closed(scope);
}

std::string headers_text(const TokenizedSource& source, const DeviceCode& code) {
    std::set<std::string> headers{"cassert", "cfloat", "climits",         "cmath",
                                  "cstdint", "cstdio", "math_constants.h"};
    for (const std::string& header : needed_system_headers(source, code)) headers.insert(header);
    for (const std::string& header : source.skipped_headers) {
        if (header == "cooperative_groups.h" || header.starts_with("cooperative_groups/"))
            headers.insert(header);
    }
    for (const DeviceCode::Piece& piece : code.pieces) {
        for (const Token& token : piece.tokens) {
            const bool is_half =
                (is_one_of(token.text, "half half2 make_half2") && !code.declares("half")) ||
                (token.text.starts_with("__") && contains(token.text, "half"));
            if (is_half) headers.insert("cuda_fp16.h");
        }
    }
    std::string text = "// What texscope supplied around the kernel.\n";
    for (const std::string& header : headers) text += fmt::format("#include <{}>\n", header);
    for (const auto& [name, meaning] : lent_types) {
        if (code.mentions(name) && !code.declares(name))
            text += fmt::format("using {} = {};\n", name, meaning);
    }
    return text + '\n';
}

/// The macro definitions as source text; nullopt if one would spill onto another line.
std::optional<std::string> defines_text(const CompileRequest& request, bool with_format) {
    std::vector<std::string> defines = request.kernel.defines;
    if (with_format)
        defines.insert(defines.begin(), request.format_defines.begin(),
                       request.format_defines.end());
    std::string text;
    for (const std::string& define : defines) {
        if (define.find_first_of("\\\r\n") != std::string::npos || contains(define, "/*"))
            return std::nullopt;
        if (define.empty()) continue;
        const std::size_t equals = define.find('=');
        text += fmt::format("#define {} {}\n", define.substr(0, equals),
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
    }
    return text;
}

std::string exports_text(const ExportSetup& setup, CudaApi api) {
    const Signature& signature = setup.signature();
    std::string text = fmt::format(
        "\n// {}\nextern const void* const exported_kernel = (const void*)&{};\n",
        api != CudaApi::driver ? "For main.cpp."
                               : "Naming the kernel instantiates it, if it is a template.",
        signature.entry);
    std::vector<std::string> addresses;
    for (const std::size_t slot : bound_variables(setup))
        addresses.push_back("&" + signature.slots[slot].variable);
    if (api != CudaApi::driver && !addresses.empty())
        text += fmt::format("extern const void* const exported_variables[] = {{{}}};\n",
                            fmt::join(addresses, ", "));
    return text;
}

/// nvcc's messages, if nvcc is installed and rejects the unit.
std::optional<std::string> rejection(const std::string& unit, const Program& program) {
    if (program.request.target.is_cpu() || !find_nvcc()) return std::nullopt;
    CompilerOutput output = compile_with_nvcc(unit, program.request.target, GpuOutput::cubin);
    return output.binary.empty() ? std::optional(std::move(output.messages)) : std::nullopt;
}

/// Renames the compiler-generated namespaces in a mangled name to match extracted_text. Both
/// generated names are preceded by a two-digit length.
std::string with_stable_namespaces(std::string symbol) {
    for (const std::string_view mark : {"_INTERNAL_", "_GLOBAL__N_"}) {
        for (std::size_t at = symbol.find(mark); at != std::string::npos && at >= 2;
             at = symbol.find(mark, at)) {
            const std::optional<double> length = parse_number(symbol.substr(at - 2, 2));
            if (!length || *length < 10) break;
            symbol.replace(at - 2, 2 + static_cast<std::size_t>(*length),
                           mark == "_INTERNAL_"
                               ? ""
                               : fmt::format("{}{}", unnamed_namespace.size(), unnamed_namespace));
        }
    }
    return symbol;
}

bool has_missing_headers(const ExportSetup& setup) {
    const std::vector<Finding>& findings = setup.compilation.findings;
    return std::any_of(findings.begin(), findings.end(),
                       [](const Finding& finding) { return finding.rule == Rule::header_missing; });
}

KernelSource source_of(const ExportSetup& setup, CudaApi api, const Preprocessed& preprocessed,
                       const EmitInput& kernel) {
    const CompileRequest& request = setup.compilation.request;
    const std::string& own_text = setup.compilation.source_text;
    const std::vector<Declaration>& declarations = kernel.declarations;
    const DeviceCode& code = kernel.code;
    const std::string headers = headers_text(kernel.source, code);
    const std::string exports = exports_text(setup, api);
    const std::string inclusion = "#include \"kernel.cu\"\n";
    const std::optional<std::string> defines = defines_text(request, preprocessed.uses_helper);
    const bool stands_alone = defines && preprocessed.headers.empty() &&
                              !has_missing_headers(setup) && !has_host_code(declarations) &&
                              (api != CudaApi::driver || !has_internal_names(code));
    if (stands_alone && !rejection(headers + *defines + own_text + '\n' + exports, setup.program()))
        return {own_text, headers + *defines + inclusion + exports, true, preprocessed.uses_helper};

    const std::string extracted = extracted_text(declarations, code);
    if (const auto messages = rejection(headers + extracted + exports, setup.program())) {
        throw UsageError(fmt::format("cannot export {}: NVRTC compiles it, but nvcc does not: {}",
                                     setup.signature().entry, split(*messages, '\n')[0]));
    }
    return {extracted, headers + inclusion + exports};
}

}  // namespace

KernelSource make_kernel_source(const ExportSetup& setup, CudaApi api) {
    Compilation again{setup.compilation.request};
    again.source_text = setup.compilation.source_text;
    const Preprocessed preprocessed = Preprocessor(again.request, again.source_text).run();
    std::optional<KernelSource> made;
    read_kernel(preprocessed, again, [&](const EmitInput& kernel, const auto& /*program*/) {
        made = source_of(setup, api, preprocessed, kernel);
    });
    if (!made) throw FileError("the kernel's headers changed during the export; try again");
    return *made;
}

std::vector<std::size_t> bound_variables(const ExportSetup& setup) {
    const Signature& signature = setup.signature();
    std::set<std::size_t> slots;
    for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
        const std::size_t slot = signature.parameters[i].slot;
        if (slot >= signature.argument_count && setup.plan.bindings[i].role != Role::none &&
            !signature.slots[slot].initial.empty())
            slots.insert(slot);
    }
    return {slots.begin(), slots.end()};
}

std::string kernel_symbol(const Program& program) {
    for (const Symbol& symbol : program.symbols) {
        if (symbol.is_kernel) return with_stable_namespaces(symbol.name);
    }
    throw SystemError(fmt::format("the compiled module lacks {}", program.signature.entry));
}

std::string variable_symbol(const Program& program, const std::string& qualified_name) {
    return with_stable_namespaces(program.variable(qualified_name)->name);
}

}  // namespace texscope
