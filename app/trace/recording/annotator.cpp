#include "trace/recording/annotator.h"

#include <utility>

#include "core/digest.h"
#include "core/error.h"
#include "core/json.h"
#include "platform/files.h"
#include "trace/capture/numba_parameters.h"
#include "trace/recording/control.h"
#include "trace/recording/device_source.h"
#include "trace/recording/kernel_source.h"
#include "trace/recording/script_source.h"

namespace texscope::trace {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_sources = 1000;
constexpr int lines_around_a_call = 3;
constexpr std::size_t annotation_chunk_bytes = 1 << 20;

/// Whether the module is the Python interpreter or an extension, whose lines would be the same for
/// every call.
bool is_interpreter(const std::string& module) {
    const std::string name = fs::path(module).filename();
    return name.starts_with("python") || name.starts_with("libpython") ||
           contains(name, ".cpython-");
}

/// Copies keep their places relative to each other, so that includes still work.
fs::path place_of_copy(const fs::path& file) {
    return (file.string().starts_with("..") ? fs::absolute(file).lexically_normal() : file)
        .relative_path();
}

}  // namespace

Annotator::Annotator(fs::path folder, SourceCopies copies)
    : folder_(std::move(folder)), copies_(copies), log_(open_inside(folder_, event_log_name)) {}

const Annotator::Source& Annotator::source(const std::string& file) {
    const auto [entry, is_new] = sources_.try_emplace(file);
    Source& loaded = entry->second;
    if (!is_new || sources_.size() > most_sources) return loaded;
    try {
        loaded.text = read_text_file(file);
        loaded.code = file.ends_with(".py") ? device_code_of_script(loaded.text) : loaded.text;
        if (copies_ != SourceCopies::none) loaded.copy = place_of_copy(file);
        source_events_ += source_event(file, 0);
        copies_are_current_ = false;
    } catch (const FileError&) {
        return loaded;  // the program was built elsewhere; its lines are still known
    }
    for (const std::string& name : local_includes(loaded.code)) {
        const std::string included = (fs::path(file).parent_path() / name).lexically_normal();
        if (!source(included).text.empty()) loaded.includes.push_back(included);
    }
    return loaded;
}

std::string Annotator::source_event(const std::string& file, int line) const {
    if (copies_ != SourceCopies::device_code) return {};
    const Source& partial = sources_.at(file);
    Json event{{"event", "source"},
               {"file", fs::absolute(file).string()},
               {"copy", partial.copy},
               {"sha256", sha256(partial.text)}};
    const std::vector<std::string_view> lines = split(partial.text, '\n');
    if (line > 0 && line <= std::ssize(lines)) {
        const int first = std::max(1, line - lines_around_a_call);
        event["line"] = first;
        event["lines"] = std::vector(
            lines.begin() + first - 1,
            lines.begin() + std::min<i64>(line + lines_around_a_call, std::ssize(lines)));
    }
    return dump_json(event) + "\n";
}

void Annotator::write_copies() {
    std::vector<Source*> copied;
    std::vector<std::string> texts;
    for (auto& entry : sources_) {
        if (entry.second.copy.empty()) continue;
        copied.push_back(&entry.second);
        texts.push_back(copies_ == SourceCopies::device_code ? entry.second.code
                                                             : entry.second.text);
    }
    if (copies_ == SourceCopies::device_code) texts = keep_device_code(texts, kernels_found_);
    for (std::size_t i = 0; i < copied.size(); ++i) {
        if (std::exchange(copied[i]->written, texts[i]) == texts[i]) continue;
        const fs::path copy = folder_ / source_folder_name / copied[i]->copy;
        std::error_code ignored;
        fs::create_directories(copy.parent_path(), ignored);
        try {
            write_file_atomically(copy, {texts[i]});
        } catch (const FileError& error) {
            source_events_ += dump_json({{"event", "note"}, {"text", error.what()}}) + "\n";
        }
    }
}

std::string Annotator::annotate_kernel(const std::string& symbol, std::vector<std::string> files) {
    const bool is_python = is_numba_symbol(symbol);
    for (std::size_t i = 0; i < files.size(); ++i) {
        const Source& candidate = source(files[i]);
        for (const std::string& included : candidate.includes) {
            if (std::count(files.begin(), files.end(), included) == 0) files.push_back(included);
        }
        const std::optional<KernelDefinition> definition =
            is_python ? find_python_definition(candidate.text, symbol)
                      : find_definition(candidate.code, symbol);
        if (!definition) continue;
        Json event{{"event", "kernel"},
                   {"symbol", symbol},
                   {"file", files[i]},
                   {"line", definition->line}};
        if (!candidate.copy.empty()) {
            event["copy"] = candidate.copy;
            if (is_python) source_events_ += source_event(files[i], definition->line);
        }
        event["parameters"] = Json::array();
        for (const KernelParameter& parameter : definition->parameters)
            event["parameters"].push_back(
                {{"type", parameter.declared_type}, {"name", parameter.name}});
        kernels_found_.insert(symbol);
        copies_are_current_ = false;
        return dump_json(event) + "\n";
    }
    return {};
}

std::string Annotator::annotate_stack(std::string_view line) {
    const Json stack = Json::parse(line, nullptr, false);
    if (!stack.is_object()) return {};
    std::vector<SourceFrame> frames;
    std::vector<std::string> files;
    std::optional<SourceFrame> caller;
    for (const Json& frame : stack.at("frames")) {
        const std::string module = frame.at(0);
        if (caller || is_interpreter(module)) break;
        const u64 address = std::stoull(frame.at(1).get<std::string>(), nullptr, 16);
        for (SourceFrame& found : debug_info_.frames_at(module, address))
            frames.push_back(std::move(found));
        caller = find_caller(frames, files);
    }
    if (const auto script = stack.find("script"); !caller && script != stack.end()) {
        caller.emplace();
        caller->line = {script->at("file"), script->at("line")};
        caller->function = script->at("function");
    }
    if (!caller) return {};
    Json place{{"event", "place"},          {"pid", stack.at("pid")},
               {"stack", stack.at("id")},   {"file", caller->line.file},
               {"line", caller->line.line}, {"function", caller->function}};
    const Source& file = source(caller->line.file);
    if (!file.copy.empty()) place["copy"] = file.copy;
    if (!file.copy.empty()) source_events_ += source_event(caller->line.file, caller->line.line);
    if (const std::string name = gl_function_on_line(file.text, caller->line.line); !name.empty())
        place["gl_function"] = name;
    files.push_back(caller->line.file);
    const std::string kernel = stack.value("kernel", "");
    const bool wants_kernel = !kernel.empty() && !kernels_found_.contains(kernel);
    return dump_json(place) + "\n" + (wants_kernel ? annotate_kernel(kernel, files) : "");
}

std::string Annotator::known_name(const std::string& file) const {
    std::error_code missing;
    const auto same = std::find_if(sources_.begin(), sources_.end(), [&](const auto& entry) {
        return fs::equivalent(entry.first, file, missing);
    });
    return sources_.contains(file) || same == sources_.end() ? file : same->first;
}

std::string Annotator::annotate_code(std::string_view line) {
    const Json code = Json::parse(line, nullptr, false);
    if (!code.is_object()) return {};
    std::vector<std::string> files;
    std::string events;
    for (const std::string file : code.at("files")) {
        if (const std::string& copy = source(files.emplace_back(known_name(file))).copy;
            !copy.empty())
            events += dump_json({{"event", "file"}, {"file", file}, {"copy", copy}}) + "\n";
    }
    const std::string symbol = code.at("kernel");
    return events + (kernels_found_.contains(symbol) ? "" : annotate_kernel(symbol, files));
}

void Annotator::annotate_site(std::string_view line) {
    const Json site = Json::parse(line, nullptr, false);
    if (!site.is_object() || !site.contains("file")) return;
    // The kernel's definition is not always found, as when a macro makes it.
    const std::string file = known_name(site["file"]);
    if (!source(file).copy.empty()) source_events_ += source_event(file, site["line"]);
}

std::string Annotator::annotate() {
    std::string events;
    std::string chunk(annotation_chunk_bytes, '\0');
    for (ssize_t got = 0; (got = read(log_.get(), chunk.data(), chunk.size())) > 0;) {
        unread_.append(chunk, 0, got);
        std::size_t start = 0;
        for (std::size_t end = 0; (end = unread_.find('\n', start)) != std::string::npos;
             start = end + 1) {
            const std::string_view line = std::string_view(unread_).substr(start, end - start);
            if (line.starts_with(R"({"event":"stack")")) events += annotate_stack(line);
            if (line.starts_with(R"({"event":"code")")) events += annotate_code(line);
            if (line.starts_with(R"({"event":"site")")) annotate_site(line);
        }
        unread_.erase(0, start);
    }
    // Write the copies first: a live window opens a copy as soon as an event names it.
    if (!std::exchange(copies_are_current_, true)) write_copies();
    return std::exchange(source_events_, {}) + events;
}

}  // namespace texscope::trace
