#include "export/templates.h"

#include <algorithm>
#include <vector>

#include "core/text.h"
#include "platform/embedded.h"

namespace texscope {

std::string fill_template(std::string_view name, const Blanks& blanks) {
    std::vector<std::string_view> lines =
        split(embedded_contents(embedded_export_templates(), name), '\n');
    lines.pop_back();
    std::string text;
    std::vector<bool> open;
    for (const std::string_view line : lines) {
        if (line.starts_with("@if ")) {
            const bool is_negated = line[4] == '!';
            open.push_back(blanks.conditions.at(std::string(line.substr(is_negated ? 5 : 4))) !=
                           is_negated);
        } else if (line == "@else") {
            open.back().flip();
        } else if (line == "@end") {
            open.pop_back();
        } else if (std::count(open.begin(), open.end(), false) > 0) {
            continue;
        } else if (line.starts_with("@include ")) {
            text += fill_template(line.substr(9), blanks);
        } else {
            const std::vector<std::string_view> parts = split(line, '@');
            for (std::size_t i = 0; i < parts.size(); ++i) {
                const std::string part(parts[i]);
                text += i % 2 == 0 ? part : blanks.values.at(part);
            }
            if (parts.size() != 3 || !parts[0].empty() || !parts[2].empty()) text += '\n';
        }
    }
    return text;
}

}  // namespace texscope
