#include "compile/builtins.h"

#include "core/text.h"
#include "platform/embedded.h"
#include "platform/files.h"

namespace texscope {
namespace {

Builtin describe(const EmbeddedFile& file) {
    constexpr std::string_view preset_prefix = "// preset:";
    Builtin builtin{std::string(file.name.substr(0, file.name.rfind('.'))), file.contents, {}, {}};
    for (const std::string_view line : split(file.contents, '\n')) {
        if (!line.starts_with("//")) break;
        if (line.starts_with(preset_prefix)) {
            builtin.preset_json += line.substr(preset_prefix.size());
        } else {
            builtin.summary += line.substr(builtin.summary.empty() ? 3 : 2);
        }
    }
    return builtin;
}

}  // namespace

const std::vector<Builtin>& all_builtins() {
    static const std::vector<Builtin> builtins = [] {
        std::vector<Builtin> described;
        for (const EmbeddedFile& file : embedded_kernels()) described.push_back(describe(file));
        return described;
    }();
    return builtins;
}

const Builtin* find_builtin(std::string_view name) {
    std::string wanted = lower_case(name);
    std::replace(wanted.begin(), wanted.end(), '_', '-');
    for (const Builtin& builtin : all_builtins()) {
        if (builtin.name == wanted) return &builtin;
    }
    return nullptr;
}

std::string kernel_file_name(const KernelChoice& kernel) {
    const Builtin* builtin = find_builtin(kernel.source);
    return builtin != nullptr ? builtin->name + ".cu" : kernel.source;
}

std::string kernel_text(const KernelChoice& kernel) {
    if (kernel.edited_text && kernel.edited_header.empty()) return *kernel.edited_text;
    const Builtin* builtin = find_builtin(kernel.source);
    return builtin != nullptr ? std::string(builtin->source) : read_text_file(kernel.source);
}

bool is_edited_header(const KernelChoice& kernel, const std::string& path) {
    return kernel.edited_text && !kernel.edited_header.empty() &&
           std::filesystem::path(path).lexically_normal() ==
               std::filesystem::path(kernel.edited_header).lexically_normal();
}

std::string header_text(const KernelChoice& kernel, const std::string& path) {
    return is_edited_header(kernel, path) ? *kernel.edited_text : read_text_file(path);
}

}  // namespace texscope
