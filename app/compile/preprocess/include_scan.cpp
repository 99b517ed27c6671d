#include "compile/preprocess/include_scan.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "compile/builtins.h"
#include "compile/cache.h"
#include "compile/parse/tokens.h"
#include "compile/preprocess/directives.h"
#include "compile/preprocess/nvcc_macros.h"
#include "compile/preprocess/system_macros.h"
#include "platform/channel.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::seconds scan_limit(60);
constexpr int ancestors_searched = 4;

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

/// Projects keep shared headers in a folder of a usual name, somewhere above the source.
std::optional<fs::path> guess_folder_of(const std::string& header, fs::path folder) {
    std::error_code ignored;
    for (int level = 0; level <= ancestors_searched && folder.has_relative_path();
         ++level, folder = folder.parent_path()) {
        if (folder == "/usr" || folder == "/usr/local") break;
        for (const char* name : {"", "include", "inc", "Common", "common", "common/inc", "src"}) {
            if (fs::is_regular_file(folder / name / header, ignored)) return folder / name;
        }
    }
    return std::nullopt;
}

/// The user's -I of the toolkit or of /usr/include must not make those headers the user's own.
std::vector<std::string> own_include_folders(const CompileRequest& request) {
    std::vector<std::string> system = nvcc_flags(request.target).include_folders;
    system.insert(system.end(), {"/usr/include", "/usr/local/include"});
    std::vector<std::string> own;
    for (const std::string& folder : request.kernel.include_folders) {
        std::error_code ignored;
        const auto is_same = [&](const std::string& other) {
            return fs::equivalent(folder, other, ignored);
        };
        if (!folder.empty() && std::none_of(system.begin(), system.end(), is_same))
            own.push_back(fs::absolute(folder));
    }
    return own;
}

/// Only these can change what a scan finds.
std::string directives_text(std::string_view source) {
    std::string text;
    for (const Directive& directive : read_directives(source)) {
        if (directive.name != "pragma")
            text += fmt::format("#{} {}\n", directive.name, directive.rest);
    }
    return text;
}

bool needs_scan(std::string_view source) {
    const std::vector<Directive> directives = read_directives(source);
    return contains(source, "_VERSION") ||
           std::any_of(directives.begin(), directives.end(), [](const Directive& directive) {
               return directive.is_condition() ||
                      (directive.name == "include" &&
                       header_name_in(directive.rest) != "texscope.cuh");
           });
}

class Scanner {
  public:
    Scanner(const SourceFiles& files, const std::stop_token& stop) : files_(files), stop_(stop) {
        scan_.folders = own_include_folders(files.request());
    }

    IncludeScan scan() {
        ProgramResult result = run({"-E", "-dD", "-dI", "-v"});
        // Other errors do not stop the preprocessor, and the run that follows reports the user's.
        if (contains(result.errors, "fatal error")) {
            find_missing_headers();
            result = run({"-E", "-dD", "-dI", "-v"});
        }
        require_working_compiler(host_compiler(), result);
        read_search_path(result.errors);
        const std::string output = files_.with_real_paths(std::move(result.output));
        read_output(output);
        std::set<std::string> tested{"CUDA_VERSION", "CUDART_VERSION"};
        read_conditions(files_.main_text(), tested);
        for (const std::string& header : scan_.user_headers)
            read_conditions(header_text(files_.request().kernel, header), tested);
        for (auto& [origin, lines] : macros_.needed_for(tested))
            (origin.empty() ? scan_.predefined : scan_.system_headers[origin]) = std::move(lines);
        for (const std::string& header : scan_.missing_headers) scan_.system_headers.erase(header);
        return scan_;
    }

    /// Every path that was looked at, whether or not a file was there.
    const std::set<std::string>& paths_tried() const { return paths_tried_; }

  private:
    ProgramResult run(std::initializer_list<std::string> mode) const {
        std::vector<std::string> command = files_.command(scan_.folders);
        for (const std::string& folder : nvcc_flags(files_.request().target).include_folders)
            command.insert(command.end(), {"-isystem", folder});
        command.insert(command.end(),
                       {"-idirafter", header_folder() / "stand-ins", "-idirafter", stubs_.path(),
                        "-include", "cuda_runtime.h", files_.main_file()});
        command.insert(command.end(), mode);
        return run_program(command, scan_limit, {}, {}, stop_);
    }

    /// With -MG a header that is not found is listed by the name that it was asked for; all others
    /// have absolute paths. A guessed folder can reveal more headers, hence the loop.
    void find_missing_headers() {
        for (bool guessed = true; guessed;) {
            guessed = false;
            scan_.missing_headers.clear();
            for (const std::string& header :
                 prerequisites(run({"-M", "-MG", "-MT", "unit"}).output)) {
                if (header.starts_with('/')) continue;
                number_in(scan_.missing_headers, header);
                const std::optional<fs::path> folder =
                    guess_folder_of(header, files_.source_folder());
                if (!folder || std::count(scan_.folders.begin(), scan_.folders.end(), *folder) > 0)
                    continue;
                scan_.guessed_folders.push_back(*folder);
                scan_.folders.push_back(*folder);
                guessed = true;
            }
        }
        for (const std::string& header : scan_.missing_headers) stubs_.write(header, {});
    }

    void read_search_path(std::string_view messages) {
        const std::size_t start = std::min(messages.find("#include <...> search"), messages.size());
        for (const std::string_view line :
             split(messages.substr(start, messages.find("End of search") - start), '\n')) {
            if (line.starts_with(" /") && !contains(line, files_.work_folder().string()))
                search_path_.emplace_back(trim(line));
        }
    }

    bool is_found_in(const std::vector<std::string>& folders, const std::string& header) {
        return std::any_of(folders.begin(), folders.end(), [&](const fs::path& folder) {
            return is_file(*paths_tried_.insert(folder / header).first);
        });
    }

    /// `spelling` has its quotes or angle brackets. Null if the header is the user's own.
    const std::string* system_header(std::string_view spelling, const fs::path& includer) {
        const std::string name = header_name_in(spelling);
        const bool is_quoted = trim(spelling).starts_with('"');
        if (name == "texscope.cuh" || name.starts_with('/') ||
            (is_quoted && is_found_in({includer.parent_path(), files_.source_folder()}, name)) ||
            (!is_standard_header(name) && is_found_in(scan_.folders, name)))
            return nullptr;
        is_found_in(search_path_, name);
        return &scan_.system_headers.try_emplace(name).first->first;
    }

    void read_output(std::string_view output) {
        struct OpenFile {
            fs::path path;
            const std::string* origin;  // as SystemMacros has it
        };
        static const std::string predefined;
        std::vector<OpenFile> open{{{}, &predefined}};
        const std::string* included = nullptr;
        for (const std::string_view line : split(output, '\n')) {
            const std::string* const origin = open.back().origin;
            if (line == main_file_pragma) open = {{files_.source_folder() / "main.cu", nullptr}};
            if (line.starts_with("#define ") || line.starts_with("#undef "))
                macros_.add(line, origin);
            if (line.starts_with("#include") && origin == nullptr)
                included = system_header(line.substr(std::min(line.find(' '), line.size())),
                                         open.back().path);
            if (!line.starts_with("# ") || !contains(line, "\"")) continue;
            // A line marker's flag 1 enters a file, and 2 returns from one.
            const std::string_view name = next_token(line.substr(line.find('"'))).text;
            const std::string_view flags = line.substr(line.find('"') + name.size());
            if (is_one_of("2", flags) && open.size() > 1) open.pop_back();
            if (!is_one_of("1", flags)) continue;
            open.push_back({unquoted(name), origin != nullptr ? origin : included});
            const std::string path = open.back().path;
            if (open.back().origin == nullptr && !path.starts_with(header_folder().string()))
                number_in(scan_.user_headers, path);
        }
    }

    void read_conditions(std::string_view source, std::set<std::string>& tested) {
        for (const Directive& directive : read_directives(source)) {
            const std::string_view rest = directive.rest;
            for (const std::string_view word :
                 identifiers_in(directive.is_condition() ? rest : "")) {
                tested.emplace(word);
                if (word != "__has_include") continue;
                const std::string header = header_name_in(rest.substr(word.data() - rest.data()));
                if (!is_found_in(scan_.folders, header) && is_found_in(search_path_, header))
                    scan_.system_headers.try_emplace(header);
            }
        }
    }

    const SourceFiles& files_;
    const std::stop_token& stop_;
    StubFolder stubs_{files_.work_folder(),
                      files_.has_edited_header() ? "missing-in-edits" : "missing"};
    IncludeScan scan_;
    SystemMacros macros_;
    std::vector<std::string> search_path_;
    std::set<std::string> paths_tried_;
};

void put_texts(Message& message, const std::vector<std::string>& texts) {
    message.put(texts.size());
    for (const std::string& text : texts) message.put_bytes(text.data(), text.size());
}

std::vector<std::string> take_texts(Message& message) {
    std::vector<std::string> texts(message.take<std::size_t>());
    for (std::string& text : texts) text = message.take_bytes();
    return texts;
}

std::string cache_entry(const IncludeScan& scan, const std::set<std::string>& paths) {
    Message entry;
    put_texts(entry, {paths.begin(), paths.end()});
    for (const std::string& path : paths) entry.put(file_stamp(path));
    for (const auto* texts :
         {&scan.folders, &scan.guessed_folders, &scan.user_headers, &scan.missing_headers})
        put_texts(entry, *texts);
    std::vector<std::string> macros{scan.predefined};
    for (const auto& [header, lines] : scan.system_headers)
        macros.insert(macros.end(), {header, lines});
    put_texts(entry, macros);
    return entry.bytes();
}

/// Nothing if a file has changed, come or gone since.
std::optional<IncludeScan> current_scan(Message entry, const fs::path& source_folder) {
    for (const std::string& path : take_texts(entry)) {
        if (entry.take<u64>() != file_stamp(path)) return std::nullopt;
    }
    IncludeScan scan;
    for (auto* texts :
         {&scan.folders, &scan.guessed_folders, &scan.user_headers, &scan.missing_headers})
        *texts = take_texts(entry);
    const std::vector<std::string> macros = take_texts(entry);
    scan.predefined = macros.at(0);
    for (std::size_t i = 1; i + 1 < macros.size(); i += 2)
        scan.system_headers[macros[i]] = macros[i + 1];
    for (const std::string& header : scan.missing_headers) {
        if (guess_folder_of(header, source_folder)) return std::nullopt;
    }
    return scan;
}

}  // namespace

IncludeScan scan_includes(const SourceFiles& files, const std::stop_token& stop) {
    if (!needs_scan(files.main_text())) return {};
    const CompileRequest& request = files.request();
    const std::vector<std::string> command = files.command(own_include_folders(request));
    const std::string key =
        cache_key({directives_text(files.main_text()),
                   files.has_edited_header()
                       ? request.kernel.edited_header + directives_text(*request.kernel.edited_text)
                       : "",
                   files.with_real_paths(
                       fmt::format("{} {}", fmt::join(command, "\n"), file_stamp(command[0]))),
                   fmt::format("{}", fmt::join(nvcc_flags(request.target).include_folders, "\n"))});
    if (std::optional<std::string> entry = cache_find(key)) {
        if (std::optional<IncludeScan> scan =
                current_scan(Message(std::move(*entry)), files.source_folder()))
            return std::move(*scan);
    }
    Scanner scanner(files, stop);
    IncludeScan scan = scanner.scan();
    std::set<std::string> paths = scanner.paths_tried();
    paths.insert(scan.user_headers.begin(), scan.user_headers.end());
    cache_store(key, cache_entry(scan, paths));
    return scan;
}

}  // namespace texscope
