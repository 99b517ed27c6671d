#include "lesson/changes.h"

#include <fmt/format.h>

#include "core/json.h"
#include "platform/files.h"

namespace texscope::lesson {
namespace {

constexpr std::size_t most_lines = 2000;

/// All lines that are not in the longest common subsequence.
void add_differences(const std::array<std::string, 2>& files,
                     const std::array<std::string, 2>& texts, std::vector<ChangedLine>& changes) {
    std::array<std::vector<std::string_view>, 2> lines{split(texts[broken], '\n'),
                                                       split(texts[fixed], '\n')};
    for (auto& side : lines) side.resize(std::min(side.size(), most_lines));
    const auto& [before, after] = lines;
    std::vector common(before.size() + 1, std::vector<int>(after.size() + 1));
    for (std::size_t i = before.size(); i-- > 0;) {
        for (std::size_t j = after.size(); j-- > 0;)
            common[i][j] = before[i] == after[j] ? common[i + 1][j + 1] + 1
                                                 : std::max(common[i + 1][j], common[i][j + 1]);
    }
    std::array<std::size_t, 2> passage{};  // where the lines began to differ
    for (std::array<std::size_t, 2> at{}; at[broken] < before.size() || at[fixed] < after.size();) {
        const auto [i, j] = at;
        if (i < before.size() && j < after.size() && before[i] == after[j]) {
            passage = at = {i + 1, j + 1};
            continue;
        }
        const Which side =
            j == after.size() || (i < before.size() && common[i + 1][j] >= common[i][j + 1])
                ? broken
                : fixed;
        const std::string_view text = trim(lines[side][at[side]++]);
        if (text.empty()) continue;
        const auto place = [&](Which in) {
            if (files[in].empty()) return SourceLine();
            return SourceLine{files[in], static_cast<int>(in == side ? at[in] : passage[in] + 1)};
        };
        changes.push_back({side, std::string(text), {place(broken), place(fixed)}});
    }
}

/// A sampler's setting as the line of host code that makes it.
std::string setting_line(const std::string& key, const Json& value) {
    std::string word = value.is_string() ? value.get<std::string>() : dump_json(value);
    if (key == "normalized") return fmt::format("sampler.normalizedCoords = {};\n", word);
    if (key == "read_mode")
        return fmt::format("sampler.readMode = cudaReadMode{};\n",
                           word == "element" ? "ElementType" : "NormalizedFloat");
    if (!is_one_of(key, "filter address") ||
        !is_one_of(word, "point linear wrap clamp mirror border"))
        return fmt::format("{}: {}\n", key, dump_json(value));
    word[0] = static_cast<char>(word[0] - 'a' + 'A');
    return key == "filter"
               ? fmt::format("sampler.filterMode = cudaFilterMode{};\n", word)
               : fmt::format(
                     "sampler.addressMode[0] = sampler.addressMode[1] = cudaAddressMode{};\n",
                     word);
}

/// One line for each thing that is set outside the source.
std::string circumstances(const Version& version) {
    std::string text;
    const Json settings = parse_json(version.settings_json);
    for (const auto& setting : settings.items()) {
        // Skip bindings: they change only because the kernel's parameters do.
        if (setting.key() != "bind") text += setting_line(setting.key(), setting.value());
    }
    for (const auto& [name, value] : version.environment)
        text += fmt::format("export {}={}\n", name, value);
    if (version.is_program) text += fmt::format("nvcc … {}\n", fmt::join(version.flags, " "));
    return text;
}

}  // namespace

std::vector<ChangedLine> changes_of(const Lesson& lesson, const Part& part) {
    const auto& [before, after] = part.versions;
    std::vector<std::array<std::string, 2>> pairs{{before.source, after.source}};
    for (std::size_t i = 0; i < std::min(before.shown.size(), after.shown.size()); ++i)
        pairs.push_back({before.shown[i], after.shown[i]});
    std::vector<ChangedLine> changes;
    for (const std::array<std::string, 2>& files : pairs)
        add_differences(files,
                        {read_text_file(lesson.folder / files[broken]),
                         read_text_file(lesson.folder / files[fixed])},
                        changes);
    add_differences({}, {circumstances(before), circumstances(after)}, changes);
    return changes;
}

}  // namespace texscope::lesson
