#include "compile/preprocess/source_files.h"

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "compile/cache.h"
#include "compile/preprocess/nvcc_macros.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

std::string c_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
        quoted += c == '\n' ? 'n' : c;
    }
    return quoted + '"';
}

}  // namespace

SourceFiles::SourceFiles(const CompileRequest& request, const std::string& main_text)
    : request_(request), main_text_(main_text) {
    const KernelChoice& kernel = request.kernel;
    if (find_builtin(kernel.source) == nullptr)
        source_folder_ = fs::absolute(kernel.source).lexically_normal().parent_path();
    write_file_atomically(
        main_file(),
        {main_file_pragma, "\n#line 1 ", c_string(kernel_file_name(kernel)), "\n", main_text,
         "\n\n", template_arguments_marker, " ",
         kernel.entry.substr(std::min(kernel.entry.find('<'), kernel.entry.size())), "\n"},
        Durability::quick);
}

void SourceFiles::put_edits_among(const std::vector<std::string>& headers) {
    has_tree_ = true;
    std::error_code ignored;
    fs::create_directories(tree() + source_folder_.string(), ignored);
    for (const std::string& header : headers) {
        const fs::path link = tree() + fs::path(header).lexically_normal().string();
        fs::create_directories(link.parent_path(), ignored);
        if (is_edited_header(request_.kernel, header)) {
            write_file_atomically(link, {*request_.kernel.edited_text}, Durability::quick);
        } else {
            fs::create_symlink(header, link, ignored);
        }
    }
}

std::vector<std::string> SourceFiles::command(const std::vector<std::string>& folders) const {
    std::vector<std::string> words{host_compiler(), "-x", "c++", "-std=gnu++17", "-w"};
    for (std::string& define : nvcc_flags(request_.target).defines)
        words.push_back(std::move(define));
    const auto add_folder = [&](const std::string& flag, const std::string& folder) {
        if (has_tree_)
            words.push_back(flag + tree() + fs::path(folder).lexically_normal().string());
        words.push_back(flag + folder);
    };
    if (!source_folder_.empty()) add_folder("-iquote", source_folder_);
    // The edits may include a neighbour that is not in the tree.
    if (has_tree_) add_folder("-iquote", fs::path(request_.kernel.edited_header).parent_path());
    words.push_back("-I" + (header_folder() / "helper").string());
    for (const std::string& folder : folders) add_folder("-I", folder);
    const auto add_macros = [&](const std::string& flag, const std::vector<std::string>& macros) {
        for (const std::string& macro : macros) {
            if (!macro.empty()) words.push_back(flag + macro);
        }
    };
    add_macros("-D", request_.format_defines);
    add_macros("-D", request_.kernel.defines);
    add_macros("-U", request_.kernel.undefines);
    return words;
}

std::string SourceFiles::with_real_paths(std::string text) const {
    const std::string prefix = tree();
    for (std::size_t at = 0; has_tree_ && (at = text.find(prefix, at)) != std::string::npos;)
        text.erase(at, prefix.size());
    return text;
}

std::vector<std::string> prerequisites(std::string_view rule) {
    std::vector<std::string> names(1);
    for (std::size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
        const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
        if ((rule[i] == '\\' && (next == ' ' || next == '#')) || (rule[i] == '$' && next == '$')) {
            names.back() += rule[++i];
        } else if (rule[i] != ' ' && rule[i] != '\n' && (rule[i] != '\\' || next != '\n')) {
            names.back() += rule[i];
        } else if (!names.back().empty()) {
            names.emplace_back();
        }
    }
    std::erase(names, "");
    return names;
}

// Deep enough that the stub for "../../x.h" stays inside.
StubFolder::StubFolder(const fs::path& parent, std::string_view name)
    : root_(parent / name), path_(root_ / "1/2/3/4/5/6/7/8") {
    std::error_code ignored;
    fs::create_directories(path_, ignored);
}

void StubFolder::write(const std::string& header, std::string_view macros) const {
    const fs::path stub = (path_ / header).lexically_normal();
    if (!stub.string().starts_with(root_.string() + '/') || !stub.has_filename()) return;
    std::error_code ignored;
    fs::create_directories(stub.parent_path(), ignored);
    write_file_atomically(stub, {"#pragma once\n", stand_in_header(header), macros},
                          Durability::quick);
}

}  // namespace texscope
