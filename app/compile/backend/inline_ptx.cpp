#include "compile/backend/inline_ptx.h"

#include <filesystem>
#include <iomanip>
#include <regex>
#include <sstream>

#include "compile/backend/diagnostics.h"

namespace texscope {
namespace {

/// The text is read line by line, since it is not valid PTX.
std::optional<SourceLine> last_asm_before(std::size_t end, std::string_view ptx,
                                          const std::vector<std::string>& files) {
    const std::vector<std::string_view> lines = split(ptx, '\n');
    std::map<int, const std::string*> users_files;
    std::vector<std::pair<int, int>> statements;
    std::pair<int, int> location;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        std::istringstream words{std::string(lines[i])};
        std::string directive, name;
        int number = 0;
        words >> directive >> number;
        if (directive == ".loc") words >> (location = {number, 0}).second;
        if (directive == ".file" && words >> std::quoted(name))
            users_files[number] =
                file_behind(std::filesystem::path(name).filename().string(), files);
        if (i < end && i + 1 < lines.size() && contains(lines[i], "begin inline asm") &&
            !trim(lines[i + 1]).empty() && !contains(lines[i + 1], "end inline asm"))
            statements.push_back(location);
    }
    for (auto last = statements.rbegin(); last != statements.rend(); ++last) {
        if (const std::string* const file = users_files[last->first])
            return SourceLine{*file, last->second};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Finding> inline_ptx_error(std::string_view messages, std::string_view ptx,
                                        const std::vector<std::string>& files) {
    static const std::regex complaint(R"(line (\d{1,9})(?: of the PTX|; (?:error|fatal) *): (.*))");
    std::match_results<std::string_view::const_iterator> match;
    if (!std::regex_search(messages.begin(), messages.end(), match, complaint)) return std::nullopt;
    const std::optional<SourceLine> place = last_asm_before(std::stoul(match[1]), ptx, files);
    if (!place) return std::nullopt;
    return Finding(Rule::compile_error, "the inline PTX is not valid: " + match[2].str(),
                   "check its modifiers, operands, braces and semicolons", *place);
}

}  // namespace texscope
