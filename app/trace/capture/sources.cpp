#include "trace/capture/sources.h"

#include <fmt/format.h>

#include "core/digest.h"
#include "core/error.h"
#include "platform/files.h"
#include "trace/recording/control.h"

namespace texscope::trace {

std::string read_source_copy(const std::filesystem::path& folder, const std::string& copy) {
    const std::filesystem::path name = fmt::format("{}/{}", source_folder_name, copy);
    open_inside(folder, name);
    return read_text_file(folder / name);
}

std::optional<std::string> read_original(const SourceFiles& sources, const std::string& copy) {
    const auto partial = sources.find(copy);
    if (partial == sources.end()) return std::nullopt;
    try {
        std::string text = read_text_file(partial->second.file);
        return sha256(text) == partial->second.digest ? std::optional(std::move(text))
                                                      : std::nullopt;
    } catch (const FileError&) {
        return std::nullopt;
    }
}

SourceText read_source(const Capture& capture, const std::string& copy) {
    if (std::optional<std::string> original = read_original(capture.sources, copy))
        return {std::move(*original)};
    const std::string stored = read_source_copy(capture.folder, copy);
    const auto partial = capture.sources.find(copy);
    if (partial == capture.sources.end()) return {stored};
    std::vector<std::string_view> lines = split(stored, '\n');
    for (const auto& [number, line] : partial->second.lines_around_calls) {
        if (number >= 1 && number <= std::ssize(lines)) lines[number - 1] = line;
    }
    return {fmt::format("{}", fmt::join(lines, "\n")), false};
}

}  // namespace texscope::trace
