#include "compile/front_end.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "compile/parse/entry.h"
#include "compile/parse/read_signature.h"
#include "compile/parse/refusals.h"
#include "platform/files.h"

namespace texscope {
namespace {

LineReader line_reader(const KernelChoice& kernel, const std::string& main_text) {
    return [&kernel, texts = std::map<std::string, std::string>{
                         {kernel_file_name(kernel), main_text}}](const SourceLine& place) mutable {
        std::error_code ignored;
        if (!texts.contains(place.file))
            texts[place.file] =
                std::filesystem::exists(place.file, ignored) ? header_text(kernel, place.file) : "";
        const std::vector<std::string_view> lines = split(texts[place.file], '\n');
        return std::string(
            place.line >= 1 && place.line <= std::ssize(lines) ? lines[place.line - 1] : "");
    };
}

}  // namespace

void read_kernel(const Preprocessed& preprocessed, Compilation& result, const KernelUser& use) {
    const CompileRequest& request = result.request;
    const std::string file = kernel_file_name(request.kernel);
    const TokenizedSource source = tokenize(preprocessed.text);
    const Tokens all = source.tokens;
    const Tokens tokens =
        all.first(std::find(all.begin(), all.end(), template_arguments_marker) - all.begin());
    if (const Token* bracket = unbalanced_bracket(tokens)) {
        result.findings.emplace_back(
            Rule::compile_error, fmt::format("this '{}' has no partner", bracket->text),
            "look for a missing or extra bracket near here", source.place(*bracket));
        return;
    }
    const std::vector<Declaration> declarations = parse_declarations(tokens);
    for (const Declaration* kernel : kernels_of(declarations)) {
        result.kernels.push_back({visible_name(*kernel), spelled(kernel->template_parameters)});
    }
    const ChosenEntry entry =
        choose_entry(source, declarations, request.kernel.entry,
                     all.subspan(std::min(tokens.size() + 1, all.size())), file, result.findings);
    if (entry.kernel == nullptr) return;

    const DeviceCode code =
        select_device_code(declarations, *entry.kernel, entry.template_arguments);
    const TypeResolver types =
        TypeResolver(declarations)
            .instantiated(entry.kernel->template_parameters, entry.template_arguments);
    const auto program = std::make_shared<Program>();
    program->request = request;
    program->signature = read_signature(source, *entry.kernel, code, types,
                                        line_reader(request.kernel, result.source_text));
    program->signature.entry = entry.expression;
    program->signature.usage.has_shared_memory = code.mentions("__shared__");
    if (program->signature.usage.has_shared_memory)
        program->signature.usage.launched_block =
            read_launched_block(declarations, *entry.kernel, types);
    program->signature.usage.host_sampler = read_host_sampler(tokens);
    program->signature.usage.follows_format = preprocessed.uses_helper;
    for (Finding& refusal : find_refusals(source, code, request))
        result.findings.push_back(std::move(refusal));
    if (has_error(result.findings)) return;
    use({source, declarations, code, program->signature, request.checked}, program);
}

}  // namespace texscope
