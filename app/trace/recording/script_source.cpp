#include "trace/recording/script_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace texscope::trace {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

int line_breaks(std::string_view text) {
    return static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

struct DeviceString {
    /// Between the quotes, as it is written.
    std::string_view text;
    int first_line = 0;
    bool is_raw = false;

    /// Whether its value has the lines that the script shows, but perhaps for an empty first one.
    bool keeps_lines() const {
        for (std::size_t at = 0; !is_raw && (at = text.find('\\', at)) != nowhere; at += 2) {
            if (text[at + 1] == 'n' || (at > 0 && (text[at + 1] == '\n' || text[at + 1] == '\r')))
                return false;
        }
        return true;
    }
};

std::vector<DeviceString> device_strings(std::string_view script) {
    std::vector<DeviceString> strings;
    for (std::size_t at = 0; (at = script.find_first_of("#'\"", at)) != nowhere;) {
        if (script[at] == '#') {
            at = script.find('\n', at);
            continue;
        }
        const bool is_triple = script.substr(at, 3) == std::string(3, script[at]);
        const std::string_view quotes = script.substr(at, is_triple ? 3 : 1);
        const std::size_t start = at + quotes.size();
        std::size_t end = start;
        while (end < script.size() && script.substr(end, quotes.size()) != quotes)
            end += script[end] == '\\' ? 2 : 1;
        if (end >= script.size()) break;
        const std::string_view text = script.substr(start, end - start);
        if (is_triple &&
            (text.find("__global__") != nowhere || text.find("__device__") != nowhere)) {
            const std::size_t prefix = at > 0 ? script.find_last_not_of("rRfFbB", at - 1) + 1 : 0;
            strings.push_back({text, 1 + line_breaks(script.substr(0, start)),
                               script.substr(prefix, at - prefix).find_first_of("rR") != nowhere});
        }
        at = end + quotes.size();
    }
    return strings;
}

/// The script's lines on which `name` follows a `__global__` as the function's name.
std::vector<int> lines_defining(const DeviceString& string, std::string_view name) {
    std::vector<int> lines;
    const std::string_view text = string.text;
    for (std::size_t at = 1; (at = text.find(name, at)) != nowhere; at += name.size()) {
        const std::size_t next = text.find_first_not_of(" \t\r\n", at + name.size());
        const std::size_t keyword = text.rfind("__global__", at);
        if (next != nowhere && text[next] == '(' && keyword != nowhere &&
            std::isspace(static_cast<unsigned char>(text[at - 1])) != 0 &&
            text.find_first_of(";{", keyword) > at && text.find('{', at) < text.find(';', at))
            lines.push_back(string.first_line + line_breaks(text.substr(0, at)));
    }
    return lines;
}

/// A whole number in PTX.
struct PtxNumber {
    int value = 0;
    std::size_t start = 0;
    std::size_t end = 0;
};

PtxNumber number_after(std::string_view ptx, std::size_t at) {
    PtxNumber number{0, std::min(ptx.find_first_not_of(" \t", at), ptx.size())};
    number.end =
        std::from_chars(ptx.data() + number.start, ptx.data() + ptx.size(), number.value).ptr -
        ptx.data();
    return number;
}

struct PtxPlace {
    PtxNumber file;
    PtxNumber line;
};

/// Those of each `.loc`, in the text's order.
std::vector<PtxPlace> places_in(std::string_view ptx) {
    std::vector<PtxPlace> places;
    for (const std::string_view word : {".loc", "inlined_at"}) {
        for (std::size_t at = 0; (at = ptx.find(word, at)) != nowhere; at += word.size()) {
            if (const PtxNumber file = number_after(ptx, at + word.size()); file.value > 0)
                places.push_back({file, number_after(ptx, file.end)});
        }
    }
    std::ranges::sort(places, {}, [](const PtxPlace& place) { return place.file.start; });
    return places;
}

/// A kernel's first place is that of its name.
std::optional<PtxPlace> place_of_kernel(std::string_view ptx, std::string_view symbol) {
    const std::size_t start = ptx.find(fmt::format(".entry {}(", symbol));
    const std::size_t end = ptx.find("\n}", start);
    for (const PtxPlace& place : places_in(ptx)) {
        if (place.file.start > start && place.file.start < end) return place;
    }
    return std::nullopt;
}

/// Between its quotes; empty if no `.file` has that number.
std::string_view name_of_file(std::string_view ptx, int file) {
    constexpr std::string_view word = ".file";
    for (std::size_t at = 0; (at = ptx.find(word, at)) != nowhere; at += word.size()) {
        const PtxNumber number = number_after(ptx, at + word.size());
        const std::size_t start = ptx.find('"', number.end) + 1;
        if (number.value == file && start > 0)
            return ptx.substr(start, ptx.find('"', start) - start);
    }
    return {};
}

}  // namespace

std::string device_code_of_script(std::string_view script) {
    std::string code;
    for (const DeviceString& string : device_strings(script)) {
        code.append(string.first_line - 1 - line_breaks(code), '\n');
        code += string.text.substr(!string.is_raw && string.text.starts_with('\\') ? 1 : 0);
    }
    return code.append(line_breaks(script) - line_breaks(code), '\n');
}

std::string file_of_kernel(std::string_view ptx, std::string_view symbol) {
    const std::optional<PtxPlace> place = place_of_kernel(ptx, symbol);
    return place ? std::string(name_of_file(ptx, place->file.value)) : "";
}

std::optional<std::string> with_script_lines(std::string_view ptx, std::string_view symbol,
                                             std::string_view name,
                                             const std::vector<Script>& scripts) {
    struct Definition {
        const Script* script;
        DeviceString string;
        int line;
    };
    std::vector<Definition> definitions;
    for (const Script& script : scripts) {
        for (const DeviceString& string : device_strings(script.text)) {
            for (const int line : lines_defining(string, name))
                definitions.push_back({&script, string, line});
        }
    }
    const std::optional<PtxPlace> kernel = place_of_kernel(ptx, symbol);
    if (!kernel || definitions.size() != 1) return std::nullopt;
    const auto& [script, string, defining_line] = definitions[0];
    const std::string_view old_name = name_of_file(ptx, kernel->file.value);
    if (!string.keeps_lines() || old_name.empty() ||
        script->path.find_first_of("\"\\\n") != nowhere)
        return std::nullopt;

    const int last_line = string.first_line + line_breaks(string.text);
    const std::size_t name_start = old_name.data() - ptx.data();
    std::map<std::size_t, std::pair<std::size_t, std::string>> changes{
        {name_start, {name_start + old_name.size(), script->path}}};
    for (const PtxPlace& place : places_in(ptx)) {
        if (place.file.value != kernel->file.value || place.line.value == 0) continue;
        const int line = place.line.value - kernel->line.value + defining_line;
        if (line < string.first_line || line > last_line) return std::nullopt;
        changes[place.line.start] = {place.line.end, std::to_string(line)};
    }
    std::string changed;
    std::size_t copied = 0;
    for (const auto& [start, change] : changes) {
        changed.append(ptx.substr(copied, start - copied)).append(change.second);
        copied = change.first;
    }
    return changed.append(ptx.substr(copied));
}

}  // namespace texscope::trace
