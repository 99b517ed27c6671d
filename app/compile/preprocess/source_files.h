// The user's files as the preprocessor must see them: with unsaved edits in place of what is on
// disk.
#pragma once

#include "compile/request.h"
#include "platform/files.h"

namespace texscope {

/// Ends the preprocessed text, followed by the entry's template arguments with macros expanded.
constexpr std::string_view template_arguments_marker = "texscope_template_arguments";
/// The first line of the main file, to tell it from what the compiler puts ahead of it.
constexpr std::string_view main_file_pragma = "#pragma texscope_main";

class SourceFiles {
  public:
    /// Both must outlive this object. Throws FileError.
    SourceFiles(const CompileRequest& request, const std::string& main_text);

    const CompileRequest& request() const { return request_; }
    const std::string& main_text() const { return main_text_; }
    /// For files of one compile.
    const std::filesystem::path& work_folder() const { return work_.path(); }
    std::filesystem::path main_file() const { return work_.path() / "main.cu"; }
    /// Where the kernel's file is; empty for a built-in.
    const std::filesystem::path& source_folder() const { return source_folder_; }

    /// A header is looked up beside the file that includes it, so no flag can replace one. This
    /// builds a tree of links to `headers`, in which the edited header is a real file.
    void put_edits_among(const std::vector<std::string>& headers);
    bool has_edited_header() const { return has_tree_; }
    /// The compiler, the user's macros and nvcc's, and the user's `folders`.
    std::vector<std::string> command(const std::vector<std::string>& folders) const;
    /// A compiler's output, with the real paths in place of those in the tree.
    std::string with_real_paths(std::string text) const;

  private:
    std::string tree() const { return work_.path() / "tree"; }

    const CompileRequest& request_;
    const std::string& main_text_;
    TemporaryFolder work_{cache_folder()};
    std::filesystem::path source_folder_;
    bool has_tree_ = false;
};

/// The prerequisites of a make rule, as the compiler's -M writes it.
std::vector<std::string> prerequisites(std::string_view rule);

/// A folder of headers that stand in for others.
class StubFolder {
  public:
    StubFolder(const std::filesystem::path& parent, std::string_view name);

    const std::filesystem::path& path() const { return path_; }
    /// `header` is as `#include` spells it. Throws FileError.
    void write(const std::string& header, std::string_view macros) const;

  private:
    std::filesystem::path root_;
    std::filesystem::path path_;
};

}  // namespace texscope
