#include "export/kernel_source.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "compile/parse/declarations.h"
#include "core/error.h"
#include "export/device_text.h"

namespace texscope {
namespace {

/// In a namespace, a file's own includes must find that their headers have been read.
std::string headers_text(const DeviceText& code, bool with_included) {
    std::set<std::string> headers = code.needed_headers;
    if (with_included) headers.insert(code.included_headers.begin(), code.included_headers.end());
    std::string text = "// What texscope supplied around the kernels.\n";
    for (const std::string& header : headers) text += fmt::format("#include <{}>\n", header);
    return fmt::format("{}{}\n", text, fmt::join(code.lent_types, ""));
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

std::string scope_opening(const DeviceText& code, const std::string& scope) {
    if (scope.empty()) return "";
    std::string text = fmt::format(
        "\n// This keeps its names apart from those of the other modules.\ninline namespace {} "
        "{{\n",
        scope);
    for (const std::string& name : code.overloaded_builtins)
        text += fmt::format("using ::{};  // or the file's own would hide CUDA's\n", name);
    return text;
}

/// nvcc's messages, if nvcc is installed and rejects the unit.
std::optional<std::string> rejection(std::string unit, const ModuleRequest& request) {
    const Target target = request.passes[0]->program().request.target;
    if (target.is_cpu() || !find_nvcc()) return std::nullopt;
    // Naming a kernel instantiates it, if it is a template.
    for (const ExportedPass* pass : request.passes)
        unit += fmt::format("extern const void* const exported_{} = (const void*)&{};\n",
                            pass->name, name_in_source(request.scope, pass->signature().entry));
    CompilerOutput output = compile_with_nvcc(unit, target, GpuOutput::cubin);
    return output.binary.empty() ? std::optional(std::move(output.messages)) : std::nullopt;
}

}  // namespace

KernelSource::KernelSource(const ModuleRequest& request) {
    const ExportedPass& first = *request.passes[0];
    const DeviceText code = read_device_text(request.passes);
    mutable_globals_ = code.mutable_globals;
    has_mutable_statics_ = code.has_mutable_statics;
    const bool is_scoped = !request.scope.empty();
    const std::string opening = scope_opening(code, request.scope);
    after_ = is_scoped ? "}\n" : "";

    text_ = first.compilation->source_text;
    const std::optional<std::string> defines =
        defines_text(first.program().request, code.uses_helper);
    const bool is_driver = request.api == CudaApi::driver;
    // Such a name is not mangled: no namespace keeps it apart, and it is not the one compiled.
    const bool has_c_names = contains(text_, "\"C\"");
    if (defines && !code.depends_on_project && !(is_driver && code.has_internal_names) &&
        !(has_c_names && (is_driver || is_scoped))) {
        before_ = headers_text(code, is_scoped) + *defines + opening;
        is_own_text_ = !rejection(before_ + text_ + '\n' + after_, request);
        needs_helper_ = is_own_text_ && code.uses_helper;
        if (is_own_text_) return;
    }
    text_ = code.extracted;
    before_ = headers_text(code, false) + opening;
    if (const auto messages = rejection(before_ + text_ + after_, request)) {
        throw UsageError(fmt::format("cannot export {}: NVRTC compiles it, but nvcc does not: {}",
                                     first.signature().entry, split(*messages, '\n')[0]));
    }
}

std::string KernelSource::module_around(const std::string& file) const {
    return fmt::format("{}#include \"{}\"\n{}", before_, file, after_);
}

bool KernelSource::can_change(const Symbol& variable) const {
    return is_function_static(variable) ? has_mutable_statics_
                                        : mutable_globals_.contains(variable.readable.substr(
                                              0, variable.readable.find('<')));
}

bool is_function_static(const Symbol& variable) { return variable.name.starts_with("_ZZ"); }

std::string name_in_source(const std::string& scope, std::string qualified_name) {
    const std::string unnamed = fmt::format("{}::", unnamed_namespace);
    for (std::size_t at = 0; (at = qualified_name.find(unnamed, at)) != std::string::npos;)
        qualified_name.erase(at, unnamed.size());
    return scope.empty() ? qualified_name : fmt::format("{}::{}", scope, qualified_name);
}

std::string name_in_module(const Symbol& symbol) {
    // The compiler puts what is static in a namespace, whose name follows its two-digit length.
    // The extracted text has no such `static`.
    std::string name = symbol.name;
    for (std::size_t at = 0; (at = name.find("_INTERNAL_", at)) != std::string::npos && at >= 2;) {
        const std::optional<double> length = parse_number(name.substr(at - 2, 2));
        if (!length || *length < 10) break;
        name.erase(at - 2, 2 + static_cast<std::size_t>(*length));
    }
    return name;
}

}  // namespace texscope
