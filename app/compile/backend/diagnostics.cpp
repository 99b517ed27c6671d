#include "compile/backend/diagnostics.h"

namespace texscope {
namespace {

constexpr std::size_t most_errors = 8;

/// The place in `file:12:5` or `file(12)`, with the file as the compiler names it.
SourceLine parse_place(std::string_view text) {
    SourceLine place;
    if (const std::size_t open = text.rfind('(');
        text.ends_with(')') && open != std::string_view::npos) {
        return {std::string(text.substr(0, open)),
                static_cast<int>(
                    parse_number(text.substr(open + 1, text.size() - open - 2)).value_or(0))};
    }
    for (int field = 0; field < 2; ++field) {
        const std::size_t colon = text.rfind(':');
        const auto number =
            colon == std::string_view::npos ? std::nullopt : parse_number(text.substr(colon + 1));
        if (!number) break;
        place.line = static_cast<int>(*number);
        text = text.substr(0, colon);
    }
    place.file = text;
    return place;
}

/// The user's line that a line of context names, as in "required from here" or "at line 9 of".
std::optional<SourceLine> context_place(std::string_view line,
                                        const std::vector<std::string>& files) {
    SourceLine place = parse_place(line.substr(0, line.find(": ")));
    if (const std::size_t at = line.rfind("at line "), of = line.rfind(" of ");
        at != std::string_view::npos && of != std::string_view::npos && of > at) {
        place = {std::string(trim(line.substr(of + 4))),
                 static_cast<int>(parse_number(line.substr(at + 8, of - at - 8)).value_or(0))};
    }
    const std::string* file = file_behind(place.file, files);
    if (file == nullptr || place.line == 0) return std::nullopt;
    return SourceLine{*file, place.line};
}

/// Strips texscope's wrapper namespaces from a message, so that it matches the user's code.
std::string cleaned(std::string_view message) {
    std::string text(trim(message));
    for (const std::string_view ours :
         {"texscope::Site::", "texscope::clang::", "texscope_unnamed::"}) {
        for (std::size_t at = 0; (at = text.find(ours)) != std::string::npos;)
            text.erase(at, ours.size());
    }
    if (text.find("AccessType<") != std::string::npos) {
        return "textures and surfaces cannot be accessed with this type: they take 1, 2 or 4 "
               "channels of char, short, int or float, and halves as unsigned short";
    }
    return text;
}

}  // namespace

const std::string* file_behind(std::string_view name, const std::vector<std::string>& files) {
    if (!name.starts_with("source")) return nullptr;
    const double number = parse_number(name.substr(6)).value_or(-1);
    return number >= 0 && number < static_cast<double>(files.size())
               ? &files[static_cast<std::size_t>(number)]
               : nullptr;
}

std::vector<Finding> read_warnings(std::string_view messages,
                                   const std::vector<std::string>& files) {
    struct Kind {
        std::string_view nvidia, clang, hint;
    };
    constexpr Kind kinds[] = {
        {"missing return", "does not return a value",
         "return a value on every path, or make the function void"},
        {"before its value is set", "is uninitialized when used", "give it a value first"},
        {"subscript out of range", "is past the end of the array", "check the index"},
        {"shift count is", "shift count", "shift by less than the type's width"}};
    std::vector<Finding> findings;
    for (const std::string_view line : split(messages, '\n')) {
        const std::size_t marker = line.find(": warning");
        const std::size_t start =
            marker == std::string_view::npos ? marker : line.find(": ", marker + 2);
        if (start == std::string_view::npos || line.starts_with(' ')) continue;
        const SourceLine place = parse_place(line.substr(0, marker));
        const std::string* const file = file_behind(place.file, files);
        const std::string message = cleaned(line.substr(start + 2, line.rfind(" [-W") - start - 2));
        for (const Kind& kind : kinds) {
            if (file != nullptr && findings.size() < most_errors &&
                (contains(message, kind.nvidia) || contains(message, kind.clang)))
                findings.emplace_back(Rule::compile_warning, "the compiler warns: " + message,
                                      std::string(kind.hint), SourceLine{*file, place.line});
        }
    }
    return findings;
}

std::vector<Finding> read_diagnostics(std::string_view messages,
                                      const std::vector<std::string>& files,
                                      const SourceLine& fallback) {
    std::vector<Finding> findings;
    std::optional<SourceLine> context;
    bool awaits_place = false;
    for (const std::string_view line : split(messages, '\n')) {
        std::size_t marker = std::string_view::npos;
        for (const std::string_view severity :
             {": error", ": fatal error", ": catastrophic error", ": undefined reference"}) {
            marker = std::min(marker, line.find(severity));
        }
        if (marker == std::string_view::npos || line.starts_with(' ') ||
            line.starts_with("collect2")) {
            // GCC tells where a template was used before the error, Clang and NVIDIA after it.
            const std::optional<SourceLine> place = context_place(line, files);
            if (place && awaits_place) findings.back().where = *place;
            if (place) context = place;
            awaits_place = awaits_place && !place;
            continue;
        }
        const std::size_t start = line.find(": ", marker + 2);
        const std::string message =
            cleaned(line.substr(start == std::string_view::npos ? marker + 2 : start + 2));
        SourceLine place = parse_place(line.substr(0, marker));
        const std::string* file = file_behind(place.file, files);
        const bool in_our_code = file == nullptr && (!files.empty() || place.line == 0);
        if (file != nullptr) place.file = *file;
        const bool used_before =
            context && messages.find("required from") != std::string_view::npos;
        if (in_our_code) place = used_before ? *context : fallback;
        awaits_place = in_our_code && !used_before;
        if (!findings.empty() && findings.back().where == place && !awaits_place)
            continue;  // a follow-on error on the same line
        // Errors in the generated entry point are only consequences of earlier errors.
        if (findings.size() == most_errors || (!findings.empty() && line.starts_with("entry")))
            break;
        findings.emplace_back(Rule::compile_error, message, "", place);
    }
    const auto same_place = [](const Finding& a, const Finding& b) { return a.where == b.where; };
    findings.erase(std::unique(findings.begin(), findings.end(), same_place), findings.end());
    if (findings.empty()) {
        findings.emplace_back(Rule::compile_error,
                              "the compiler failed: " + std::string(trim(messages).substr(0, 600)),
                              "", fallback);
    }
    return findings;
}

}  // namespace texscope
